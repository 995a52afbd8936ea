"""Move data from a Doc to the stages, and their results back to the Doc."""

import threading
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from spacy_srl.core.batch import Batch, SentenceCache, Words
from spacy_srl.core.errors import SrlError
from spacy_srl.preprocessing.sentence_segmentation import BoundaryScorer
from spacy_srl.propbank.lexicon import Lexicon
from spacy_srl.storage import candidates
from spacy_srl.storage.candidates import PredicateEntry
from spacy_srl.storage.frames import mark_no_frames, write_proposition
from spacy_srl.storage.propositions import iter_aligned_propositions
from spacy_srl.storage.sentence_alignment import (
    GIVEN_PREDICATES_KEY,
    AlignedSentence,
    covers_all_words,
    mark_given_predicates,
    segment_sentences,
)
from spacy_srl.storage.trees import read_parsed_sentences, write_tree
from spacy_srl.storage.user_data import (
    CANDIDATES_PREFIX,
    FRAME_PREFIX,
    NO_FRAMES_PREFIX,
    SENTENCE_PREFIX,
    clear_records,
)

_MAX_CACHED_TOKENS = 80_000
"""About 240 MB. The results of older Docs are evicted, and recomputed if a stage needs them."""


class DocState(NamedTuple):
    """A Doc that is being processed, with its text and its sentences."""

    doc: Doc
    text: str
    sentences: list[AlignedSentence]


class _StageCache:
    """Passes a model's outputs from one stage's component to the next, outside `Doc.user_data`."""

    def __init__(self) -> None:
        self._caches_by_doc: WeakKeyDictionary[Doc, dict[tuple[str, ...], SentenceCache]]
        self._caches_by_doc = WeakKeyDictionary()
        self._token_count = 0
        self._lock = threading.Lock()

    def attach_caches(self, state: DocState, *, keep_cached: bool) -> None:
        """Set `cache` on the sentences of `state`. `keep_cached` keeps them for later stages."""
        with self._lock:
            caches_by_sentence = self._caches_by_doc.pop(state.doc, {})
            if keep_cached:
                self._reserve_capacity(len(state.doc))
                self._caches_by_doc[state.doc] = caches_by_sentence
        for sentence in state.sentences:
            sentence.cache = caches_by_sentence.setdefault(tuple(sentence.words), {})

    def _reserve_capacity(self, token_count: int) -> None:
        """Count `token_count` more tokens, and evict the oldest Docs if the cache is then full."""
        self._token_count += token_count
        if self._token_count > _MAX_CACHED_TOKENS:
            docs = list(self._caches_by_doc)
            self._token_count = token_count + sum(map(len, docs))
            for doc in docs:
                if self._token_count > _MAX_CACHED_TOKENS * 0.75:
                    del self._caches_by_doc[doc]
                    self._token_count -= len(doc)


_stage_cache = _StageCache()


def _build_missing_stage_error(annotation: str, factory_name: str) -> SrlError:
    """Return the error for a Doc that lacks `annotation`, which `factory_name` assigns."""
    return SrlError(
        f"The Doc has no {annotation}. Add the `{factory_name}` component before this one."
    )


def _read_stage_inputs(doc: Doc, text: str, stage: str) -> list[AlignedSentence]:
    """Return the sentences of `doc`, with the results of the stages before `stage`.

    The results include any edits by the user. Raise `SrlError` if they are missing.
    """
    sentences = read_parsed_sentences(doc, text)
    char_ranges = ((sentence.start_char, sentence.end_char) for sentence in sentences)
    if not covers_all_words(doc, text, char_ranges):
        raise _build_missing_stage_error("trees", "srl_parser")
    if stage != "identify":
        candidates.read_candidate_records(doc, text, sentences)
        if not all(sentence.candidate_record for sentence in sentences):
            raise _build_missing_stage_error("candidates", "srl_identifier")
    if stage == "infer" and not all(
        PredicateEntry.from_stored(entry).roleset
        for sentence in sentences
        for entry in sentence.candidate_record["predicates"]
    ):
        raise _build_missing_stage_error("rolesets or role scores", "srl_classifier")
    return sentences


def read_doc(
    doc: Doc, stages: Sequence[str], lexicon: Lexicon, boundary_scorer: BoundaryScorer
) -> DocState:
    """Read the input of the first of `stages` from `doc`, without modifying `doc`."""
    text = doc.text
    if stages[0] == "parse":
        supplied_sentences = [
            sentence
            for sentence in (read_parsed_sentences(doc, text) if doc.user_data else ())
            if sentence.parse and sentence.parse.is_supplied
        ]
        sentences = segment_sentences(doc, text, supplied_sentences, boundary_scorer)
    else:
        sentences = _read_stage_inputs(doc, text, stages[0])
    state = DocState(doc, text, sentences)
    if "identify" in stages:
        mark_given_predicates(doc, sentences, lexicon)
    if "infer" not in stages:
        _stage_cache.attach_caches(state, keep_cached=stages[-1] != "classify")
    return state


def get_batch_key(sentence: AlignedSentence) -> Hashable:
    """Return a key that is equal for all the sentences that can share a batch with `sentence`."""
    return sentence.parse is None, candidates.get_calibration(sentence.candidate_record)


def build_batch(sentences: Sequence[AlignedSentence]) -> Batch:
    """Collate `sentences`, which have the same batch key."""
    caches = [sentence.cache for sentence in sentences if sentence.cache is not None]
    batch = Batch(
        Words([sentence.words for sentence in sentences], caches),
        [sentence.given_predicates for sentence in sentences],
        [sentence.parse for sentence in sentences if sentence.parse],
    )
    if not sentences[0].candidate_record:
        return batch
    records = [sentence.candidate_record for sentence in sentences]
    return candidates.add_stored_candidates(batch, records)


def assign_results(sentences: Sequence[AlignedSentence], batch: Batch, last_stage: str) -> None:
    """Copy the results of `last_stage` from `batch` to `sentences`."""
    for sentence, parse in zip(sentences, batch.parses, strict=True):
        sentence.parse = parse
    if last_stage == "infer":
        for sentence, propositions in zip(sentences, batch.propositions, strict=True):
            sentence.propositions = propositions
    elif last_stage != "parse":
        records = candidates.build_candidate_records(batch)
        for sentence, record in zip(sentences, records, strict=True):
            sentence.candidate_record = record


def _write_trees(state: DocState) -> None:
    """Replace the trees of `state.doc` that the user did not supply, and delete its candidates."""
    doc, text, sentences = state
    supplied_offsets = {
        sentence.start_char
        for sentence in sentences
        if sentence.parse and sentence.parse.is_supplied
    }
    clear_records(doc, CANDIDATES_PREFIX)
    clear_records(doc, SENTENCE_PREFIX, except_offsets=supplied_offsets)
    for sentence in sentences:
        if sentence.start_char not in supplied_offsets:
            write_tree(doc, text, sentence)


def _write_frames(state: DocState, lexicon: Lexicon, predicate_kinds: Collection[str]) -> None:
    """Store the propositions of `state`. `predicate_kinds` is the `predicates` option."""
    doc, text, sentences = state
    nouns_requested = (
        "noun" in predicate_kinds
        or "verb" not in predicate_kinds
        or GIVEN_PREDICATES_KEY in doc.spans
    )
    has_frames = False
    for offsets, proposition in iter_aligned_propositions(sentences):
        roleset, arguments = proposition.roleset, proposition.arguments
        # An unrequested noun is stored only if it has a light verb, because events need it.
        is_hidden = proposition.kind == "noun" and not nouns_requested
        if is_hidden and all(argument.role != "ARGM-LVB" for argument in arguments):
            continue
        role_names = [lexicon.get_role_name(roleset, argument.role) for argument in arguments]
        has_agent = lexicon.has_agent(roleset)
        write_proposition(doc, text, offsets, proposition, role_names, has_agent, is_hidden)
        has_frames = True
    if not has_frames:
        mark_no_frames(doc)


def write_doc(
    state: DocState, stages: Sequence[str], lexicon: Lexicon, predicate_kinds: Collection[str]
) -> None:
    """Store the results of `stages` in `state.doc`, replacing any earlier results."""
    if "infer" in stages:
        clear_records(state.doc, FRAME_PREFIX, NO_FRAMES_PREFIX)
    if "parse" in stages:
        _write_trees(state)
    if stages[-1] in ("identify", "classify"):
        for sentence in state.sentences:
            candidates.write_candidate_record(state.doc, state.text, sentence)
    if "infer" in stages:
        _write_frames(state, lexicon, predicate_kinds)
