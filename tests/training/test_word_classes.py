"""The derivation of word classes from frame files and MegaVeridicality."""

import srsly

from training.corpora.factuality import FACTUALITY_FILES
from training.corpora.word_classes import derive_word_classes

ROLESET_TEMPLATE = """<roleset id="{0}.01"><aliases><alias pos="v">{0}</alias>{3}</aliases><roles>
<role n="0" f="PAG"><rolelink class="{1}" resource="VerbNet">{2}</rolelink></role>
</roles></roleset>"""
ROLESETS = [
    ("claim", "say-37.7", "agent", ""),
    ("state", "say-37.7", "agent", ""),
    ("regret", "admire-31.2", "experiencer", ""),
    ("manage", "cope-83", "agent", ""),
    ("plot", "create-26.4", "co-agent", ""),
    ("take", "steal-10.5", "agent", '<alias pos="m">take_aim</alias>'),
]
RATINGS = {
    "John claimed that a particular thing happened": 0.6,
    "John regretted that a particular thing happened": 3.0,
    "John did n't regret that a particular thing happened": 2.0,
    "A particular person managed to do a particular thing .": 3.0,
}


def test_derive_word_classes_combines_verbnet_classes_and_ratings(tmp_path):
    (tmp_path / "frames").mkdir()
    xml = "".join(ROLESET_TEMPLATE.format(*fields) for fields in ROLESETS)
    (tmp_path / "frames/all.xml").write_text(xml, encoding="utf-8")
    ratings_path = tmp_path / "glue_data" / FACTUALITY_FILES["veridicality"]
    ratings_path.parent.mkdir(parents=True)
    records = [{"text": text, "targets": [{"label": label}]} for text, label in RATINGS.items()]
    srsly.write_jsonl(ratings_path, records)
    derive_word_classes(tmp_path, tmp_path, tmp_path / "classes.json")
    expected = {
        "speech": "claim state",
        "reporting": "claim regret state",
        "veridical": "regret state",
        "factive": "regret",
        "implicative": "manage",
        "collective": "plot.01",
        "action": "manage.01 take.01",
        "idioms": "take_aim",
    }
    classes = srsly.read_json(tmp_path / "classes.json")
    assert {name: classes[name] for name in expected} == expected
