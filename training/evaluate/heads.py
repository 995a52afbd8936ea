"""Evaluate argument heads and event subjects against the English Web Treebank's dependencies."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc, Span

from spacy_srl.annotations.frames import Argument
from training.command import run_command

_NOMINAL_TAGS = ("NOUN", "PROPN", "PRON", "NUM", "SYM")
_CLAUSAL_RELATIONS = ("cop", "nsubj", "csubj")


class GoldWord(NamedTuple):
    """One row of a CoNLL-U sentence. `head_index` is zero-based, and -1 for the root."""

    text: str
    tag: str
    head_index: int
    relation: str


def _iter_sentences(release: Path, treebank: Path, split: str) -> Iterator[list[GoldWord]]:
    """Yield the sentences of `treebank` that the PropBank `release` assigns to `split`."""
    listing_path = release / "docs" / "evaluation" / f"ewt.{split}.txt"
    for entry in listing_path.read_text(encoding="utf-8").split():
        genre, _, name = entry.removesuffix(".conllu").split("/")
        path = treebank / "not-to-release" / "sources" / genre / f"{name}.conllu"
        for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
            rows = [line.split("\t") for line in block.split("\n")]
            yield [
                GoldWord(row[1], row[3], int(row[6]) - 1, row[7])
                for row in rows
                if row[0].isdigit()
            ]


def _find_gold_head(gold: list[GoldWord], span: Span) -> int | None:
    """Return the index of the single nominal root of `span`, or None if it is no noun phrase."""
    indices = range(span.start, span.end)
    roots = [i for i in indices if gold[i].head_index not in indices and gold[i].tag != "PUNCT"]
    if len(roots) != 1 or gold[roots[0]].tag not in _NOMINAL_TAGS:
        return None
    is_clause = any(
        gold[i].head_index == roots[0] and gold[i].relation.startswith(_CLAUSAL_RELATIONS)
        for i in indices
    )
    return None if is_clause else roots[0]


def _score_heads(gold: list[GoldWord], doc: Doc) -> Iterator[tuple[str, bool]]:
    """Yield metric names and outcomes for the head of each noun phrase argument in `doc`."""
    for frame in doc._.srl:
        for argument in frame.arguments:
            if (gold_index := _find_gold_head(gold, argument.span)) is not None:
                predicted_index = argument.head.i
                word = gold[predicted_index]
                is_in_same_name = word.relation.startswith("flat") and word.head_index == gold_index
                yield "head", predicted_index == gold_index or is_in_same_name
                yield "head, if only a name's first word counts", predicted_index == gold_index


def _is_correct_subject(subject: Argument | None, gold: list[GoldWord], gold_index: int) -> bool:
    """Return whether `subject` contains the gold subject at `gold_index`.

    If that is a relative pronoun, its antecedent is also correct.
    """
    if subject is None:
        return False
    indices, word = range(subject.span.start, subject.span.end), gold[gold_index]
    verb = gold[word.head_index]
    is_relative_pronoun = verb.relation.endswith("relcl") and word.tag == "PRON"
    return gold_index in indices or (
        is_relative_pronoun and verb.head_index in indices and gold_index > verb.head_index
    )


def _score_subjects(gold: list[GoldWord], doc: Doc) -> Iterator[tuple[str, bool]]:
    """Yield metric names and outcomes for each nominal subject of a verb in `gold`."""
    for word_index, word in enumerate(gold):
        verb_index = word.head_index
        if word.relation == "nsubj" and gold[verb_index].tag == "VERB":
            events = doc[verb_index : verb_index + 1]._.srl_events
            has_event = bool(events)
            if not has_event:
                # Universal Dependencies attaches the subject of "has to pay" to "has".
                following_events = doc[verb_index : verb_index + 4]._.srl_events
                events = [event for event in following_events[:1] if event.modal]
            is_correct = any(
                _is_correct_subject(event.subject, gold, word_index) for event in events
            )
            if has_event:
                yield "subject, of verbs that have an event", is_correct
            yield "subject", is_correct


def evaluate_heads(
    release: Path, treebank: Path, split: str = "dev", model: str = "neural"
) -> None:
    """RELEASE and TREEBANK are clones of propbank-release and UD_English-EWT."""
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"model": model})
    sentences = list(_iter_sentences(release, treebank, split))
    docs = (
        Doc(nlp.vocab, [word.text for word in gold], sent_starts=[i == 0 for i in range(len(gold))])
        for gold in sentences
    )
    correct_counts, total_counts = Counter[str](), Counter[str]()
    for gold, doc in zip(sentences, nlp.pipe(docs), strict=True):
        for metric_name, is_correct in (*_score_heads(gold, doc), *_score_subjects(gold, doc)):
            correct_counts[metric_name] += is_correct
            total_counts[metric_name] += 1
    for metric_name, count in sorted(total_counts.items()):
        print(f"{metric_name}: {100 * correct_counts[metric_name] / count:.1f}% of {count}")


if __name__ == "__main__":
    run_command(evaluate_heads)
