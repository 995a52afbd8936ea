import math

import pytest
import srsly

from spacy_srl.evaluation.doc_metrics import score_docs
from spacy_srl.ml.model_archive import BUNDLED_MODELS_DIRECTORY
from tests.gold import GOLD_DOCS, GOLD_TEXTS
from tests.helpers import STAGES, build_pipeline

pytestmark = pytest.mark.slow


# Each minimum allows for the few frames that differ between CPUs and library versions.
@pytest.mark.parametrize(
    ("model", "min_f1"), [("neural", 0.94), ("joint", 0.94), ("linear", 0.90), ("shallow", 0.78)]
)
def test_bundled_model_on_raw_text_reaches_minimum_f1(model, min_f1):
    predicted_docs = build_pipeline(model=model, predicates=["verb"]).pipe(GOLD_TEXTS)
    scorer = score_docs(GOLD_DOCS, predicted_docs)
    assert scorer.arguments.total.f1 >= min_f1
    assert scorer.rolesets.total.precision >= 0.92


@pytest.mark.parametrize("model", ["neural", "linear", "shallow", "joint"])
def test_argument_score_equals_calibrated_classifier_probability(model):
    settings_file = "joint.json" if model == "joint" else f"{model}/model.json"
    slope, intercept = srsly.read_json(BUNDLED_MODELS_DIRECTORY / settings_file)["calibration"]
    classified_docs = build_pipeline(*STAGES[:3], model=model).pipe(GOLD_TEXTS)
    labeled_docs = build_pipeline(model=model).pipe(GOLD_TEXTS)
    pairs = []
    for classified, labeled in zip(classified_docs, labeled_docs, strict=True):
        for candidates, frame in zip(classified._.srl_candidates, labeled._.srl, strict=True):
            roles_by_span = {
                (candidate.span.start, candidate.span.end): candidate.roles
                for candidate in candidates.spans
            }
            for argument in frame.arguments:
                probability = roles_by_span[argument.span.start, argument.span.end][argument.role]
                # Closer to 1, rounding error dominates the odds.
                if probability < 0.995:
                    pairs.append((probability, argument.score))
    assert sum(abs(score - probability) > 0.01 for probability, score in pairs) >= 10
    for probability, score in pairs:
        odds = math.exp(intercept) * (probability / (1 - probability)) ** slope
        assert score == pytest.approx(odds / (1 + odds), abs=0.001)
