"""Test that the records in `Doc.user_data` survive spaCy's operations on a Doc."""

import copy
import pickle
import subprocess
import sys

import catalogue
import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin

from spacy_srl import Argument, FormatError, Frame, SrlError
from tests.helpers import (
    EXAMPLE,
    build_annotated_doc,
    dump_frame_texts,
    dump_frames,
    get_role_texts,
)

TEXT = "She sold the old boat. He called the meeting off. They sold it."


def copy_with_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab))


def assert_from_docs_keeps_frames(docs):
    expected = [frame for doc in docs for frame in dump_frame_texts(doc)]
    assert dump_frame_texts(Doc.from_docs(docs)) == expected


@pytest.mark.parametrize(
    "copy_doc",
    [
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: Doc.from_docs([doc]),
        lambda doc: doc[:].as_doc(copy_user_data=True),
        Doc.copy,
        copy.deepcopy,
        copy_with_docbin,
    ],
)
def test_copied_doc_keeps_frames_and_trees(nlp, copy_doc):
    doc = nlp(TEXT)
    copied_doc = copy_doc(doc)
    assert dump_frames(copied_doc) == dump_frames(doc) != []
    assert copied_doc._.srl_trees == doc._.srl_trees != []


def test_sliced_and_concatenated_docs_keep_frames(nlp):
    doc = nlp(TEXT)
    sentences = [doc[:6], doc[6:12], doc[12:]]
    slices = [span.as_doc(copy_user_data=True) for span in sentences]
    assert list(map(dump_frame_texts, slices)) == list(map(dump_frame_texts, sentences))
    other_doc = nlp("We sold the old cars.")
    assert_from_docs_keeps_frames([slices[2], other_doc, slices[0], other_doc, slices[1]])


def test_from_docs_stale_records_do_not_overwrite_frames(nlp):
    doc = nlp(" ".join(f"They sold {3 ** (index % 9) + index} boats." for index in range(60)))
    slices = [frame.sentence.as_doc(copy_user_data=True) for frame in doc._.srl][::-1]
    assert len(slices) == 60
    assert_from_docs_keeps_frames(slices)


def test_as_doc_slicing_through_frame_keeps_inner_arguments(nlp):
    sliced_doc = nlp(TEXT)[1:5].as_doc(copy_user_data=True)
    assert get_role_texts(sliced_doc, "sold") == {"ARG1": "the old boat"}


def test_retokenized_doc_realigns_frames(nlp):
    doc = nlp(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[4:6])
        retokenizer.merge(doc[12:14])
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[0], ["S", "he"], heads=[doc[1], doc[1]])
    assert get_role_texts(doc, "sold") == {"ARG0": "She", "ARG1": "the old boat."}
    assert get_role_texts(doc, "They sold") == {"ARG1": "it"}


@pytest.mark.slow
def test_frames_getter_loads_no_model(nlp, tmp_path):
    DocBin(docs=[nlp(EXAMPLE)], store_user_data=True).to_disk(tmp_path / "docs.spacy")
    program = """
import sys, spacy
from spacy.tokens import DocBin
(doc,) = DocBin().from_disk("docs.spacy").get_docs(spacy.blank("en").vocab)
print(doc._.srl[0]["ARG2"].name, "onnxruntime" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert output == "recipient False\n"


def test_frames_getter_later_format_version_raises(nlp):
    doc = nlp(EXAMPLE)
    for record in doc.user_data.values():
        record["version"] = 99
    with pytest.raises(FormatError, match="version 99"):
        _ = doc._.srl


def test_frames_setter_sorts_and_names_arguments(nlp):
    doc = nlp(EXAMPLE)
    doc._.srl = [
        Frame(doc[2], "lend.01", [Argument("ARG2", doc[3:5]), Argument("ARG0", doc[1:2], 0.5)])
    ]
    assert dump_frames(copy_with_docbin(doc)) == [
        (
            (2, "lend.01", "verb", 1.0, [], None),
            [("ARG0", 1, 2, 0.5, "agent"), ("ARG2", 3, 5, 1.0, "recipient")],
        )
    ]


@pytest.mark.parametrize(
    ("build_arguments", "message"),
    [
        (lambda doc: [Argument("agent", doc[:2])], "not a role"),
        (lambda doc: [Argument("ARG0", doc[:3])], "overlap"),
        (lambda doc: [Argument("ARG0", doc[:0])], "no words"),
        (lambda doc: [Argument("ARG0", build_annotated_doc(EXAMPLE)[:2])], "another Doc"),
    ],
)
def test_frames_setter_invalid_frame_raises_and_leaves_doc_unchanged(nlp, build_arguments, message):
    doc = nlp(EXAMPLE)
    expected = dump_frames(doc)
    with pytest.raises(SrlError, match=message):
        doc._.srl = [Frame(doc[2], "lend.01", build_arguments(doc))]
    assert dump_frames(doc) == expected


@pytest.mark.skipif(not hasattr(srsly.msgpack, "msgpack_encoders"), reason="new in srsly 2.5")
def test_msgpack_hook_cache_finds_encoder_registered_later(nlp, monkeypatch):
    def encode_set(value, chain):
        return sorted(value) if isinstance(value, set) else chain(value)

    doc = nlp(EXAMPLE)
    doc.to_bytes()
    monkeypatch.setitem(catalogue.REGISTRY, ("srsly", "msgpack_encoders", "sets"), encode_set)
    doc.user_data["numbers"] = {2, 1}
    assert list(Doc(nlp.vocab).from_bytes(doc.to_bytes()).user_data["numbers"]) == [1, 2]
