"""Measure a summary's memory and time on synthetic events: `python -m benchmarks.summary_scale N`.

No model runs. The names follow a long-tailed distribution, so most triples occur once.
"""

import random
import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_srl.summary.aggregation import aggregate_records
from spacy_srl.summary.aliases import Aliases
from spacy_srl.summary.extraction import ExtractedRecord, RecordExtractor
from spacy_srl.summary.participants import Participant, ParticipantKind
from spacy_srl.summary.result import Summary

_SENTENCES_PER_RECORD = 25
_CATEGORIES = ("fact", "fact", "fact", "speech", "denied", "planned", "unconfirmed", "fact")
_EVENTS_PER_SENTENCE = 2
_random = random.Random(0)


def _sample_rank(limit: int) -> int:
    """Return an integer up to `limit`, whose probability is inversely proportional to it."""
    return int(limit ** _random.random())


def _build_participant(name: str, kind: ParticipantKind) -> Participant:
    key = name.lower() if " " in name else name
    return Participant(
        key=key, name=name, text=name, kind=kind, has_determiner=False, is_alias=False
    )


def _build_event(name_count: int) -> dict[str, object]:
    rank, category = _sample_rank(name_count), _random.choice(_CATEGORIES)
    surname = f"Surname{rank % 50_000}"
    is_speech = category == "speech"
    object_name = f"common noun{_sample_rank(name_count)}{'s' * (rank % 2)}"
    return {
        "category": category,
        "subject": _build_participant(
            surname if _random.random() < 0.3 else f"Given{rank} {surname}", "name"
        ),
        "lemma": f"verb{_sample_rank(4000)}",
        "object": None if is_speech else _build_participant(object_name, "thing"),
        "content": _random.randbytes(40).hex() if is_speech else None,
        "score": round(_random.random(), 3),
        "highlights": [0, 0, 20, 1, 21, 28, 2, 29, 50],
    }


def _iter_records(event_count: int) -> Iterator[ExtractedRecord]:
    for index in range(event_count // _SENTENCES_PER_RECORD // _EVENTS_PER_SENTENCE):
        sentences = [
            {
                "text": _random.randbytes(50).hex(" "),
                "location": f"news.jsonl:{index}",
                "events": [_build_event(event_count) for _ in range(_EVENTS_PER_SENTENCE)],
            }
            for _ in range(_SENTENCES_PER_RECORD)
        ]
        yield ExtractedRecord(None, 2000 + index % 20, {"year"}, sentences, [])


def _print_usage(step: str) -> None:
    """Print the cumulative CPU time and the peak memory, which Linux reports in KiB."""
    peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(f"{step}: {time.process_time():.0f} CPU s, peak {peak_bytes / 1e9:.2f} GB", flush=True)


def main(event_count: int) -> None:
    """Summarize `event_count` events, and write a page and a table."""
    extractor = RecordExtractor("year", Aliases({}))
    records = _iter_records(event_count)
    summary = Summary(
        aggregate_records(records, extractor, joins_paragraphs=True, show_progress=True)
    )
    _print_usage("aggregation")
    with TemporaryDirectory() as directory:
        for path in (Path(directory, "summary.html"), Path(directory, "summary.parquet")):
            summary.write(path)
            _print_usage(f"{path.name}, {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]))
