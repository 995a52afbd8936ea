"""The coreference metrics, and the network from training to its exported graphs."""

import json

import numpy as np
import pytest

from tests.helpers import import_or_skip
from tests.training import tiny_corpus

torch = import_or_skip("torch")
transformers = import_or_skip("transformers")
import_or_skip("onnx")

from spacy_srl.coreference.antecedents import compute_pair_logits  # noqa: E402
from spacy_srl.coreference.features import MAX_MENTION_WIDTH  # noqa: E402
from spacy_srl.coreference.model import CoreferenceModel  # noqa: E402
from training.coreference import evaluate, export, metrics, train, trainer  # noqa: E402
from training.coreference.documents import Document  # noqa: E402
from training.coreference.network import CoreferenceNetwork  # noqa: E402

pytestmark = pytest.mark.slow


def build_clusters(*letters):
    return [[(ord(letter), ord(letter) + 1) for letter in cluster] for cluster in letters]


def compute_f1(recall, precision):
    return pytest.approx(200 * recall * precision / (recall + precision))


def test_conll_scores_match_the_reference_scorer_s_worked_example():
    """Pradhan et al. (2014), section 4: `e` is missed, and `h` and `i` are spurious."""
    gold, predicted = build_clusters("abc", "defg"), build_clusters("ab", "cd", "fghi")
    scores = metrics.compute_conll_scores([(gold, predicted)])
    assert scores["MUC"] == compute_f1(2 / 5, 2 / 5)
    assert scores["B-cubed"] == compute_f1(35 / 84, 4 / 8)
    assert scores["CEAF-e"] == compute_f1(1.3 / 2, 1.3 / 3)
    assert scores["CoNLL"] == pytest.approx(45.8, abs=0.05)


def test_conll_scores_ignore_singletons_and_sum_counts_over_documents():
    exact = build_clusters("abcd"), build_clusters("abcd", "e")
    assert metrics.compute_conll_scores([exact])["CoNLL"] == pytest.approx(100)
    scores = metrics.compute_conll_scores([exact, (build_clusters("ab"), [])])
    assert scores["MUC"] == compute_f1(3 / 4, 1)


def test_gap_f1_counts_each_pronoun_name_pair():
    record = {"pronoun": [9, 10], "names": [[1, 2, True], [4, 5, False]]}
    both, correct = [[(0, 2), (4, 5), (9, 10)]], [[(1, 2), (9, 10)]]
    assert metrics.compute_gap_f1([(record, correct)]) == 100
    assert metrics.compute_gap_f1([(record, both), (record, [])]) == compute_f1(1 / 2, 1 / 2)


@pytest.fixture(scope="module")
def run_directory(tmp_path_factory):
    """A teacher and its pruned student, trained on a tiny corpus."""
    directory = tmp_path_factory.mktemp("coreference")
    tiny_corpus.write_encoder(directory / "encoder")
    encoder_config = transformers.AutoConfig.from_pretrained(directory / "encoder")
    torch.manual_seed(0)
    transformers.AutoModel.from_config(encoder_config).save_pretrained(directory / "encoder")
    records = [
        {
            "sentences": [[name, "sold", "the", noun, "."], [name, "fixed", "the", noun, "."]],
            "clusters": [[[0, 1], [5, 6]], [[2, 4], [7, 9]]],
        }
        for name in tiny_corpus.NAMES
        for noun in tiny_corpus.NOUNS
    ]
    gap = [{**record, "pronoun": [5, 6], "names": [[0, 1, True]]} for record in records]
    for name in ("ontogum-train", "litbank", "unlabeled", "gap-train"):
        lines = map(json.dumps, gap if "gap" in name else records)
        (directory / f"{name}.jsonl").write_text("\n".join(lines))
    network = {"encoder": str(directory / "encoder"), "hidden_width": 32, "pair_width": 16}
    network |= {"window_subwords": 64, "dropout": 0.0, "encoder_dropout": 0.0}
    config = {"network": network, "steps": 120, "batch_words": 100}
    config |= {"encoder_learning_rate": 0.003, "head_learning_rate": 0.01}
    (directory / "teacher.yml").write_text(json.dumps(config))
    config |= {"kept_heads": 0.5, "pruning_steps": 26, "steps": 80}
    (directory / "student.yml").write_text(json.dumps(config))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPACY_SRL_CACHE", str(directory / "cache"))
        train.train_model(directory / "teacher.yml", directory, directory / "teacher")
        teacher = directory / "teacher"
        train.train_model(directory / "student.yml", directory, directory / "student", teacher)
        yield directory


def test_interrupted_run_resumes_to_the_same_weights(run_directory, monkeypatch):
    compute_loss, calls = trainer.compute_loss, []

    def interrupt_once(network, batch):
        calls.append(batch)
        if len(calls) == 15:
            raise InterruptedError
        return compute_loss(network, batch)

    monkeypatch.setattr(trainer, "compute_loss", interrupt_once)
    monkeypatch.setattr(trainer, "CHECKPOINT_INTERVAL_SECONDS", 0)
    arguments = [run_directory / name for name in ("student.yml", ".", "resumed")]
    with pytest.raises(InterruptedError):
        train.train_model(*arguments, run_directory / "teacher")
    train.train_model(*arguments, run_directory / "teacher")
    assert len(calls) == 81
    resumed, expected = (
        torch.load(run_directory / name / "weights.pt") for name in ("resumed", "student")
    )
    torch.testing.assert_close(resumed, expected)


def test_distilled_int8_model_learns_the_corpus(run_directory):
    export.export_model(run_directory / "student", run_directory, run_directory / "model")
    output = run_directory / "metrics.json"
    evaluate.evaluate_model(run_directory / "model", run_directory, output, ["ontogum-train"])
    assert json.loads(output.read_text())["ontogum-train"]["CoNLL"] > 95


def test_exported_graphs_match_the_network(run_directory):
    network = CoreferenceNetwork.from_directory(run_directory / "student")
    sentences = [[name, "painted", "the", "boat", "today", "."] for name in tiny_corpus.NAMES] * 5
    model = CoreferenceModel(export.export_network(network, []))
    assert len(model.split_windows(sentences)) > 1
    mentions = evaluate.detect_mentions(model, sentences)
    indices = np.arange(len(mentions.logits))
    logits = compute_pair_logits(mentions, indices, indices)

    first_words, last_words = mentions.keys[:2]
    spans = torch.tensor(first_words * MAX_MENTION_WIDTH + last_words - first_words)[None]
    # A longer document before it makes the batch padded.
    documents = [Document.from_record({"sentences": text}) for text in (sentences * 2, sentences)]
    batch, spans = network.collate_documents(documents), spans.repeat(2, 1)
    with torch.no_grad():
        vectors, span_logits = network.score_spans(batch)
        expected = network.score_pairs(batch, vectors, span_logits, spans, spans >= 0)[1]
    assert len(indices) > 10
    assert mentions.logits == pytest.approx(span_logits[1, spans[1]].numpy(), abs=2e-3)
    is_earlier = np.tri(len(indices), k=-1, dtype=bool)
    assert logits[is_earlier] == pytest.approx(expected.numpy()[is_earlier], abs=5e-3)
