"""The command that exports a trained network to a model directory."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_srl.learning.calibration import calibrate_model
from spacy_srl.learning.data.examples import build_gold_example
from spacy_srl.learning.data.factuality import read_factuality_sentences
from spacy_srl.learning.evaluation import read_gold_sentences
from spacy_srl.learning.export.model import export_network, sample_calibration_batches
from spacy_srl.learning.serialization import load_network
from training.command import run_command


def export_model(
    network_directory: Path,
    train: Annotated[Path, typer.Argument(help="Annotated sentences that set the int8 scales.")],
    dev: Annotated[Path, typer.Argument(help="Annotated sentences that calibrate the scores.")],
    output_directory: Path,
    happened: Annotated[
        Path | None, typer.Option(help="Factuality judgments that calibrate `happened`.")
    ] = None,
    quantize: Annotated[bool, typer.Option(help="Store int8 weights instead of float32.")] = True,
) -> None:
    """Export and calibrate the network in NETWORK_DIRECTORY, and write it to OUTPUT_DIRECTORY."""
    network, train_sentences = load_network(network_directory), read_gold_sentences(train)
    examples = [
        build_gold_example(sentence, "all", network.labels, network.lexicon)
        for sentence in train_sentences
    ]
    calibration_batches = sample_calibration_batches(network, examples) if quantize else []
    factuality_sentences = read_factuality_sentences(happened) if happened else ()
    archive = calibrate_model(
        export_network(network, calibration_batches),
        train_sentences,
        read_gold_sentences(dev),
        factuality_sentences=factuality_sentences,
    )
    archive.write_directory(output_directory)


if __name__ == "__main__":
    run_command(export_model)
