"""Train AllenNLP's architecture on spacy-srl's labeled data, and compare the F1 of the two.

The hyperparameters are those of AllenNLP's published `bert_base_srl` config, except that PyTorch's
AdamW applies bias correction. An interrupted run resumes from its checkpoint.
"""

import random
import time
from collections.abc import Sequence
from copy import deepcopy
from itertools import accumulate, batched, chain
from pathlib import Path
from typing import Any

import torch
from torch import nn
from tqdm import tqdm

from benchmarks.allennlp_tagger import IGNORED_TAG_ID, Instance, Tagger
from spacy_srl.core.files import write_atomically
from spacy_srl.core.metrics import MatchCounts, Scorer
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.engine.labeler import Labeler
from spacy_srl.engine.options import Options
from spacy_srl.formats.conll_columns import write_conll
from spacy_srl.learning.devices import select_device
from spacy_srl.learning.evaluation import (
    filter_verb_propositions,
    format_f1,
    label_sentences,
    read_gold_sentences,
    score_batch,
)
from training.command import run_command

_BATCH_SIZE = 32
_PEAK_LEARNING_RATE = 5e-5
_WARMUP_FRACTION = 0.1
_MIN_LEARNING_RATE_RATIO = 1 / 32
_ALL_DATA_EPOCH_FRACTION = 0.2
"""Only this initial fraction of the epochs includes nouns, adjectives and the frame files'
examples, whose span boundaries are imprecise. The rest train on what is evaluated: the verbs of
running text."""
_CHECKPOINT_SECONDS = 300
_Epoch = Sequence[Sequence[Instance]]


def _build_batches(instances: Sequence[Instance], rng: random.Random) -> _Epoch:
    """Batch `instances` by their length with 10% noise, and shuffle the batches."""
    sorted_instances = sorted(
        instances, key=lambda instance: len(instance.subword_ids) * rng.uniform(0.9, 1.1)
    )
    batches = list(batched(sorted_instances, _BATCH_SIZE, strict=False))
    return rng.sample(batches, len(batches))


def _count_matches(
    gold: Sequence[LabeledSentence], predicted: Sequence[LabeledSentence]
) -> MatchCounts:
    scorer = Scorer()
    for gold_sentence, predicted_sentence in zip(gold, predicted, strict=True):
        scorer.add_sentence(gold_sentence.propositions, predicted_sentence.propositions)
    return scorer.arguments


def _train_step(
    tagger: Tagger, optimizer: torch.optim.Optimizer, batch: Sequence[Instance], progress: float
) -> None:
    """Update `tagger` on `batch`, at `progress` (0 to 1) of a slanted triangular schedule."""
    scale = min(progress / _WARMUP_FRACTION, (1 - progress) / (1 - _WARMUP_FRACTION))
    ratio = _MIN_LEARNING_RATE_RATIO + (1 - _MIN_LEARNING_RATE_RATIO) * scale
    for group in optimizer.param_groups:
        group["lr"] = _PEAK_LEARNING_RATE * ratio
    logits, tag_ids = tagger.train()(batch)
    losses = nn.functional.cross_entropy(logits.transpose(1, 2), tag_ids, reduction="none")
    (losses.sum(1) / (tag_ids != IGNORED_TAG_ID).sum(1)).mean().backward()
    nn.utils.clip_grad_norm_(tagger.parameters(), 1.0, foreach=True)
    optimizer.step()
    optimizer.zero_grad()


def train_tagger(
    tagger: Tagger,
    epochs: Sequence[_Epoch],
    dev_sentences: Sequence[LabeledSentence],
    checkpoint_path: Path,
) -> list[float]:
    """Train `tagger` on `epochs`, resuming from `checkpoint_path` if it exists.

    Return the F1 on `dev_sentences` after each epoch. `tagger` ends with the best epoch's weights.
    """
    parameter_groups = [
        {
            "params": [parameter for parameter in tagger.parameters() if parameter.ndim == ndim],
            "weight_decay": weight_decay,
        }
        for ndim, weight_decay in ((2, 0.01), (1, 0.0))
    ]
    optimizer = torch.optim.AdamW(parameter_groups, _PEAK_LEARNING_RATE, eps=1e-8, fused=True)
    # In a checkpoint, "done" is the step count, "dev" the F1 scores, and "best" the best weights.
    state: dict[str, Any] = {"done": 0, "dev": []}
    if checkpoint_path.exists():
        state = torch.load(checkpoint_path, tagger.bert.device)
        tagger.load_state_dict(state.pop("tagger"))
        optimizer.load_state_dict(state.pop("optimizer"))
    batches, epoch_ends = list(chain(*epochs)), set(accumulate(map(len, epochs)))
    steps, last_save_time = range(state["done"], len(batches)), time.monotonic()
    for step in tqdm(steps, initial=steps.start, total=len(batches), mininterval=10):
        torch.manual_seed(step)
        _train_step(tagger, optimizer, batches[step], step / len(batches))
        state["done"] = step + 1
        is_epoch_end = step + 1 in epoch_ends
        if is_epoch_end:
            f1 = _count_matches(dev_sentences, tagger.predict(dev_sentences)).total.f1
            state["dev"].append(f1)
            tqdm.write(f"Epoch {len(state['dev'])}: F1 {100 * f1:.2f} on dev")
            if f1 == max(state["dev"]):
                state["best"] = deepcopy(tagger.state_dict())
        if is_epoch_end or time.monotonic() - last_save_time > _CHECKPOINT_SECONDS:
            state_dicts = {"tagger": tagger.state_dict(), "optimizer": optimizer.state_dict()}
            with write_atomically(checkpoint_path) as temporary_path:
                torch.save(state | state_dicts, temporary_path)
            last_save_time = time.monotonic()
    tagger.load_state_dict(state["best"])
    return list(state["dev"])


def _format_comparison(split: str, gold: Sequence[LabeledSentence], baseline: MatchCounts) -> str:
    """Return a Markdown table row that compares the default model with `baseline` on `gold`."""
    counts = score_batch(gold, label_sentences(Labeler(Options()), gold)).arguments
    f1_gain = counts.total.f1 - baseline.total.f1
    lower_bound, upper_bound = counts.compute_interval(baseline)
    difference = f"{100 * f1_gain:+.2f} ({100 * lower_bound:+.1f} to {100 * upper_bound:+.1f})"
    return f"| {split} | {format_f1(counts)} | {format_f1(baseline)} | {difference} |"


def main(
    corpus: Path, output: Path, encoder: str = "google-bert/bert-base-uncased", epochs: int = 15
) -> None:
    """Train on CORPUS, and write CoNLL predictions for its held-out verbs to OUTPUT."""

    def read_split(split: str) -> list[LabeledSentence]:
        return read_gold_sentences(corpus / f"{split}.conll")

    torch.manual_seed(0)
    train_sentences = read_split("ewt-train") + read_split("masc-train")
    roles = {
        argument.role
        for sentence in train_sentences
        for proposition in sentence.propositions
        for argument in proposition.arguments
    }
    tagger, rng = Tagger(encoder, sorted(roles)).to(select_device()), random.Random(0)
    all_instances = list(tagger.build_instances(train_sentences + read_split("examples")))
    verb_instances = list(tagger.build_instances(filter_verb_propositions(train_sentences)))
    all_data_epochs = _ALL_DATA_EPOCH_FRACTION * epochs
    epoch_batches = [
        _build_batches(all_instances if epoch < all_data_epochs else verb_instances, rng)
        for epoch in range(epochs)
    ]
    held_out_splits = {
        split: filter_verb_propositions(read_split(split))
        for split in ("ewt-dev", "ewt-test", "masc-dev")
    }
    output.mkdir(parents=True, exist_ok=True)
    checkpoint_path = output / f"{Path(encoder).name}-{epochs}-epochs.pt"
    f1_scores = train_tagger(tagger, epoch_batches, held_out_splits["ewt-dev"], checkpoint_path)
    print("F1 on dev by epoch:", *(f"{100 * f1:.2f}" for f1 in f1_scores))
    print("| Verbs given | Ours | AllenNLP's architecture | Our gain |")
    for split, gold in held_out_splits.items():
        predicted = tagger.predict(gold)
        write_conll(output / f"{split}.conll", predicted)
        print(_format_comparison(split, gold, _count_matches(gold, predicted)))


if __name__ == "__main__":
    run_command(main)
