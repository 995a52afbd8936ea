import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest
import srsly

from spacy_srl import SrlError, to_json
from spacy_srl.engine.threads import get_default_thread_count
from tests.helpers import EXAMPLE, TEXTS, build_pipeline, dump_frames

pytestmark = pytest.mark.slow

# Windows cannot fork, and forking is unsafe on macOS.
START_METHODS = ["fork", "forkserver", "spawn"] if sys.platform == "linux" else ["spawn"]


@pytest.fixture(scope="module")
def unbatched_frames(nlp):
    return [dump_frames(nlp(text)) for text in TEXTS]


@pytest.mark.parametrize("batch_size", [1, 7, 1000])
def test_pipe_any_batch_size_gives_same_frames(nlp, unbatched_frames, batch_size):
    docs = nlp.pipe(TEXTS, batch_size=batch_size)
    assert [dump_frames(doc) for doc in docs] == unbatched_frames


def test_pipe_prefetched_batches_keep_order(nlp, unbatched_frames):
    docs = nlp.pipe(TEXTS * 24, batch_size=260)
    assert [dump_frames(doc) for doc in docs] == unbatched_frames * 24


def test_pipe_long_sentences_in_several_chart_batches_give_same_frames(nlp):
    texts = [" and ".join([EXAMPLE[:-1]] * clauses) + "." for clauses in (11, 10, 9, 8, 7, 1)]
    expected = [dump_frames(nlp(text)) for text in texts]
    assert [dump_frames(doc) for doc in nlp.pipe(texts)] == expected


def test_call_from_several_threads_gives_same_frames(unbatched_frames):
    nlp = build_pipeline()
    with ThreadPoolExecutor(4) as pool:
        assert [dump_frames(doc) for doc in pool.map(nlp, TEXTS * 2)] == unbatched_frames * 2


@pytest.mark.parametrize("start_method", START_METHODS)
def test_pipe_in_processes_after_parent_has_labeled_gives_same_frames(tmp_path, nlp, start_method):
    (tmp_path / "program.py").write_text(f"""
import multiprocessing, spacy, srsly, spacy_srl
if __name__ == "__main__":
    multiprocessing.set_start_method({start_method!r})
    nlp = spacy.blank("en")
    nlp.add_pipe("srl")
    list(nlp.pipe({TEXTS!a}))
    docs = nlp.pipe({TEXTS!a}, n_process=2, batch_size=5)
    print(srsly.json_dumps([spacy_srl.to_json(doc) for doc in docs]))
""")
    output = subprocess.check_output(
        [sys.executable, "program.py"], cwd=tmp_path, text=True, timeout=240
    )
    assert output.strip() == srsly.json_dumps([to_json(nlp(text)) for text in TEXTS])


@pytest.mark.parametrize(("omp_threads", "expected"), [("", 2), ("1", 1), ("16", 2)])
def test_default_thread_count_in_worker_is_limited(monkeypatch, omp_threads, expected):
    monkeypatch.setattr(multiprocessing, "parent_process", object)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 16)
    monkeypatch.setenv("OMP_NUM_THREADS", omp_threads)
    assert get_default_thread_count() == expected


def test_pipe_infinite_stream_yields_lazily(nlp):
    docs = nlp.pipe((f"She sold {number} boats." for number in count(2)), batch_size=10)
    expected = [f"{number} boats" for number in range(2, 27)]
    assert [doc._.srl[0]["ARG1"].text for doc in islice(docs, 25)] == expected


def test_pipe_failing_input_iterator_yields_earlier_docs(nlp):
    def iter_texts():
        yield EXAMPLE
        raise OSError("disk")

    docs = nlp.pipe(iter_texts())
    assert next(docs)._.srl
    with pytest.raises(OSError, match="disk"):
        next(docs)


def test_error_handler_receives_only_failing_doc():
    nlp = build_pipeline()
    docs = [nlp.make_doc(text) for text in (EXAMPLE, "Fine 🎉", EXAMPLE)]
    docs[1].spans["srl_predicates"] = [docs[1][1:]]
    with pytest.raises(SrlError, match="no word that the model reads"):
        list(nlp.pipe(docs))
    failures = []
    nlp.set_error_handler(lambda name, _, failed_docs, error: failures.append((name, failed_docs)))
    assert [len(doc._.srl) for doc in nlp.pipe(docs)] == [1, 1]
    assert failures == [("srl", [docs[1]])]


def test_call_on_labeled_doc_replaces_frames(nlp):
    doc = nlp("The council's approval surprised us.")
    assert len(nlp(doc)._.srl) == 2
    assert [frame.kind for frame in build_pipeline(predicates=["verb"])(doc)._.srl] == ["verb"]
