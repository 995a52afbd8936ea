import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.loop import create_evaluation_callback

from spacy_srl import Argument, Frame, SrlError
from spacy_srl.core.metrics import MatchCounts, Score, Scorer
from spacy_srl.core.propositions import LabeledSpan, Proposition
from spacy_srl.evaluation.doc_metrics import score_docs
from tests.helpers import EXAMPLE, build_annotated_doc


def build_proposition(rows):
    """Build a proposition from `rows` of role, start, end and optional score."""
    arguments = [LabeledSpan(start, end, role, *score) for role, start, end, *score in rows]
    return Proposition(3, "say.01", "verb", arguments)


def score_arguments(gold, predicted):
    scorer = Scorer()
    scorer.add_sentence([build_proposition(gold)], [build_proposition(predicted)])
    return scorer


def test_scorer_requires_exact_role_and_span():
    scorer = score_arguments(
        [("ARG0", 0, 2), ("ARG1", 4, 6), ("ARGM-TMP", 6, 7)],
        [("ARG0", 0, 2), ("ARG1", 4, 5), ("ARGM-LOC", 6, 7)],
    )
    assert scorer.arguments.total == Score(1, 3, 3)
    assert scorer.get_role_scores()["ARGM-LOC"] == Score(0, 1, 0)


def test_scorer_with_continuation_counts_one_argument():
    gold = [("ARG1", 0, 2), ("C-ARG1", 5, 7)]
    assert score_arguments(gold, gold).arguments.total == Score(1, 1, 1)
    assert score_arguments(gold, gold[:1]).arguments.total == Score(0, 1, 1)


def test_scorer_with_orphan_continuation_counts_base_role():
    assert score_arguments([("ARG1", 5, 7)], [("C-ARG1", 5, 7)]).arguments.total == Score(1, 1, 1)


def test_scorer_with_scores_computes_calibration_error_and_thresholded_counts():
    scorer = score_arguments([("ARG0", 0, 2)], [("ARG0", 0, 2, 0.9), ("ARG1", 4, 5, 0.3)])
    assert scorer.compute_calibration_error() == pytest.approx((0.1 + 0.3) / 2)
    assert scorer.score_above_threshold(0.5) == Score(1, 1, 1)


def test_compute_interval_matches_binomial_interval():
    interval = MatchCounts([Score(i % 2, 1, 1) for i in range(400)]).compute_interval()
    assert interval == pytest.approx((0.5 - 0.049, 0.5 + 0.049), abs=0.01)


def test_nlp_evaluate_with_different_tokenization_matches_by_character_offsets(nlp):
    words = ["The bank", "lent", "the", "farmer", "some", "money", "on", "Monday."]
    gold = Doc(nlp.vocab, words, [True] * 7 + [False])
    assert gold.text == EXAMPLE
    gold._.srl = [
        Frame(gold[1], "lend.01", [Argument("ARG0", gold[:1]), Argument("ARG3", gold[2:4])])
    ]
    scores = nlp.evaluate([Example(nlp.make_doc(EXAMPLE), gold)])
    assert (scores["spans_srl_p"], scores["spans_srl_r"]) == (1 / 4, 1 / 2)
    assert scores["spans_srl_per_type"]["ARG0"]["f"] == 1


def test_score_docs_with_different_text_raises_srl_error():
    with pytest.raises(SrlError, match="gold text"):
        score_docs([build_annotated_doc("She left.")], [build_annotated_doc("He left.")])


def test_training_score_without_gold_frames_excludes_srl():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    gold = nlp(EXAMPLE)
    nlp.add_pipe("srl")
    weights = nlp.config["training"]["score_weights"]
    examples = [Example(nlp.make_doc(EXAMPLE), gold)]
    overall_score, _ = create_evaluation_callback(nlp, lambda _: examples, weights)()
    assert overall_score == 1
    assert [key for key, weight in weights.items() if "srl" in key and weight is not None] == []
