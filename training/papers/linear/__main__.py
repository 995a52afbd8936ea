"""Train the `linear` or the `shallow` model on gold trees."""

import gc
from pathlib import Path
from typing import Annotated, Any

import typer

from spacy_srl.learning.calibration import calibrate_model
from spacy_srl.learning.evaluation import read_gold_sentences
from spacy_srl.ml.linear.full import LinearModel
from spacy_srl.ml.linear.shallow import ShallowModel
from spacy_srl.ml.model_archive import ModelArchive
from spacy_srl.propbank.lexicon import LEXICON_FILE
from training.command import run_command
from training.papers.linear.roles import (
    GoldExample,
    select_frequent_roles,
    train_argument_classifiers,
    train_predicate_classifiers,
)
from training.papers.linear.shallow import train_boundary_classifier, train_syntax_classifiers

_MAX_ROLE_WEIGHT_COUNTS = {"linear": 850_000, "shallow": 480_000}
"""The greatest number of role classifier weights that keeps each model within 8 MB."""


def train_feature_model(
    kind: Annotated[str, typer.Argument(help="linear or shallow")],
    corpus: Path,
    output: Path,
    parser: Annotated[
        str | None, typer.Option(help="The parser to calibrate `linear` with.")
    ] = None,
) -> None:
    """Train the KIND model on the EWT and MASC data in CORPUS, and write it to OUTPUT."""
    if kind not in _MAX_ROLE_WEIGHT_COUNTS:
        raise typer.BadParameter(f"KIND must be 'linear' or 'shallow', not {kind!r}.")
    # Millions of small objects live for the whole run, and each collection would scan them all.
    gc.disable()
    ewt, masc = (read_gold_sentences(corpus / f"{name}-train.conll") for name in ("ewt", "masc"))
    examples = [
        GoldExample.from_sentence(sentence, has_all_predicates=dataset is ewt)
        for dataset in (ewt, masc)
        for sentence in dataset
        if sentence.tree
    ]
    settings: dict[str, Any] = {"type": kind, "roles": select_frequent_roles(ewt + masc)}
    contents = {LEXICON_FILE: (corpus / LEXICON_FILE).read_bytes()}
    model_class = LinearModel if kind == "linear" else ShallowModel
    model = model_class(ModelArchive.create(settings, contents))
    if isinstance(model, ShallowModel):
        trees = [example.batch.parses[0].tree for example in examples]
        settings |= train_syntax_classifiers(model, trees)
        train_boundary_classifier(model, examples)
    train_predicate_classifiers(model, examples)
    train_argument_classifiers(model, examples, _MAX_ROLE_WEIGHT_COUNTS[kind])
    contents |= {
        f"{name}.npz": classifier.to_bytes() for name, classifier in model.classifiers.items()
    }
    dev_sentences = read_gold_sentences(corpus / "ewt-dev.conll")
    archive = calibrate_model(ModelArchive.create(settings, contents), ewt, dev_sentences, parser)
    archive.write_directory(output)


if __name__ == "__main__":
    run_command(train_feature_model)
