"""Every format that can be read back gives the same events."""

import json

import pytest
import spacy

from spacy_srl import (
    FormatError,
    from_brackets,
    from_conll,
    from_json,
    to_brackets,
    to_conll,
    to_json,
    to_triples,
)
from spacy_srl.storage.clusters import has_clusters, read_clusters, write_clusters

TEXTS = [
    "The man arrested on Monday denied that he stole the car.",
    "She made a decision to leave, and took a walk in the park.",
    "THE BOAT WASN'T SOLD, SO THEY DON'T OWE IT.",
    "The council re-\njected the long-\nterm plan 🎉, and Se&ntilde;or Ruiz didn&#39;t object.",
    "The Tenant agrees not to:\n(a) paint the walls; or\n(b) keep a dog.",
]


def round_trip_json(doc):
    return from_json(json.loads(json.dumps(to_json(doc))))


@pytest.mark.parametrize("text", TEXTS)
def test_json_round_trip_preserves_rows(nlp, text):
    doc = nlp(text)
    assert to_triples(round_trip_json(doc)) == to_triples(doc) != []


@pytest.mark.parametrize("text", TEXTS)
def test_from_json_without_tokens_and_with_analysis_as_text_preserves_rows(nlp, text):
    doc = nlp(text)
    record = to_json(doc)
    del record["tokens"], record["sentences"]
    record["analysis"] = json.dumps(record["analysis"])
    assert to_triples(from_json(record)) == to_triples(doc)


def test_json_round_trip_with_only_verbs_preserves_noun_of_light_verb():
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"predicates": ["verb"]})
    doc = nlp("She made a decision about the farm.")
    restored = round_trip_json(doc)
    assert [frame.predicate.text for frame in restored._.srl] == ["made"]
    assert to_triples(restored) == to_triples(doc)
    assert to_triples(restored)[0]["roleset"].startswith("decide.")


def test_to_json_of_span_preserves_its_rows(nlp):
    doc = nlp(f"It rained. {TEXTS[0]} It snowed.")
    sentence = doc._.srl[1].sentence
    keys = ("subject", "predicate", "object", "status")
    rows = to_triples(round_trip_json(sentence))
    assert [[row[key] for key in keys] for row in rows] == [
        [row[key] for key in keys] for row in to_triples(sentence)
    ]


def test_from_json_with_edited_frames_ignores_frames_of_analysis(nlp):
    record = to_json(nlp("THE BOAT WASN'T SOLD."))
    assert record["analysis"]["frames"]
    record["frames"] = []
    assert to_triples(from_json(record)) == []


def test_from_json_with_version_1_ignores_columns_named_like_later_keys(nlp):
    record = to_json(nlp("She left.")) | {"version": 1, "analysis": "good", "clusters": 7}
    doc = from_json(record)
    assert [row["subject"] for row in to_triples(doc)] == ["She"] and not has_clusters(doc)


@pytest.mark.parametrize("edit", [{"tags": ["NN"]}, {"constituents": [[0, 9, "S"]]}, {"ends": 3}])
def test_from_json_with_malformed_analysis_raises(nlp, edit):
    record = to_json(nlp("She left."))
    record["analysis"]["sentences"][0] |= edit
    with pytest.raises(FormatError, match="JSON format"):
        from_json(record)


def test_json_round_trip_preserves_clusters(nlp):
    doc = nlp("Ann left. Bob said he saw her.")
    assert "clusters" not in to_json(doc)
    write_clusters(doc, [])
    assert has_clusters(round_trip_json(doc))
    write_clusters(doc, [[(0, 3), (26, 29)], [(10, 13), (19, 21)]])
    assert read_clusters(round_trip_json(doc)) == read_clusters(doc)
    assert to_json(doc[3:])["clusters"] == [[[0, 3], [9, 11]]]


def test_as_doc_loses_records_of_other_sentences_when_first_read(nlp):
    doc = nlp("She sold the boat. Hello there! He bought a house.")
    for span, frame_count in ((doc[:5], 1), (doc[5:8], 0), (doc[8:], 1)):
        sliced_doc = span.as_doc(copy_user_data=True)
        assert len(sliced_doc._.srl) == frame_count
        assert [key[2] in range(len(span.text)) for key in sliced_doc.user_data] == [True, True]


def test_from_json_accepts_integral_floats_and_rejects_other_offsets(nlp):
    doc = nlp(TEXTS[-1])
    record = json.loads(json.dumps(to_json(doc)), parse_int=float)
    assert to_triples(from_json(record)) == to_triples(doc)
    record["frames"][0]["predicate"]["start"] = 12.5
    with pytest.raises(FormatError, match=r"12\.5 in 'start'"):
        from_json(record)


def round_trip_version_1(doc):
    return from_json(to_json(doc) | {"version": 1})


def dump_events(docs):
    keys = "subject predicate object negated modal status source is_fact roleset kind".split()
    return [["".join(str(row[key]).split()) for key in keys] for row in to_triples(docs)]


LONG_LIST = "The ministry denied that:\n" + "".join(
    f"- the mayor sold {i} cars;\n" for i in range(2, 32)
)


@pytest.mark.parametrize(
    "round_trip",
    [
        round_trip_version_1,
        lambda doc: from_conll(to_conll(doc)),
        lambda doc: from_brackets(to_brackets(doc)),
    ],
    ids=["version 1", "conll", "brackets"],
)
@pytest.mark.parametrize(
    "text", [*TEXTS[:2], "I\u2019m a clerk.", LONG_LIST], ids=lambda text: text[:12]
)
def test_format_without_analysis_preserves_events(nlp, round_trip, text):
    doc = nlp(text)
    assert dump_events(round_trip(doc)) == dump_events(doc)


def test_events_of_doc_without_trees_leave_it_unchanged(nlp):
    doc = round_trip_version_1(nlp(TEXTS[0]))
    user_data = dict(doc.user_data)
    assert to_triples(doc)[0]["object"] == "The man"
    assert doc.user_data == user_data


def test_to_conll_of_list_grows_linearly(nlp):
    short_text, long_text = (
        to_conll(nlp("He shall not:\n" + "- sell the boat;\n" * count)) for count in (30, 120)
    )
    assert len(long_text) < 4.1 * len(short_text)
