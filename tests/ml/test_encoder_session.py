import subprocess
import sys

import numpy as np
import pytest

from spacy_srl.core.spare_thread import has_spare_thread
from spacy_srl.engine.loading import open_model, read_model_files
from spacy_srl.ml.neural.encoder_session import ThreadCountSelector
from tests.helpers import EXAMPLE, TEXTS, build_pipeline, dump_frames


def simulate_calls(selector, costs, call_count):
    """Return the thread count of each of `call_count` calls, given the `costs` by thread count."""
    thread_counts = []
    for _ in range(call_count):
        thread_counts.append(selector.select_thread_count())
        selector.record_cost(thread_counts[-1], costs[thread_counts[-1]])
    return thread_counts


@pytest.fixture
def used_thread_counts(monkeypatch):
    """Make every selector choose two threads, and collect the thread count of each timed run."""
    thread_counts = []
    monkeypatch.setattr(ThreadCountSelector, "select_thread_count", lambda _: 2)
    monkeypatch.setattr(
        ThreadCountSelector, "record_cost", lambda _, count, cost: thread_counts.append(count)
    )
    return thread_counts


def test_selector_starts_with_one_thread():
    assert simulate_calls(ThreadCountSelector(), {1: 1.0, 2: 0.6}, 10) == [1] * 10


def test_selector_follows_changes_of_load():
    selector, idle_costs, busy_costs = ThreadCountSelector(), {1: 1.0, 2: 0.6}, {1: 1.5, 2: 4.0}
    assert simulate_calls(selector, idle_costs, 1000).count(2) > 950
    assert simulate_calls(selector, busy_costs, 1000).count(2) < 30
    assert simulate_calls(selector, idle_costs, 1000)[300:].count(2) > 670


def test_selector_ignores_one_slow_call():
    selector = ThreadCountSelector()
    simulate_calls(selector, {1: 1.0, 2: 0.6}, 100)
    selector.record_cost(2, 50.0)
    assert selector.select_thread_count() == 2


def test_two_threads_give_identical_vectors(used_thread_counts):
    encoder = open_model(read_model_files("neural")).encoder
    sentences = [(EXAMPLE.split() * 12)[:length] for length in (1, 2, 7, 16, 33, 90)]
    expected = encoder.compute_vectors(sentences)
    with has_spare_thread.set(True):
        actual = encoder.compute_vectors(sentences)
    assert used_thread_counts == [2] * len(sentences)
    assert np.array_equal(np.concatenate(actual), np.concatenate(expected))


def test_call_uses_second_thread_only_if_option_allows(used_thread_counts):
    single_nlp, parallel_nlp = build_pipeline(threads=1), build_pipeline(threads=2)
    expected = [dump_frames(single_nlp(text)) for text in TEXTS]
    assert used_thread_counts == []
    assert [dump_frames(parallel_nlp(text)) for text in TEXTS] == expected
    assert set(used_thread_counts) == {2}


FORK_PROGRAM = """
import os, spacy
from spacy_srl.ml.neural.encoder_session import ThreadCountSelector

ThreadCountSelector.select_thread_count = lambda _: 2
nlp = spacy.blank("en")
nlp.add_pipe("srl", config={"threads": 2})
nlp("She sold it.")
if child_id := os.fork():
    assert os.waitpid(child_id, 0)[1] == 0
print(nlp("He left.")._.srl[0].predicate)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="forking is unsafe or unavailable")
def test_fork_after_two_thread_run_neither_warns_nor_hangs():
    command = [sys.executable, "-W", "default::DeprecationWarning:__main__", "-c", FORK_PROGRAM]
    result = subprocess.run(command, capture_output=True, text=True, timeout=240, check=True)
    assert (result.stdout, result.stderr) == ("left\nleft\n", "")
