from dataclasses import replace
from itertools import permutations

import pytest
from spacy.tokens import Doc

from spacy_srl import Candidates, CandidateSpan, FormatError, SrlError
from spacy_srl.ml.neural.model import GRAPH_NAMES
from spacy_srl.ml.neural.onnx_session import OnnxSession
from tests.helpers import (
    EXAMPLE,
    STAGES,
    TEXTS,
    assert_valid_frames,
    build_pipeline,
    dump_frames,
    get_role_texts,
)

pytestmark = pytest.mark.slow

AMBIGUOUS_TEXT = "She saw the man with the telescope."
OBJECT_NP = "(NP (DT the) (NN man))"
MODIFIER_PP = "(PP (IN with) (NP (DT the) (NN telescope)))"
VERB_ATTACHMENT_TREE = f"(S (NP (PRP She)) (VP (VBD saw) {OBJECT_NP} {MODIFIER_PP}) (. .))"
NOUN_ATTACHMENT_TREE = f"(S (NP (PRP She)) (VP (VBD saw) (NP {OBJECT_NP} {MODIFIER_PP})) (. .))"
CONFIGS = [
    {},
    {"model": "linear"},
    {"model": "shallow"},
    {"model": "joint"},
    {"model": "linear", "pruning": "chart"},
    {"model": "joint", "members": [{"model": "linear", "parses": 3}, "shallow"]},
    {"model": "joint", "members": ["neural", "linear", "shallow"], "inference": "vote"},
]


@pytest.mark.parametrize("config", CONFIGS, ids=str)
def test_four_stages_match_single_component(config):
    single_nlp, staged_nlp = build_pipeline(**config), build_pipeline(*STAGES, **config)
    expected = [dump_frames(single_nlp(text)) for text in TEXTS]
    assert [dump_frames(doc) for doc in staged_nlp.pipe(TEXTS)] == expected
    docs = [staged_nlp.make_doc(text) for text in TEXTS]
    for _, stage in staged_nlp.pipeline:
        docs = [Doc(staged_nlp.vocab).from_bytes(doc.to_bytes()) for doc in stage.pipe(docs)]
    assert [dump_frames(doc) for doc in docs] == expected
    assert get_role_texts(single_nlp(EXAMPLE), "lent")["ARG0"] == "The bank"
    if config.get("inference") != "vote":
        for doc in docs:
            assert_valid_frames(doc)


def test_stages_share_one_model_and_run_each_graph_once(monkeypatch):
    called_sessions, run_session = [], OnnxSession.__call__

    def record_call(session, **inputs):
        called_sessions.append(session)
        return run_session(session, **inputs)

    monkeypatch.setattr(OnnxSession, "__call__", record_call)
    nlp = build_pipeline(*STAGES)
    doc = nlp("She sold the boat and bought a house.")
    assert len(called_sessions) == len(set(called_sessions)) == len(GRAPH_NAMES)
    assert len(doc._.srl) == 2
    assert len({id(stage.labeler.system.model) for _, stage in nlp.pipeline}) == 1
    assert len(doc.to_bytes()) < 5000


def test_stage_batch_of_cached_and_uncached_docs_gives_same_frames():
    nlp = build_pipeline(*STAGES)
    expected = [dump_frames(doc) for doc in build_pipeline().pipe(TEXTS)]
    docs = [nlp.make_doc(text) for text in TEXTS]
    for _, stage in nlp.pipeline:
        docs = list(stage.pipe(docs))
        docs[::2] = [Doc(nlp.vocab).from_bytes(doc.to_bytes()) for doc in docs[::2]]
    assert [dump_frames(doc) for doc in docs] == expected


@pytest.mark.parametrize("stage_count", [1, 2, 3])
@pytest.mark.parametrize("change", ["merge", "other model", "repeat stage"])
def test_later_stages_depend_only_on_serialized_doc(stage_count, change):
    early_nlp = build_pipeline(*STAGES[:stage_count])
    doc = early_nlp(f"{AMBIGUOUS_TEXT} He sold the old boat.")
    if change == "merge":
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[-4:-1])
    config = {"model": "linear"} if change == "other model" else {}
    late_nlp = build_pipeline(*STAGES[stage_count - (change == "repeat stage") :], **config)
    deserialized_doc = Doc(early_nlp.vocab).from_bytes(doc.to_bytes())
    assert dump_frames(late_nlp(doc)) == dump_frames(late_nlp(deserialized_doc))
    assert get_role_texts(doc, "sold")["ARG1"] == "the old boat"


@pytest.mark.parametrize(
    "config", [{"model": "linear"}, {"model": "joint", "predicates": ["noun"]}]
)
def test_stage_inherits_unset_options_from_previous_stage(config):
    nlp, text = (
        build_pipeline("srl_parser", **config),
        f"{EXAMPLE} The sale of the farm shocked us.",
    )
    for name in STAGES[1:]:
        nlp.add_pipe(name)
    expected = dump_frames(build_pipeline(**config)(text))
    assert dump_frames(nlp(text)) == expected != dump_frames(build_pipeline()(text))


def test_stage_with_explicit_model_does_not_inherit_members():
    nlp = build_pipeline(*STAGES[:2], model="joint", members=["neural", "linear"], inference="vote")
    nlp.add_pipe("srl_classifier", config={"model": "linear"})
    assert nlp.add_pipe("srl_inference").options.model == "linear"
    assert get_role_texts(nlp(EXAMPLE), "lent")["ARG0"] == "The bank"


@pytest.mark.parametrize("config", [{"model": "linear"}, {"model": "joint", "members": ["linear"]}])
def test_reassigned_candidates_keep_calibration_in_another_pipeline(config):
    doc = build_pipeline(*STAGES[:3], **config)(EXAMPLE)
    doc._.srl_candidates = doc._.srl_candidates
    expected = dump_frames(build_pipeline(**config)(EXAMPLE))
    assert dump_frames(build_pipeline("srl_inference")(doc)) == expected


@pytest.mark.parametrize("order", list(permutations(range(4))), ids=str)
def test_analyze_pipes_accepts_only_correct_order(order):
    problems = build_pipeline(*(STAGES[index] for index in order)).analyze_pipes()["problems"]
    assert any(problems.values()) == (order != (0, 1, 2, 3))


@pytest.mark.parametrize("factories", [("srl",), STAGES])
def test_analyze_pipes_finds_frame_attributes_assigned(factories):
    keys = ["doc._.srl", "doc._.srl_events", "span._.srl", "span._.srl_events", "token._.srl"]
    attributes = build_pipeline(*factories).analyze_pipes()["attrs"]
    assert [attributes[key]["assigns"] for key in keys] == [[factories[-1]]] * len(keys)


def test_trees_setter_deletes_candidates():
    doc = build_pipeline(*STAGES[:3])(AMBIGUOUS_TEXT)
    doc._.srl_trees = [NOUN_ATTACHMENT_TREE]
    assert doc._.srl_candidates == []


def test_pipe_mixing_supplied_and_parsed_trees_matches_call(nlp):
    def build_docs():
        docs = [nlp.make_doc(AMBIGUOUS_TEXT) for _ in range(3)]
        docs[0]._.srl_trees, docs[2]._.srl_trees = [VERB_ATTACHMENT_TREE], [NOUN_ATTACHMENT_TREE]
        return docs

    expected = [dump_frames(nlp(doc)) for doc in build_docs()]
    assert [dump_frames(doc) for doc in nlp.pipe(build_docs())] == expected


@pytest.mark.parametrize("missing_index", range(3))
def test_stage_without_previous_stage_names_missing_component(missing_index):
    with pytest.raises(SrlError, match=STAGES[missing_index]):
        build_pipeline(*STAGES[:missing_index], STAGES[missing_index + 1])(EXAMPLE)


@pytest.mark.parametrize("model", ["neural", "linear"])
def test_supplied_trees_determine_argument_spans(model):
    nlp = build_pipeline(model=model, pruning="xue-palmer")
    for tree, expected in (
        (VERB_ATTACHMENT_TREE, "the man"),
        (NOUN_ATTACHMENT_TREE, "the man with the telescope"),
    ):
        doc = nlp.make_doc(AMBIGUOUS_TEXT)
        doc._.srl_trees = [tree]
        assert get_role_texts(nlp(doc), "saw")["ARG1"] == expected
        assert str(doc._.srl_trees[0]) == f"(TOP {tree})"


def test_trees_setter_accepts_getter_output(nlp):
    text = "She sold it (cheaply) 🎉. He won’t buy it."
    parser_nlp, late_nlp = build_pipeline("srl_parser"), build_pipeline(*STAGES[1:])
    doc = parser_nlp(text)
    doc._.srl_trees = [str(tree) for tree in doc._.srl_trees]
    assert [frame.predicate.text for frame in late_nlp(doc)._.srl] == ["sold", "buy"]
    doc = parser_nlp(text)
    doc._.srl_trees = doc._.srl_trees
    assert dump_frames(late_nlp(doc)) == dump_frames(nlp(text))


@pytest.mark.parametrize(
    ("second_tree", "message"),
    [
        ("(S (NP (PRP He)) (VP (VBD left)) (. .)", "sentence 2 is malformed"),
        ("(S (NP (PRP She)) (VP (VBD left)) (. .))", "sentence 2.*'She' as word 1.*'He'"),
        ("(S (NP (PRP He)) (VP (VBD left)))", "sentence 2.*the Doc continues"),
        ("(S (NP (PRP He)) (VP (VBD left)) (. .) (. .))", "sentence 2.*no more words"),
    ],
)
def test_trees_setter_invalid_tree_raises_and_leaves_doc_unchanged(nlp, second_tree, message):
    doc = nlp(f"{AMBIGUOUS_TEXT} He left.")
    expected = doc._.srl_trees
    with pytest.raises(FormatError, match=message):
        doc._.srl_trees = [VERB_ATTACHMENT_TREE, second_tree]
    assert doc._.srl_trees == expected


@pytest.mark.parametrize("model", ["neural", "linear", "joint"])
def test_candidates_setter_replaces_spans_and_roleset(model):
    doc = build_pipeline(*STAGES[:2], model=model)(EXAMPLE)
    (candidates,) = doc._.srl_candidates
    assert "The bank" in [candidate.span.text for candidate in candidates.spans]
    doc._.srl_candidates = [replace(candidates, spans=[CandidateSpan(doc[:2])], roleset="lend.02")]
    (frame,) = build_pipeline(*STAGES[2:], model=model)(doc)._.srl
    assert frame.roleset == "lend.02"
    assert [argument.text for argument in frame.arguments] == ["The bank"]


def test_classifier_ignores_cached_scores_of_edited_candidates():
    doc = build_pipeline(*STAGES[:2])(EXAMPLE)
    candidates, *others = doc._.srl_candidates
    edited_spans = [CandidateSpan(doc[:1]), *candidates.spans[1:]]
    doc._.srl_candidates = [replace(candidates, spans=edited_spans), *others]
    late_nlp, data = build_pipeline(*STAGES[2:]), doc.to_bytes()
    assert dump_frames(late_nlp(doc)) == dump_frames(late_nlp(Doc(doc.vocab).from_bytes(data)))
    assert "The" not in get_role_texts(doc, "lent").values()


def test_candidates_setter_replaces_role_scores():
    doc = build_pipeline("srl_parser")(EXAMPLE)
    spans = [
        CandidateSpan(doc[:2], roles={"ARG0": 0.6, "ARG1": 0.35}),
        CandidateSpan(doc[3:5], roles={"ARG0": 0.9}),
    ]
    doc._.srl_candidates = [Candidates(doc[2], spans, roleset="lend.01")]
    role_texts = get_role_texts(build_pipeline("srl_inference")(doc), "lent")
    assert role_texts == {"ARG1": "The bank", "ARG0": "the farmer"}


def test_explain_feature_model_sorts_features_by_magnitude(nlp):
    linear_nlp = build_pipeline(model="linear")
    (frame,) = linear_nlp(EXAMPLE)._.srl
    weights = linear_nlp.get_pipe("srl").explain(frame, frame["ARG0"])
    assert weights["path=NP↑S↓VP↓VBD & voice=active & position=before"] > 0
    magnitudes = [abs(weight) for weight in weights.values()]
    assert magnitudes == sorted(magnitudes, reverse=True)
    with pytest.raises(SrlError, match="linear"):
        nlp.get_pipe("srl").explain(frame, frame["ARG0"])
