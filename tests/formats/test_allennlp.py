"""Compatibility of `spacy_srl.allennlp` with AllenNLP's predictor."""

import re
import tarfile

import pytest
import spacy
import srsly

import spacy_srl
from spacy_srl import SrlError
from tests.helpers import ROOT, build_annotated_doc

PUBLIC_MODELS_URL = "https://storage.googleapis.com/allennlp-public-models/"


@pytest.fixture(scope="module")
def predictor():
    return spacy_srl.allennlp.Predictor()


def test_predictor_methods_return_allennlp_schema(predictor):
    words = ["She", "sold", "the", "boat", "."]
    tags = ["B-ARG0", "B-V", "B-ARG1", "I-ARG1", "O"]
    description = "[ARG0: She] [V: sold] [ARG1: the boat] ."
    expected = {
        "verbs": [{"verb": "sold", "description": description, "tags": tags}],
        "words": words,
    }
    assert predictor.predict(sentence="She sold the\nboat.") == expected
    assert predictor.predict_json({"sentence": "She sold the boat."}) == expected
    assert predictor.predict_tokenized(words) == expected
    batch = [{"sentence": ""}, {"sentence": "She sold the boat."}]
    assert predictor.predict_batch_json(batch) == [{"verbs": [], "words": []}, expected]


def test_predict_omits_noun_predicates(predictor):
    verbs = predictor.predict("Her approval surprised us.")["verbs"]
    assert [verb["verb"] for verb in verbs] == ["surprised"]


def test_predict_tokenized_tags_empty_word(predictor):
    verbs = predictor.predict_tokenized(["She", "", "left"])["verbs"]
    assert verbs[0]["tags"] == ["B-ARG0", "O", "B-V"]


def test_predict_json_without_sentence_key_raises(predictor):
    with pytest.raises(SrlError, match="sentence"):
        predictor.predict_json({"text": "She left."})


@pytest.mark.parametrize(
    "expected",
    [
        ["[ARG0: Chile] [V: made] [ARG1: the offer] ."],
        ["[ARG0: She] [V: gave] [ARG2: him] [ARG1: a hug] ."],
        ["[ARG0: He] [V: had] [ARG1: a quick look at the map] [ARGM-TMP: on Monday] ."],
        ["[ARG0: Ivo] [V: took] [ARG1: a walk] [ARGM-LOC: in the park] ."],
        [
            "Mia [V: could] not make a decision .",
            "[ARG0: Mia] [ARGM-MOD: could] [ARGM-NEG: not] [V: make] [ARG1: a decision] .",
        ],
        [
            "[ARG0: The man] [R-ARG0: who] [V: made] [ARG1: the offer] smiled .",
            "[ARG0: The man who made the offer] [V: smiled] .",
        ],
        [
            "The kite [V: has] been caught by Ivo .",
            "The kite has [V: been] caught by Ivo .",
            "[ARG1: The kite] has been [V: caught] [ARG0: by Ivo] .",
        ],
    ],
)
def test_predict_lists_every_verb_and_gives_light_verb_noun_arguments(predictor, expected):
    sentence = re.sub(r"\[\S+ |\]", "", expected[0])
    assert [verb["description"] for verb in predictor.predict(sentence)["verbs"]] == expected


def test_to_allennlp_above_tag_limit_raises():
    doc = build_annotated_doc("She left. " * 2000)
    doc._.srl = [spacy_srl.Frame(token, "leave.11") for token in doc if token.text == "left"]
    with pytest.raises(SrlError, match="one by one"):
        spacy_srl.allennlp.to_allennlp(doc)


def test_predictor_supports_relatio_calls():
    from spacy_srl.allennlp import SemanticRoleLabelerPredictor as Predictor

    archive_url = f"{PUBLIC_MODELS_URL}openie-model.2020.03.26.tar.gz"
    predictor = Predictor.from_path(archive_url, cuda_device=-1)
    # relatio replaces long sentences with "", and finds each role by a substring of the tags.
    batch = [{"sentence": ""}, {"sentence": "We made a deal."}]
    empty_result, result = predictor.predict_batch_json(batch)
    assert empty_result == {"verbs": [], "words": []}
    tagged_words = list(zip(result["words"], result["verbs"][0]["tags"], strict=True))
    words_per_role = [
        [word for word, tag in tagged_words if role in tag] for role in ("ARG0", "B-V", "ARG1")
    ]
    assert words_per_role == [["We"], ["made"], ["a", "deal"]]


def test_predictor_supports_srlscore_calls():
    archive_url = f"{PUBLIC_MODELS_URL}structured-prediction-srl-bert.2020.12.15.tar.gz"
    predictor = spacy_srl.allennlp.Predictor.from_path(archive_url, cuda_device=0)
    # SRLScore aligns the tags with spaCy's tokens of the sentence.
    sentence = "Ivo can't sell Mia's well-kept boat."
    modal, sell, *_ = predictor.predict(sentence)["verbs"]
    tags = dict(zip(map(str, spacy.blank("en")(sentence)), sell["tags"], strict=True))
    assert (modal["verb"], set(modal["tags"])) == ("ca", {"O", "B-V"})
    assert (tags["Ivo"], tags["n't"], tags["boat"]) == ("B-ARG0", "B-ARGM-NEG", "I-ARG1")


def test_from_path_accepts_model_directory_and_rejects_other_model_types(tmp_path):
    from_path = spacy_srl.allennlp.Predictor.from_path
    model_directory = ROOT / "spacy_srl" / "models" / "neural"
    component = from_path(archive_path=model_directory).nlp.get_pipe("srl")
    assert component.options.model == str(model_directory.resolve())
    with pytest.raises(SrlError, match=r"coref-spanbert-large.* is not a semantic role label"):
        from_path(f"{PUBLIC_MODELS_URL}coref-spanbert-large-2021.03.10.tar.gz")
    with pytest.raises(SrlError, match="neither a spacy-srl model directory"):
        from_path(tmp_path / "my-srl-model")

    def write_archive(model_type):
        srsly.write_json(tmp_path / "config.json", {"model": {"type": model_type}})
        with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
            archive.add(tmp_path / "config.json", "config.json")
        return tmp_path / "model.tar.gz"

    assert from_path(write_archive("srl_bert")).predict("She left.")["verbs"]
    with pytest.raises(SrlError, match="crf_tagger is not"):
        from_path(write_archive("crf_tagger"))
