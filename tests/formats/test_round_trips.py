"""Reading and writing JSON and CoNLL."""

import json

import pytest
from spacy.tokens import Doc

from spacy_srl import FormatError, from_conll, from_json, to_conll, to_json
from tests.helpers import TEXTS, dump_frame_texts, dump_frames, get_role_texts

CONLL_2005 = """\
She     PRP  (S1(S(NP*)  *  -   -     (A0*)
picked  VBD  (VP*        *  04  pick  (V*
up      RP   (PRT*)      *  -   -     *)
speed   NN   (NP*)       *  -   -     (A1*)
today   NN   (NP*))))    *  -   -     (AM-TMP*)
"""
CONLL_2012 = """\
#begin document (nw/x); part 000
nw/x 0 0 Ann  NNP (TOP(S(NP*) -    -  - - (PERSON) (ARG0*) (0)
nw/x 0 1 left VBD (VP*)       leave 01 1 - *       (V*)    -
nw/x 0 2 town NN  (NP*)))     town -  1 - *        (ARG1*) -

nw/x 0 0 Yes UH (TOP(INTJ*)) - - - - * -

#end document
"""


def test_json_round_trip_is_lossless(nlp):
    for doc in nlp.pipe([*TEXTS, "", " \n"]):
        record = json.loads(json.dumps(to_json(doc, trees=True)))
        restored = from_json(record)
        assert (restored.text, dump_frames(restored)) == (doc.text, dump_frames(doc))
        assert to_json(restored, trees=True) == record


def dump_argument_spans(doc):
    """Return (role, start, end) for each argument of each frame of `doc`."""
    return [[argument[:3] for argument in arguments] for _, arguments in dump_frames(doc)]


def test_conll_round_trip_preserves_words_trees_rolesets_and_roles(nlp):
    for doc in nlp.pipe(text for text in TEXTS if text == " ".join(text.split())):
        (restored,) = from_conll(to_conll(doc))
        assert to_conll(restored) == to_conll(doc)
        assert dump_argument_spans(restored) == dump_argument_spans(doc)


def test_from_conll_reads_conll_2005():
    (doc,) = from_conll(CONLL_2005.replace("\n", "\r\n"))
    assert dump_frame_texts(doc) == [
        ("picked", "pick.04", [("ARG0", "She"), ("ARG1", "speed"), ("ARGM-TMP", "today")])
    ]
    assert doc._.srl[0].particles == [doc[2]]
    assert str(doc._.srl_trees[0]).startswith("(TOP (S (NP (PRP She)) (VP (VBD picked)")


def test_from_conll_reads_conll_2012():
    (doc,) = from_conll(CONLL_2012)
    assert dump_frame_texts(doc) == [("left", "leave.01", [("ARG0", "Ann"), ("ARG1", "town")])]
    assert [sentence.text for sentence in doc.sents] == ["Ann left town", "Yes"]


@pytest.mark.parametrize(
    ("invalid_cell", "message"),
    [("(A1*", "line 1.*never closed"), ("", "number of columns"), ("(X*)", "not a role")],
)
def test_from_conll_with_invalid_cell_raises(invalid_cell, message):
    with pytest.raises(FormatError, match=message):
        from_conll(CONLL_2005.replace("(A1*)", invalid_cell))


def build_minimal_record(**argument_fields):
    frame = {
        "predicate": {"start": 4, "end": 8},
        "roleset": "sell.01",
        "arguments": [{"role": "ARG1", **argument_fields}],
    }
    return {"text": "She sold it.", "frames": [frame]}


def test_from_json_accepts_minimal_record():
    doc = from_json(build_minimal_record(start=9, end=11))
    assert get_role_texts(doc, "sold") == {"ARG1": "it"}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (build_minimal_record(start=9), "lacks the field 'end'"),
        (build_minimal_record(start=9, end=99), "not whole tokens"),
        (build_minimal_record(start=9, end=11, text="him"), "'it', not 'him'"),
        (build_minimal_record(start=9, end=11) | {"version": 3}, "version 3"),
        ([], "not in spacy-srl's JSON format"),
    ],
)
def test_from_json_with_invalid_record_raises(record, message):
    with pytest.raises(FormatError, match=message):
        from_json(record)


def test_json_round_trip_supports_merged_tokens(nlp):
    for doc in nlp.pipe(["She wanted to buy and sell it, and he picked it up.", *TEXTS[:8]]):
        for start in range(0, min(len(doc), 12) - 1, 2):
            merged_doc = doc.copy()
            with merged_doc.retokenize() as retokenizer:
                retokenizer.merge(merged_doc[start : start + 5])
            record = to_json(merged_doc, trees=True)
            assert to_json(from_json(record), trees=True) == record


@pytest.mark.parametrize("text", ["She wrote (V*) there.", "(V*)", "*", "#begin document", ""])
def test_conll_round_trip_preserves_words_that_resemble_markup(nlp, text):
    doc = nlp(Doc(nlp.vocab, text.split()))
    (restored,) = from_conll(to_conll(doc, "(V*)"))
    assert [token.text for token in restored] == text.split()
    assert dump_frame_texts(restored) == dump_frame_texts(doc)


def test_from_conll_separates_same_name_documents_and_joins_parts():
    assert len(from_conll(CONLL_2012 * 2)) == 2
    assert len(from_conll(CONLL_2012 + CONLL_2012.replace("part 000", "part 001"))) == 1


def test_from_conll_reads_column_order_of_conll_2005_example():
    (doc,) = from_conll(
        "Ann    (PER*) NNP (NP*) (S* (S(NP*) -  -    (A0*)\n"
        "sold   *      VBD (VP*) *   (VP*    01 sell (V*)\n"
        "boats  *      NNS (NP*) *)  (NP*))) -  -    (A1*)\n"
    )
    assert dump_frame_texts(doc) == [("sold", "sell.01", [("ARG0", "Ann"), ("ARG1", "boats")])]
    assert str(doc._.srl_trees[0]) == "(TOP (S (NP (NNP Ann)) (VP (VBD sold) (NP (NNS boats)))))"


def build_ontonotes_sentence(*role_cells, sense="01"):
    rows = ["Ann NNP (TOP(S(NP*) - -", f"left VBD (VP*) leave {sense}", "/. . *)) - -"]
    return "".join(f"x 0 {i} {rows[i]} - - * {cell} -\n" for i, cell in enumerate(role_cells))


@pytest.mark.parametrize(
    ("role_cells", "expected"),
    [
        (["(ARG0*)", "*", "*"], [("ARG0", "Ann")]),
        (["(ARG0*", "*)", "*"], [("ARG0", "Ann")]),
        (["(ARG0*", "(V*)", "*)"], [("ARG0", "Ann"), ("C-ARG0", ".")]),
    ],
)
def test_from_conll_repairs_irregular_ontonotes_columns(role_cells, expected):
    (doc,) = from_conll(build_ontonotes_sentence(*role_cells))
    assert (doc.text, dump_frame_texts(doc)) == ("Ann left . ", [("left", "leave.01", expected)])


def test_from_conll_logs_column_without_predicate(caplog):
    (doc,) = from_conll(build_ontonotes_sentence("(ARG0*)", "*", "*", sense="-"))
    assert dump_frame_texts(doc) == [] and "Ann left" in caplog.text
