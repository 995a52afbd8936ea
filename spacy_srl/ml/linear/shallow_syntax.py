"""The features and decoding of the shallow model's tagger, chunker and clause identifier.

The keys of the feature tables are stored names: they are hashed into trained models' weights.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from spacy_srl.core.trees import Constituent
from spacy_srl.ml.linear.context import PADDING
from spacy_srl.ml.linear.hashed_classifier import (
    FeatureKeys,
    Features,
    FeatureSet,
    HashedClassifier,
)
from spacy_srl.propbank.lexicon import Lexicon
from spacy_srl.syntax.morphology import guess_inflection

_SHAPE_SUBSTITUTIONS = [
    (re.compile(pattern), symbol)
    for pattern, symbol in (("[A-Z]+", "X"), ("[a-z]+", "x"), (r"\d+", "9"))
]
_CLAUSE_CUES = frozenset({"VP", "SUB", ",", "CC", ":", ".", "``", "''", "-LRB-", "-RRB-", "WH"})
_NONFINITE_TAGS = ("TO", "VBG", "VBN", "VB")
_COLUMN_ATTRIBUTES = {
    "words": "words",
    "aliases": "lexical_classes",
    "tags": "tags",
    "chunks": "chunk_tags",
}
"""The attribute of `TaggedSentence` for each stored column name."""


@dataclass(slots=True)
class TaggedSentence:
    """A sentence with its annotations so far. Each list but `clause_cues` ends with `PADDING`."""

    cased_words: list[str]
    words: list[str]
    lexical_classes: list[str]
    """For each word, the parts of speech in which it has a roleset, and its inflection."""
    tags: list[str] = field(default_factory=list)
    chunk_tags: list[str] = field(default_factory=list)
    """BIO tags."""
    clause_cues: list[str] = field(default_factory=list)
    """For each word, a symbol for its function in clause structure, or an empty string."""

    @classmethod
    def from_words(cls, words: Sequence[str], lexicon: Lexicon) -> TaggedSentence:
        """Create an untagged sentence of `words`."""
        lowercase = [word.lower() for word in words]
        classes = [f"{lexicon.get_pos_bits(word)}{guess_inflection(word)}" for word in lowercase]
        return cls([*words, *PADDING], lowercase + PADDING, classes + PADDING)

    def __len__(self) -> int:
        return len(self.words) - len(PADDING)

    def set_tags(self, tags: Sequence[str]) -> None:
        """Set the part-of-speech `tags`."""
        self.tags = [*tags, *PADDING]

    def set_chunks(self, chunk_tags: Sequence[str]) -> None:
        """Set the BIO `chunk_tags`, and derive `clause_cues`. Call `set_tags` first."""
        self.chunk_tags = [*chunk_tags, *PADDING]
        self.clause_cues = []
        for tag, chunk_tag in zip(self.tags, chunk_tags, strict=False):
            cue = "WH" if tag[0] == "W" else tag if chunk_tag == "O" else chunk_tag
            cue = cue.removeprefix("B-")
            if cue == "VP":
                self.clause_cues.append(tag if tag in _NONFINITE_TAGS else "V")
            else:
                self.clause_cues.append(cue if cue in _CLAUSE_CUES else "")


class TokenContext(NamedTuple):
    """The word at `word_index`, or the candidate clause from there to `last_index` inclusive."""

    sentence: TaggedSentence
    word_index: int
    last_index: int = 0


def _build_window_features(
    columns: Iterable[str], offsets: Sequence[int], *, from_last: bool = False
) -> Features[TokenContext]:
    """Build a feature for each of `columns` at each of `offsets`, with names such as "tags-1".

    With `from_last`, the offsets are relative to `last_index`, and the names start with "last_".
    """

    def build_feature(attribute: str, offset: int) -> Callable[[TokenContext], str]:
        def get_value(context: TokenContext) -> str:
            values: list[str] = getattr(context.sentence, attribute)
            return values[(context.last_index if from_last else context.word_index) + offset]

        return get_value

    prefix = "last_" if from_last else ""
    return {
        f"{prefix}{column}{offset:+}": build_feature(_COLUMN_ATTRIBUTES[column], offset)
        for column in columns
        for offset in offsets
    }


def _build_affix_feature(length: int) -> Callable[[TokenContext], str]:
    """Build the feature for a prefix of `length` characters, or a suffix if it is negative."""
    affix_slice = slice(length) if length > 0 else slice(length, None)

    def get_affix(context: TokenContext) -> str:
        return context.sentence.words[context.word_index][affix_slice]

    return get_affix


def get_word_shape(context: TokenContext) -> str:
    """Return a shape such as "Xx9", followed by "^" for the first word of the sentence."""
    shape = context.sentence.cased_words[context.word_index]
    for pattern, symbol in _SHAPE_SUBSTITUTIONS:
        shape = pattern.sub(symbol, shape)
    return shape[:5] + "^" * (context.word_index == 0)


def get_next_suffix(context: TokenContext) -> str:
    return context.sentence.words[context.word_index + 1][-3:]


def get_previous_suffix(context: TokenContext) -> str:
    return context.sentence.words[context.word_index - 1][-3:]


def _get_cues(sentence: TaggedSentence, start: int, end: int) -> list[str]:
    return [cue for cue in sentence.clause_cues[start:end] if cue]


def get_cues_before(context: TokenContext) -> str:
    return " ".join(_get_cues(context.sentence, 0, context.word_index)[-2:])


def get_cues_after_word(context: TokenContext) -> str:
    return " ".join(_get_cues(context.sentence, context.word_index + 1, len(context.sentence))[:2])


def get_cues_inside_clause(context: TokenContext) -> str:
    cues = _get_cues(context.sentence, context.word_index, context.last_index + 1)
    return " ".join(cues if len(cues) < 6 else [*cues[:3], "…", *cues[-2:]])


def get_cue_counts(context: TokenContext) -> str:
    """Return a clause's counts of finite verbs and subordinators, and whether it coordinates."""
    cues = _get_cues(context.sentence, context.word_index, context.last_index + 1)
    subordinator_count = min(cues.count("SUB") + cues.count("WH"), 2)
    return f"{min(cues.count('V'), 3)} {subordinator_count} {'CC' in cues}"


def get_cues_after_clause(context: TokenContext) -> str:
    return " ".join(_get_cues(context.sentence, context.last_index + 1, len(context.sentence))[:2])


TAGGER_FEATURES: FeatureSet[TokenContext] = FeatureSet(
    {
        **_build_window_features(["words"], range(-2, 3)),
        **_build_window_features(["aliases"], range(-1, 2)),
        **{f"affix{length:+}": _build_affix_feature(length) for length in (-1, -2, -3, -4, 1, 3)},
        "shape": get_word_shape,
        "next_ending": get_next_suffix,
        "previous_ending": get_previous_suffix,
    },
    (
        "words-1 words+0",
        "words+0 words+1",
        "aliases+0 affix-2",
        "aliases+0 shape",
        "words-1 aliases+0",
        "words+1 aliases+0",
        "words+0 aliases+1",
        "aliases+0 aliases+1",
        "words+1 aliases+0 aliases-1",
        "words+0 shape",
        "words-1 affix-2",
        "words-2 words-1",
    ),
)
_TAG_CONJUNCTIONS = (
    "tags-1 tags+0",
    "tags+0 tags+1",
    "tags-2 tags-1 tags+0",
    "tags-1 tags+0 tags+1",
    "tags+0 tags+1 tags+2",
    "words+0 tags+1",
    "words+0 tags-1",
    "words-1 tags+0",
    "words+1 tags+0",
)
CHUNKER_FEATURES: FeatureSet[TokenContext] = FeatureSet(
    {
        **_build_window_features(["words"], range(-1, 2)),
        **_build_window_features(["tags"], range(-2, 3)),
    },
    (*_TAG_CONJUNCTIONS, "words-1 words+0", "words+0 words+1"),
)
CLAUSE_BOUNDARY_FEATURES: FeatureSet[TokenContext] = FeatureSet(
    {
        **_build_window_features(["words"], range(-1, 2)),
        **_build_window_features(["tags", "chunks"], range(-2, 3)),
        "marks_before": get_cues_before,
        "marks_after": get_cues_after_word,
    },
    (
        *_TAG_CONJUNCTIONS,
        "chunks-1 chunks+0 chunks+1",
        "chunks+0 chunks+1 chunks+2",
        "chunks+0 marks_after",
        "words+0 marks_after",
        "marks_before marks_after chunks+0",
        "words-1 marks_after chunks+0",
        "marks_before words+1",
        "marks_before tags+1 tags+2",
        "marks_before chunks+1 marks_after",
    ),
)
CLAUSE_FEATURES: FeatureSet[TokenContext] = FeatureSet(
    {
        **_build_window_features(["words", "tags", "chunks"], (-1, 0)),
        **_build_window_features(["words", "tags", "chunks"], (0, 1, 2), from_last=True),
        "marks_inside": get_cues_inside_clause,
        "verbs_inside": get_cue_counts,
        "marks_before": get_cues_before,
        "marks_following": get_cues_after_clause,
    },
    (
        "marks_inside last_tags+1",
        "marks_inside tags-1",
        "marks_inside marks_following",
        "marks_inside tags-1 last_tags+0",
        "verbs_inside tags+0 last_tags+1",
        "tags-1 last_tags+0 last_tags+1",
        "verbs_inside marks_before marks_following",
        "words+0 last_tags+1 marks_following",
        "words-1 last_tags+1 last_chunks+2",
        "marks_before last_tags+1 marks_following",
        "chunks+0 tags-1 last_chunks+1",
        "marks_inside chunks+0 last_chunks+1",
    ),
)
PREVIOUS_LABEL_FEATURES: FeatureSet[str] = FeatureSet({"label": str})


def build_token_contexts(sentences: Sequence[TaggedSentence]) -> list[TokenContext]:
    """Build the context of each word in `sentences`."""
    return [
        TokenContext(sentence, index) for sentence in sentences for index in range(len(sentence))
    ]


def compute_previous_label_keys(labels: Sequence[str]) -> FeatureKeys:
    """Return the transition key for each of the previous `labels`: shape [label_count, 1]."""
    return PREVIOUS_LABEL_FEATURES.compute_keys(labels)


def predict_label_sequences(
    sentences: Sequence[TaggedSentence],
    features: FeatureSet[TokenContext],
    classifier: HashedClassifier,
    labels: Sequence[str],
) -> list[list[str]]:
    """Tag `sentences` greedily from left to right, with the previous label as an extra feature."""
    logits = iter(classifier.compute_logits(features.compute_keys(build_token_contexts(sentences))))
    # Shape [label_count + 1, label_count]. The last row is for the start of a sentence.
    transition_rows = classifier.find_rows(compute_previous_label_keys([*labels, ""]))[:, 0]
    transitions = classifier.weights[transition_rows]
    sequences = []
    for sentence in sentences:
        label_id, sequence = -1, []
        for word_logits in islice(logits, len(sentence)):
            label_id = int((word_logits + transitions[label_id]).argmax())
            sequence.append(labels[label_id])
        sequences.append(sequence)
    return sequences


def decode_bio_chunks(chunk_tags: Sequence[str]) -> list[Constituent]:
    """Convert BIO `chunk_tags` to chunks. An I tag that continues no chunk starts one."""
    chunks: list[Constituent] = []
    for index, chunk_tag in enumerate(chunk_tags):
        label = chunk_tag[2:]
        if chunk_tag[0] == "I" and chunks and chunks[-1][1:] == (index, label):
            chunks[-1] = (chunks[-1][0], index + 1, label)
        elif chunk_tag != "O":
            chunks.append((index, index + 1, label))
    return chunks
