"""The `spacy-srl evaluate` command."""

from pathlib import Path
from typing import Annotated

import srsly
import typer
from spacy.tokens import Doc
from tqdm import tqdm

from spacy_srl.cli.options import CorpusArgument, ModelOption, resolve_model_name
from spacy_srl.core.errors import SrlError
from spacy_srl.core.metrics import Score, Scorer
from spacy_srl.evaluation.doc_metrics import copy_without_frames, score_docs
from spacy_srl.formats.corpus import read_documents
from spacy_srl.jobs.pipeline import load_pipeline


def _lacks_words(docs: list[Doc]) -> bool:
    """Return whether `docs` are from a CoNLL-2005 file that has only proposition columns."""
    return all(token.text == "_" for doc in docs for token in doc)


def _format_score_row(name: str, score: Score) -> str:
    """Return the table row with the counts and the percentages of `score`."""
    percentages = f"{100 * score.precision:>11.2f}{100 * score.recall:>8.2f}{100 * score.f1:>8.2f}"
    return f"{name:<12}{score.gold:>7}{score.predicted:>11}{percentages}"


def _format_score_table(scorer: Scorer) -> str:
    """Return the metrics of `scorer` for each role and overall."""
    lower_bound, upper_bound = scorer.arguments.compute_interval()
    return "\n".join([
        f"{'Role':<12}{'Gold':>7}{'Predicted':>11}{'Precision':>11}{'Recall':>8}{'F1':>8}",
        *(_format_score_row(role, score) for role, score in scorer.get_role_scores().items()),
        _format_score_row("Overall", scorer.arguments.total),
        "",
        f"F1, 95% interval: {100 * lower_bound:.2f} to {100 * upper_bound:.2f}",
        f"Predicate F1:     {100 * scorer.predicates.total.f1:.2f}",
        f"Roleset accuracy: {100 * scorer.rolesets.total.precision:.2f}",
    ])  # fmt: skip


def evaluate(
    gold: CorpusArgument,
    predictions: Annotated[
        Path | None,
        typer.Option("--predictions", "-p", help="Score this file instead of running a model."),
    ] = None,
    model: ModelOption = "neural",
    detect: Annotated[
        bool,
        typer.Option("--detect", help="Detect predicates instead of using the gold predicates."),
    ] = False,
    verbs_only: Annotated[
        bool,
        typer.Option(
            "--verbs-only",
            help="Score only verb predicates. This is implied if all gold predicates are verbs.",
        ),
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="Print the metrics as JSON.")] = False,
) -> None:
    """Score a model, or a file of predictions, with the CoNLL-2005 metric.

    A model receives the gold tokens, sentences and predicates, and predicts everything else.

    Example: spacy-srl evaluate dev.conll --detect
    """
    gold_docs = [doc for doc, _ in read_documents(gold)]
    gold_kinds = {frame.kind for doc in gold_docs for frame in doc._.srl}
    if not gold_kinds:
        raise SrlError(f"{gold} has no frames. A .spacy file needs DocBin(store_user_data=True).")
    if predictions:
        predicted_docs = [doc for doc, _ in read_documents(predictions)]
    elif _lacks_words(gold_docs):
        raise SrlError(f"{gold} has no words for a model to label. Add them as its first column.")
    else:
        nlp = load_pipeline({"model": resolve_model_name(model)})
        input_docs = (
            copy_without_frames(doc, nlp.vocab, use_gold_predicates=not detect) for doc in gold_docs
        )
        predicted_docs = list(
            tqdm(nlp.pipe(input_docs), total=len(gold_docs), unit=" docs", disable=None)
        )
    scorer = score_docs(
        gold_docs,
        predicted_docs,
        verbs_only=verbs_only or gold_kinds <= {"verb", "auxiliary"},
        by_token=_lacks_words(gold_docs) or _lacks_words(predicted_docs),
    )
    typer.echo(
        srsly.json_dumps(scorer.build_report(), indent=2) if json else _format_score_table(scorer)
    )
