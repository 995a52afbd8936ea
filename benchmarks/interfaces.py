"""Time one interface of the library once, in a fresh process, on text that no cache contains.

The duration in seconds and the peak memory in MB are printed as JSON.
"""

import gc
import resource
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial, update_wrapper
from itertools import batched, cycle, islice
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc

import spacy_srl
import spacy_srl.stages.solver  # This import is a one-time cost, so it is excluded from timings.
from spacy_srl.engine.labeler import Labeler
from spacy_srl.engine.options import Options
from spacy_srl.engine.threads import ThreadPool
from spacy_srl.formats.allennlp import to_allennlp
from spacy_srl.ml.neural.model import NeuralModel
from spacy_srl.ml.neural.onnx_session import OnnxSession
from spacy_srl.storage.sentence_alignment import get_sentence_spans, segment_sentences

Workload = Callable[[], object]
"""The timed part of a benchmark. A `prepare_*` function does the setup and returns one."""
_WARMUP_TEXTS = ["The old mill, which wasn\u2019t sold, was pulled down last year."] * 3
"""The curly apostrophe triggers the construction of a tokenizer, which is a one-time cost."""
_LINES_PER_ARTICLE = 25
FORMATS: dict[str, Callable[[Doc], object]] = {
    "doc._.srl": lambda doc: doc._.srl,
    "to_allennlp": to_allennlp,
    **{
        name: getattr(spacy_srl, name)
        for name in dir(spacy_srl)
        if name.startswith(("to_", "render"))
    },
}


def _consume_frames(docs: Iterable[Doc]) -> None:
    deque((doc._.srl for doc in docs), 0)


def join_articles(texts: Iterable[str]) -> list[str]:
    """Join consecutive `texts` into documents of the length of a news article."""
    return [" ".join(lines) for lines in batched(texts, _LINES_PER_ARTICLE, strict=False)]


def _build_pipeline(*factories: str, **config: Any) -> Language:
    """Build and warm up a pipeline of `factories`, which default to `srl`, with `config`."""
    nlp = spacy.blank("en")
    for factory in factories or ["srl"]:
        nlp.add_pipe(factory, config=config)
    _consume_frames(nlp.pipe(_WARMUP_TEXTS))
    return nlp


def prepare_pipe(
    texts: Iterable[str], *factories: str, n_process: int = 1, **config: Any
) -> Workload:
    """Prepare to stream `texts` through `nlp.pipe`."""
    nlp = _build_pipeline(*factories, **config)
    return lambda: _consume_frames(nlp.pipe(texts, n_process=n_process))


def prepare_triples(texts: Sequence[str]) -> Workload:
    """Prepare to stream `texts` through `nlp.pipe`, and convert each Doc with `to_triples`."""
    nlp = _build_pipeline()
    spacy_srl.to_triples(nlp(_WARMUP_TEXTS[0]))
    return lambda: deque(map(spacy_srl.to_triples, nlp.pipe(texts)), 0)


def prepare_coreference(texts: Sequence[str]) -> Workload:
    """Prepare to stream `texts`, joined into articles, through `srl_coref` alone."""
    nlp, articles = spacy.blank("en"), join_articles(texts)
    nlp.add_pipe("srl_coref")
    nlp(" ".join(_WARMUP_TEXTS))
    return lambda: deque(nlp.pipe(articles), 0)


def prepare_text_calls(texts: Sequence[str]) -> Workload:
    """Prepare to call `nlp` once for each of `texts`."""
    nlp = _build_pipeline()
    return lambda: _consume_frames(map(nlp, texts))


def prepare_sentence_calls(texts: Sequence[str]) -> Workload:
    """Prepare to call `nlp` once for each sentence of `texts`."""
    docs = spacy.blank("en").pipe(texts)
    return prepare_text_calls([span.text for doc in docs for span in get_sentence_spans(doc)])


def prepare_encoder(texts: Sequence[str]) -> Workload:
    """Prepare to compute only the word vectors of `texts`, batched and threaded as in `srl`."""
    model = Labeler(Options()).system.model
    assert isinstance(model, NeuralModel)
    docs = spacy.blank("en").pipe(texts)
    sentences = [sentence.words for doc in docs for sentence in segment_sentences(doc, doc.text)]
    sizes = list(map(model.get_input_size, sentences))

    def run_encoder() -> None:
        with ThreadPool(None) as pool:
            groups = pool.group_by_size(sentences, sizes)
            deque(pool.map(lambda group: len(model.encoder.compute_vectors(group)), groups), 0)

    return run_encoder


def prepare_long_doc(texts: Sequence[str], character_count: int) -> Workload:
    """Prepare to label one Doc of `character_count` characters, made by repeating `texts`."""
    text = "\n\n".join(texts)
    repeated_text = "\n\n".join([text] * (1 + character_count // len(text)))
    return prepare_text_calls([repeated_text[:character_count]])


def prepare_long_stream(texts: Sequence[str], text_count: int) -> Workload:
    """Prepare to stream `text_count` texts, made by repeating `texts`."""
    return prepare_pipe(islice(cycle(texts), text_count))


INTERFACES: dict[str, Callable[[Sequence[str]], Workload]] = {
    "encoder": prepare_encoder,
    "pipe": prepare_pipe,
    "sentences": prepare_sentence_calls,
    "stages": lambda texts: prepare_pipe(
        texts, "srl_parser", "srl_identifier", "srl_classifier", "srl_inference"
    ),
    "processes": partial(prepare_pipe, n_process=2),
    "process-startup": lambda texts: prepare_pipe(texts[:1], n_process=2),
    "triples": prepare_triples,
    "coreference": prepare_coreference,
    "both": lambda texts: prepare_pipe(join_articles(texts), "srl", "srl_coref"),
    "long": lambda texts: prepare_text_calls(["\n\n".join(texts)]),
    **{model: partial(prepare_pipe, model=model) for model in ("linear", "shallow", "joint")},
    **{
        f"characters-{count}": partial(prepare_long_doc, character_count=count)
        for count in (100_000, 1_000_000)
    },
    **{
        f"stream-{count}": partial(prepare_long_stream, text_count=count)
        for count in (2_000, 20_000)
    },
}


def measure_seconds(workload: Workload) -> float:
    """Return the wall-clock duration of `workload`."""
    start_time = time.perf_counter()
    workload()
    return time.perf_counter() - start_time


def measure_time_fractions(texts: Sequence[str]) -> dict[str, float]:
    """Profile single-threaded `nlp.pipe` on `texts`.

    Return the fraction of the time in each ONNX graph, the garbage collector, the tokenizer and
    the remaining Python code.
    """
    nlp = _build_pipeline(threads=1)
    durations: dict[str, float] = defaultdict(float)

    def run_timed_session(name: str, session: OnnxSession, **inputs: Any) -> object:
        durations[name] -= time.perf_counter()
        outputs = session(**inputs)
        durations[name] += time.perf_counter()
        return outputs

    def record_gc_time(phase: str, _: object) -> None:
        durations["garbage collection"] += time.perf_counter() * (1 if phase == "stop" else -1)

    component: Any = nlp.get_pipe("srl")
    sessions = component.labeler.system.model.sessions
    # `update_wrapper` copies the session's attributes, of which the encoder reads `output_names`.
    sessions |= {
        name: update_wrapper(partial(run_timed_session, name, session), session)
        for name, session in sessions.items()
    }
    gc.callbacks.append(record_gc_time)
    total_seconds = measure_seconds(lambda: _consume_frames(nlp.pipe(texts)))
    gc.callbacks.remove(record_gc_time)
    tokenized_docs = spacy.blank("en").pipe(texts)
    durations["spaCy's tokenizer"] = measure_seconds(partial(deque, tokenized_docs, 0))
    durations["our Python"] = total_seconds - sum(durations.values())
    return {name: seconds / total_seconds for name, seconds in durations.items()}


def _get_peak_megabytes() -> float:
    # `ru_maxrss` starts at the parent process's peak. On Linux, `VmHWM` is this process's peak.
    status_path = Path("/proc/self/status")
    if status_path.exists():
        return int(status_path.read_text().split("VmHWM:")[1].split()[0]) / 1000
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main(name: str, path: str) -> None:
    """Run `name`, which is `formats`, `shares` or a key of `INTERFACES`, on the lines of `path`."""
    texts = Path(path).read_text(encoding="utf-8").splitlines()
    if name == "formats":
        docs = list(_build_pipeline().pipe(texts))
        result = {
            format_name: measure_seconds(partial(deque, map(convert, docs), 0))
            for format_name, convert in FORMATS.items()
        }
    elif name == "shares":
        result = measure_time_fractions(texts)
    else:
        seconds = measure_seconds(INTERFACES[name](texts))
        result = {"seconds": seconds, "memory": _get_peak_megabytes()}
    print(srsly.json_dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
