"""Convert the verified sources to CoNLL files and a lexicon."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_srl.annotations.doc_conversion import convert_sentences_to_doc
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.formats.conll_columns import write_conll
from spacy_srl.learning.data.factuality import FactualitySentence
from training.command import run_command
from training.corpora.craft import read_craft
from training.corpora.ewt import SpacedSentence, read_ewt
from training.corpora.factuality import FACTUALITY_FILES, read_factuality
from training.corpora.frame_files import build_glosses, build_lexicon, read_examples, read_rolesets
from training.corpora.masc import DEV_PREFIXES, read_masc

GLOSSES_FILE = "glosses.json"
HELD_OUT_FILE = "held-out.json"
"""Lists the fingerprint of every sentence in a dev or test split."""


def compute_fingerprint(words: Sequence[str]) -> str:
    """Return a key for `words` that ignores case, punctuation and tokenization."""
    return "".join(filter(str.isalnum, "".join(words))).lower()


def build_spaced_doc(vocab: Vocab, entries: list[SpacedSentence]) -> Doc:
    """Join `entries` into a Doc with the original spacing and a blank line between paragraphs."""
    separators: list[str] = []
    for entry in entries:
        if entry.starts_paragraph and separators:
            separators[-1] = "\n\n"
        separators += [" " if has_space else "" for has_space in entry.spaces]
    return convert_sentences_to_doc(vocab, [entry.sentence for entry in entries], separators)


def _convert_ewt_split(
    sources: Path, corpus: Path, split: str, skip_counts: Counter[str]
) -> list[LabeledSentence]:
    """Read an EWT `split`. Also write a dev or test split to `corpus` with its original spacing."""
    entries = list(
        read_ewt(sources / "propbank-release", sources / "ud-english-ewt", split, skip_counts)
    )
    if split != "train":
        vocab, documents = Vocab(), groupby(entries, lambda entry: entry.sentence.document)
        docs = [build_spaced_doc(vocab, list(document)) for _, document in documents]
        lines = (" ".join(span.text.split()) + "\n" for doc in docs for span in doc.sents)
        (corpus / f"ewt-{split}.txt").write_text("".join(lines), encoding="utf-8")
        DocBin(docs=docs, store_user_data=True).to_disk(corpus / f"ewt-{split}.spacy")
    return [entry.sentence for entry in entries]


def _read_treebanks(
    sources: Path, corpus: Path, skip_counts: Counter[str]
) -> dict[str, list[LabeledSentence]]:
    """Return the splits of EWT, MASC and CRAFT in `sources`, by name."""
    splits = {
        f"ewt-{split}": _convert_ewt_split(sources, corpus, split, skip_counts)
        for split in ("train", "dev", "test")
    }
    splits["masc-train"], splits["masc-dev"] = [], []
    for sentence in read_masc(sources / "propbank-release", sources / "masc-trees", skip_counts):
        is_dev = sentence.document.startswith(DEV_PREFIXES)
        splits["masc-dev" if is_dev else "masc-train"].append(sentence)
    for split in ("train", "dev"):
        splits[f"craft-{split}"] = list(read_craft(sources / "craft-trees", split, skip_counts))
    return splits


def _remove_held_out[Sentence: (LabeledSentence, FactualitySentence)](
    sentences: Sequence[Sentence], held_out: set[str]
) -> list[Sentence]:
    """Return the `sentences` whose fingerprints are not in `held_out`."""
    return [
        sentence for sentence in sentences if compute_fingerprint(sentence.words) not in held_out
    ]


def convert_corpora(sources: Path, corpus: Path) -> None:
    """Write each split of SOURCES to CORPUS, with the lexicon."""
    corpus.mkdir(parents=True, exist_ok=True)
    skip_counts: Counter[str] = Counter()
    splits = _read_treebanks(sources, corpus, skip_counts)
    factuality_splits = {
        name: list(read_factuality(sources / "factuality", name)) for name in FACTUALITY_FILES
    }

    all_splits: dict[str, Sequence[LabeledSentence | FactualitySentence]]
    all_splits = {**splits, **factuality_splits}
    held_out = {
        compute_fingerprint(sentence.words)
        for name, sentences in all_splits.items()
        if name.endswith(("-dev", "-test"))
        for sentence in sentences
    }
    srsly.write_json(corpus / HELD_OUT_FILE, sorted(held_out))
    for name, records in factuality_splits.items():
        if name.endswith("-train"):
            records = _remove_held_out(records, held_out)
        srsly.write_jsonl(corpus / f"{name}.jsonl", (record._asdict() for record in records))
        event_count = sum(len(record.events) for record in records)
        print(f"{name}: {len(records)} sentences, {event_count} judgements")

    rolesets = read_rolesets(sources / "propbank-frames", skip_counts)
    lexicon = build_lexicon(rolesets, splits["ewt-train"] + splits["masc-train"])
    lexicon.save(corpus)
    srsly.write_json(corpus / GLOSSES_FILE, build_glosses(rolesets))
    splits["examples"] = list(read_examples(rolesets, lexicon, skip_counts))
    for name in ("examples", "craft-train"):
        original_count = len(splits[name])
        splits[name] = _remove_held_out(splits[name], held_out)
        reason = f"sentences of {name} that repeat held-out text"
        skip_counts[reason] = original_count - len(splits[name])

    for name, sentences in splits.items():
        write_conll(corpus / f"{name}.conll", sentences)
        word_count = sum(len(sentence.words) for sentence in sentences)
        predicate_count = sum(len(sentence.propositions) for sentence in sentences)
        print(
            f"{name}: {len(sentences)} sentences, {word_count} words, {predicate_count} predicates"
        )
    for reason, count in skip_counts.items():
        print(f"skipped {count} {reason}")


if __name__ == "__main__":
    run_command(convert_corpora)
