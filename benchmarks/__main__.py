"""The benchmark suite: `python -m benchmarks WEB NEWS` prints the tables of docs/speed.md."""

import os
import platform
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import spacy
import srsly
import typer

from benchmarks.interfaces import join_articles, measure_seconds
from spacy_srl.core.batch import Batch, Words
from spacy_srl.engine.labeler import STAGES, Labeler
from spacy_srl.engine.options import Options
from spacy_srl.ml.neural.model import NeuralModel
from spacy_srl.storage.sentence_alignment import segment_sentences
from training.papers.experiments.markdown import format_table

_INITIAL_ENVIRONMENT = dict(os.environ)
"""A copy made before Dask starts, because its cluster leaves `malloc` settings in `os.environ`."""
_MIN_WORD_COUNT = 25_000
_ENCODER_TITLE, _PIPE_TITLE = "Our bare encoder", "`nlp.pipe`"
_REPEATED_INTERFACES = {
    "pipe": _PIPE_TITLE,
    "sentences": "`nlp(text)` for each sentence",
    "stages": "Four separate stages",
    "processes": "`n_process=2`",
}
"""The titles of the interfaces that are timed in every round. The others are timed once."""
_OTHER_INTERFACES = {
    "long": "One long Doc",
    "triples": "`nlp.pipe` and `to_triples`",
    "coreference": "`srl_coref`, on articles",
    "both": "`srl` and `srl_coref`, on articles",
    **{model: f'`model="{model}"`' for model in ("linear", "shallow", "joint")},
}
_INSTRUCTION_SETS = (
    "avx2",
    "avx512_f",
    "avx_vnni",
    "avx512_vnni",
    "amx_int8",
    "neon",
    "dot",
    "i8mm",
)
"""The keys of `torch.cpu.get_capabilities` that determine the speed of int8 matrix products."""


class TextSample:
    """The non-empty `lines` of a benchmark text, which are written to `path` for subprocesses.

    `python` is the interpreter of the timed subprocesses.
    """

    def __init__(self, lines: Sequence[str], path: Path, python: str) -> None:
        self.python = python
        self.texts = [line for line in lines if line.strip()]
        self.path = path
        self.word_count = sum(map(len, spacy.blank("en").pipe(self.texts)))
        path.write_text("\n".join(self.texts) + "\n", encoding="utf-8")

    def run_module(self, module: str, *arguments: object) -> str:
        """Run `python -m module` with `arguments` in a fresh process, and return its stdout."""
        command = [self.python, "-m", module, *map(str, arguments)]
        return subprocess.run(
            command, check=True, env=_INITIAL_ENVIRONMENT, stdout=subprocess.PIPE, text=True
        ).stdout

    def measure_command_speed(
        self, arguments: Sequence[object], input_path: Path, startup_paths: Sequence[Path]
    ) -> float:
        """Return the words per second of `spacy-srl` with `arguments` on `input_path`.

        Its time on `startup_paths`, which hold almost no text, is excluded.
        """
        run_command = partial(self.run_module, "spacy_srl", *arguments, "--overwrite")
        total_seconds = measure_seconds(partial(run_command, input_path))
        startup_seconds = measure_seconds(partial(run_command, *startup_paths))
        return self.word_count / (total_seconds - startup_seconds)

    def run_benchmark(self, name: str) -> Any:
        """Run the benchmark `name` of `benchmarks.interfaces`, and return its JSON output."""
        return srsly.json_loads(self.run_module("benchmarks.interfaces", name, self.path))

    def measure_speeds(self, titles: Mapping[str, str]) -> dict[str, float]:
        """Return the words per second of each interface in `titles`, under its title."""
        return {
            title: self.word_count / self.run_benchmark(name)["seconds"]
            for name, title in titles.items()
        }

    def build_baseline_inputs(self) -> list[list[int]]:
        """Return a sentence's subword IDs per verb or auxiliary: AllenNLP runs once for each."""
        docs = spacy.blank("en").pipe(self.texts)
        sentences = [
            sentence.words for doc in docs for sentence in segment_sentences(doc, doc.text)
        ]
        labeler = Labeler(Options(predicates=["verb", "auxiliary"]))
        batch, model = labeler(Batch(Words(sentences)), STAGES[:2]), labeler.system.model
        assert isinstance(model, NeuralModel), "only the neural model has bert-base's vocabulary"
        tokenizer = model.encoder.subword_tokenizer
        sequences = [
            tokenizer.encode_sentence(sentences[sentence_index])
            for sentence_index, _ in batch.get_predicate_positions()
        ]
        return [
            tokenizer.build_encoder_inputs([sequence], len(sequence.codes))["ids"][0].tolist()
            for sequence in sequences
        ]


def _compute_medians(measure: Callable[[], dict[str, float]], round_count: int) -> dict[str, float]:
    """Call `measure` `round_count` times, and return the median of each metric.

    Every round measures every metric, so a temporary slowdown of the machine affects them equally.
    """
    results = [measure() for _ in range(round_count)]
    return {name: median(result[name] for result in results) for name in results[0]}


def describe_machine() -> str:
    """Name the processor, its instruction sets for int8 products, and the libraries' versions."""
    import torch

    capabilities = torch.cpu.get_capabilities()
    instruction_sets = [name.upper() for name in _INSTRUCTION_SETS if capabilities.get(name)]
    has_vnni = any("VNNI" in name for name in instruction_sets)
    versions = [f"{name} {version(name)}" for name in ("spacy", "onnxruntime", "torch")]
    return (
        f"{capabilities['cpu_name']}, {os.process_cpu_count()} cores, "
        f"{', '.join(instruction_sets)}{'' if has_vnni else ', without VNNI'}. "
        f"Python {platform.python_version()}, {', '.join(versions)}."
    )


def _measure_command_speeds(sample: TextSample) -> dict[str, float]:
    """Return the words per second of the `label` and `summarize` commands."""
    one_line_path = sample.path.with_name("one-line.txt")
    one_line_path.write_text(sample.texts[0], encoding="utf-8")
    articles_path = sample.path.with_name("articles.txt")
    articles_path.write_text("\n".join(join_articles(sample.texts)), encoding="utf-8")
    label = ("label", "--lines", "-o", sample.path.with_suffix(".jsonl"))
    summarize = ("summarize", "--lines", "-o", sample.path.with_suffix(".html"))
    return {
        title: sample.measure_command_speed(arguments, input_path, [one_line_path])
        for title, arguments, input_path in (
            ("`spacy-srl label` to JSON Lines", label, sample.path),
            ("`spacy-srl summarize` to HTML, on articles", summarize, articles_path),
        )
    }


def _measure_dask_speed(sample: TextSample) -> float:
    """Return the words per second of two single-threaded workers that have loaded the model."""
    from distributed import LocalCluster

    input_directory = sample.path.with_suffix("")
    input_directory.mkdir(exist_ok=True)
    warmup_paths = [input_directory.with_name(f"warm-{index}.txt") for index in range(4)]
    for index, warmup_path in enumerate(warmup_paths):
        shard_text = "\n".join(sample.texts[index::4])
        (input_directory / f"{index}.txt").write_text(shard_text, encoding="utf-8")
        warmup_path.write_text("The mill was sold.", encoding="utf-8")
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        arguments = ["label", "--lines", "--scheduler", cluster.scheduler_address]
        arguments += ["-o", input_directory.with_name("parts")]
        sample.run_module("spacy_srl", *arguments, "--overwrite", *warmup_paths)
        return sample.measure_command_speed(arguments, input_directory, warmup_paths)


def _format_speeds(
    speeds_per_sample: Sequence[Mapping[str, float]],
    ratio_header: str,
    format_ratio: Callable[[float], str],
) -> str:
    """Tabulate the speeds by title. `format_ratio` receives a speed over `nlp.pipe`'s."""
    rows = [[title] for title in speeds_per_sample[0]]
    for row in rows:
        for speeds in speeds_per_sample:
            row += [f"{speeds[row[0]]:,.0f}", format_ratio(speeds[row[0]] / speeds[_PIPE_TITLE])]
    return format_table(["", "Web, words/s", ratio_header, "News, words/s", ratio_header], rows)


def benchmark_allennlp(
    samples: Sequence[TextSample], baseline_word_count: int, round_count: int
) -> str:
    """Compare with AllenNLP's architecture, timed on about `baseline_word_count` words."""
    from benchmarks.baselines import BaselineNetwork

    network = BaselineNetwork()
    runners = {
        "AllenNLP's architecture, PyTorch": network.run_pytorch,
        "The same in 8-bit ONNX": network.build_onnx_runner(),
    }

    def measure_speeds(
        sample: TextSample, word_count: int, sequences: list[list[int]]
    ) -> dict[str, float]:
        speeds = {}
        for title, runner in runners.items():
            runner(sequences[:8])  # Warm-up.
            speeds[title] = word_count / measure_seconds(partial(runner, sequences))
        return speeds | sample.measure_speeds({"encoder": _ENCODER_TITLE, "pipe": _PIPE_TITLE})

    speeds = []
    for sample in samples:
        # The baseline is timed on a fraction of the subwords, and credited that fraction of words.
        sequences = sorted(sample.build_baseline_inputs(), key=len)
        subset = sequences[:: max(1, sample.word_count // baseline_word_count)]
        word_count = sample.word_count * sum(map(len, subset)) // sum(map(len, sequences))
        measure = partial(measure_speeds, sample, word_count, subset)
        speeds.append(_compute_medians(measure, round_count))
    return _format_speeds(speeds, "`nlp.pipe` ÷ this", lambda ratio: f"{1 / ratio:.2f}")


def benchmark_interfaces(samples: Sequence[TextSample], round_count: int) -> str:
    """Tabulate the speed of each interface on `samples`, and its ratio to that of `nlp.pipe`."""
    speeds = [
        _compute_medians(partial(sample.measure_speeds, _REPEATED_INTERFACES), round_count)
        | sample.measure_speeds(_OTHER_INTERFACES)
        | _measure_command_speeds(sample)
        | {"The Dask job, two workers": _measure_dask_speed(sample)}
        for sample in samples
    ]
    return _format_speeds(speeds, "÷ `nlp.pipe`", "{:.0%}".format)


def benchmark_formats(samples: Sequence[TextSample]) -> str:
    """Tabulate the speed of each output format on `samples`."""
    results = [(sample.word_count, sample.run_benchmark("formats")) for sample in samples]
    rows = [
        [f"`{name}`", *(f"{word_count / seconds[name]:,.0f}" for word_count, seconds in results)]
        for name in results[0][1]
    ]
    return format_table(["", "Web, words/s", "News, words/s"], rows)


def benchmark_time_fractions(samples: Sequence[TextSample]) -> str:
    """Tabulate the fraction of the labeling time that each component takes on `samples`."""
    profiles = [sample.run_benchmark("shares") for sample in samples]
    names = sorted(profiles[0], key=lambda name: -profiles[0][name])
    rows = [[name, *(f"{profile[name]:.0%}" for profile in profiles)] for name in names]
    return format_table(["", "Web", "News"], rows)


def benchmark_scaling(samples: Sequence[TextSample]) -> str:
    """Tabulate how time and peak memory change when the input is ten times as large."""
    web_sample, news_sample = samples
    rows = []
    for title, sample, prefix, size in (
        ("A Doc of 100,000 characters of news", news_sample, "characters", 100_000),
        ("A stream of 2,000 web sentences", web_sample, "stream", 2_000),
    ):
        small = sample.run_benchmark(f"{prefix}-{size}")
        large = sample.run_benchmark(f"{prefix}-{10 * size}")
        durations = [
            f"{small['seconds']:.1f}",
            f"{large['seconds']:.1f}",
            f"{large['seconds'] / small['seconds']:.1f}",
        ]
        rows.append([title, *durations, f"{small['memory']:.0f}", f"{large['memory']:.0f}"])
    return format_table(
        ["Input", "Seconds", "At ten times the size", "Ratio", "Peak MB", "At ten times the size"],
        rows,
    )


def benchmark_startup(sample: TextSample) -> str:
    """Tabulate the startup time, and its ratio to spaCy's."""
    seconds = _compute_medians(lambda: srsly.json_loads(sample.run_module("benchmarks.startup")), 5)
    process_seconds = sample.run_benchmark("process-startup")["seconds"]
    rows = [
        [
            "From `add_pipe` to the first result",
            f"{1000 * seconds['first result']:.0f}",
            f"{seconds['first result'] / seconds['import spacy']:.0%} of `import spacy`",
        ],
        [
            'Added to the first `spacy.blank("en")`',
            f"{1000 * seconds['entry points']:.1f}",
            f"{seconds['entry points'] / seconds['spacy.blank']:.1%} of that call",
        ],
        [
            "Starting and stopping the workers of `n_process=2`",
            f"{1000 * process_seconds:.0f}",
            f"{process_seconds / seconds['import spacy']:.0%} of `import spacy`",
        ],
    ]
    return format_table(["", "Milliseconds", "Ratio"], rows)


def main(
    web: Annotated[Path, typer.Argument(help="A file with one short sentence per line.")],
    news: Annotated[
        Path, typer.Argument(help="A file with one long sentence or paragraph per line.")
    ],
    baseline_words: Annotated[
        int, typer.Option(help="The number of words of each file on which to time AllenNLP.")
    ] = 1_000,
    rounds: Annotated[int, typer.Option(help="The number of timings per median.")] = 3,
    only: Annotated[list[str] | None, typer.Option(help="Run only these sections.")] = None,
    python: Annotated[
        str,
        typer.Option(help="The timed interpreter. spaCy imports PyTorch if it is installed there."),
    ] = sys.executable,
) -> None:
    with TemporaryDirectory() as temporary_directory:
        samples = [
            TextSample(
                path.read_text(encoding="utf-8").splitlines(),
                Path(temporary_directory, f"{name}.txt"),
                python,
            )
            for name, path in (("web", web), ("news", news))
        ]
        if min(sample.word_count for sample in samples) < _MIN_WORD_COUNT:
            raise typer.BadParameter(f"WEB and NEWS each need at least {_MIN_WORD_COUNT:,} words.")
        sections: dict[str, Callable[[], str]] = {
            "allennlp": partial(benchmark_allennlp, samples, baseline_words, rounds),
            "interfaces": partial(benchmark_interfaces, samples, rounds),
            "shares": partial(benchmark_time_fractions, samples),
            "formats": partial(benchmark_formats, samples),
            "growth": partial(benchmark_scaling, samples),
            "start-up": partial(benchmark_startup, samples[0]),
        }
        print(describe_machine())
        print(f"Words: {[sample.word_count for sample in samples]}\n")
        for name in only or sections:
            print(f"{name}\n\n{sections[name]()}", flush=True)


if __name__ == "__main__":
    typer.run(main)
