"""Select the `joint` preset: the weighting of the bundled models with the best development F1."""

from itertools import compress, product
from pathlib import Path
from typing import Any

import srsly
from tqdm import tqdm

from spacy_srl.engine.labeler import STAGES, Labeler
from spacy_srl.engine.options import Options
from spacy_srl.learning.calibration import fit_calibration
from spacy_srl.learning.evaluation import build_input_batch, read_gold_sentences, score_batch
from spacy_srl.ml.joint import combine_candidates, compute_phantom_probabilities
from training.command import run_command

_MEMBERS: list[dict[str, Any]] = [
    {"model": "neural"},
    {"model": "linear", "pruning": "yi-palmer"},
    {"model": "shallow"},
]
_FEATURE_MODEL_WEIGHTS = (0.0, 0.15, 0.3, 0.5)
"""The weights to try for each feature model. The neural model's weight is 1."""


def select_preset(corpus: Path, output: Path) -> None:
    """Search the member weights on the EWT development set in CORPUS, and write OUTPUT as JSON."""
    dev_sentences = read_gold_sentences(corpus / "ewt-dev.conll")
    labeler = Labeler(Options(model="joint", members=_MEMBERS))
    batch = labeler(build_input_batch(dev_sentences), STAGES[:3])
    phantom_probabilities = compute_phantom_probabilities(labeler.system.model)
    weight_grid = [(1.0, *weights) for weights in product(_FEATURE_MODEL_WEIGHTS, repeat=2)]
    f1_by_weights = {}
    for weights in tqdm(weight_grid, "weights"):
        member_candidates = list(compress(batch.candidates.member_candidates, weights))
        nonzero_weights = list(filter(None, weights))
        candidates = combine_candidates(member_candidates, nonzero_weights, phantom_probabilities)
        labeled_batch = labeler(batch.replace_candidates(candidates), STAGES[3:])
        f1_by_weights[weights] = score_batch(dev_sentences, labeled_batch).arguments.total.f1
        tqdm.write(f"{weights}: {100 * f1_by_weights[weights]:.2f}")
    best_weights = max(f1_by_weights, key=f1_by_weights.__getitem__)
    members = [
        member | {"weight": weight}
        for member, weight in zip(_MEMBERS, best_weights, strict=True)
        if weight
    ]
    calibration = fit_calibration(Labeler(Options(model="joint", members=members)), dev_sentences)
    srsly.write_json(output, {"members": members, "calibration": calibration})


if __name__ == "__main__":
    run_command(select_preset)
