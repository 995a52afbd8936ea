"""Merge the windows of a long sentence: their propositions before storing, their trees on reading.

A window's words are an abridgment of the earlier windows, followed by its new words.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from spacy_srl.core.propositions import LabeledSpan, Proposition
from spacy_srl.core.trees import Constituent, get_preorder_key
from spacy_srl.storage.lists import ListPart, get_char_length, get_list_part
from spacy_srl.storage.sentence_alignment import AlignedSentence
from spacy_srl.storage.user_data import Record

_MAX_TRAILING_WORDS = 2
"""A constituent is unfinished if at most this many words (*, and*) follow it in its window."""


class _Window(NamedTuple):
    """The position of a window in the merged sentence."""

    indices: list[int]
    """The index in the merged sentence of each of the window's words."""
    new_start: int
    """The index in the merged sentence of the first word that no earlier window has."""

    def map_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the merged range of the window's words [`start`, `end`), with omitted words."""
        return self.indices[start], self.indices[end - 1] + 1


def _align_windows(starts_by_window: Sequence[Sequence[int]]) -> list[_Window]:
    """Locate each window by the character offsets of its words, given in `starts_by_window`."""
    index_by_start: dict[int, int] = {}
    windows = []
    for starts in starts_by_window:
        new_start = len(index_by_start)
        indices = [index_by_start.setdefault(start, len(index_by_start)) for start in starts]
        windows.append(_Window(indices, new_start))
    return windows


def _merge_columns[Item](
    windows: Sequence[_Window], columns: Iterable[Sequence[Item]]
) -> list[Item]:
    """Concatenate the items of each window's new words. `columns` has one item for each word."""
    return [
        item
        for window, column in zip(windows, columns, strict=True)
        for index, item in zip(window.indices, column, strict=True)
        if index >= window.new_start
    ]


def _group_windows[Item](
    items: Iterable[Item], continues: Callable[[Item, Item], bool]
) -> Iterator[list[Item]]:
    """Group `items` into runs in which `continues(previous, item)` holds for each later item."""
    group: list[Item] = []
    for item in items:
        if group and not continues(group[-1], item):
            yield group
            group = []
        group.append(item)
    if group:
        yield group


def _extend_proposition(
    proposition: Proposition, repetition: Proposition, window: _Window, verb_indices: Sequence[int]
) -> None:
    """Extend the arguments of `proposition` into the new words of a later `window`.

    `repetition` is the same predicate in that window, and `verb_indices` has the verbs so far, all
    in merged indices. Omitted words bring distant phrases next to a predicate, so an argument must
    be really adjacent, or contain a verb, or continue an earlier one with no verb in between.
    """
    predicate_index, new_start = proposition.predicate_index, window.new_start
    new_position = window.indices.index(new_start)
    is_adjacent = (
        new_position - window.indices.index(predicate_index) == new_start - predicate_index
    )
    for argument in repetition.arguments:
        if argument.end <= new_start:
            continue
        has_verb = any(max(argument.start, new_start) <= i < argument.end for i in verb_indices)
        earlier = [other for other in proposition.arguments if other.start < argument.start]
        overlapping = [other for other in proposition.arguments if other.end > argument.start]
        is_unfinished = bool(overlapping) and not any(
            overlapping[-1].end <= index < new_start for index in verb_indices
        )
        if overlapping and overlapping[0] in earlier:
            argument = overlapping[0]._replace(end=argument.end)
            earlier.pop()
        roles = [other.role for other in earlier]
        is_valid = argument.role.startswith("ARGM") or (
            argument.role[2:] in roles if argument.role[1] == "-" else argument.role not in roles
        )
        if is_valid and (is_adjacent or is_unfinished or has_verb):
            proposition.arguments = [*earlier, argument]


def _merge_propositions(
    windows: Sequence[_Window], sentences: Sequence[AlignedSentence]
) -> list[Proposition]:
    """Return the propositions of `sentences`, which are `windows`, in merged indices."""
    merged: dict[int, Proposition] = {}
    verb_indices: list[int] = []
    for window, sentence in zip(windows, sentences, strict=True):
        propositions = [
            replace(
                proposition,
                predicate_index=window.indices[proposition.predicate_index],
                particles=[window.indices[index] for index in proposition.particles],
                arguments=[
                    LabeledSpan(*window.map_span(start, end), role, score)
                    for start, end, role, score in proposition.arguments
                ],
            )
            for proposition in sentence.propositions
        ]
        verb_indices += [
            proposition.predicate_index
            for proposition in propositions
            if proposition.kind == "verb" and proposition.predicate_index >= window.new_start
        ]
        for proposition in propositions:
            if (index := proposition.predicate_index) >= window.new_start:
                merged[index] = proposition
            elif index in merged:
                _extend_proposition(merged[index], proposition, window, verb_indices)
    return list(merged.values())


def merge_window_sentences(sentences: Iterable[AlignedSentence]) -> Iterator[AlignedSentence]:
    """Yield `sentences`, with each run of windows as one sentence that has their propositions."""
    for group in _group_windows(sentences, lambda _, sentence: sentence.is_continuation):
        if len(group) == 1:
            yield group[0]
            continue
        windows = _align_windows([sentence.starts for sentence in group])
        start_char, list_part = group[0].list_context or (0, None)
        assert list_part
        yield AlignedSentence(
            _merge_columns(windows, (sentence.words for sentence in group)),
            _merge_columns(windows, (sentence.starts for sentence in group)),
            _merge_columns(windows, (sentence.ends for sentence in group)),
            propositions=_merge_propositions(windows, group),
            list_context=(
                start_char,
                list_part._replace(char_length=group[-1].end_char - start_char),
            ),
        )


def _merge_constituents(
    windows: Sequence[_Window], constituents_by_window: Iterable[Sequence[Constituent]]
) -> list[Constituent]:
    """Return a non-crossing selection of the constituents of `windows`, in merged indices.

    A constituent that the next window continues is replaced by its continuation. Of two that
    cross, the one from the later window is kept, because it was parsed with more of the sentence.
    """
    candidates: list[Constituent] = []
    for window, constituents in zip(windows, constituents_by_window, strict=True):
        spans = [(*window.map_span(start, end), label) for start, end, label in constituents]
        spans = [span for span in spans if span[1] > window.new_start]
        continued = {(start, label) for start, _, label in spans}
        candidates = spans + [
            (start, end, label)
            for start, end, label in candidates
            if end < window.new_start - _MAX_TRAILING_WORDS or (start, label) not in continued
        ]
    boundary_count = windows[-1].indices[-1] + 2
    max_ends, min_starts = [0] * boundary_count, [boundary_count] * boundary_count
    labels: dict[tuple[int, int], str] = {}
    for start, end, label in candidates:
        inside = slice(start + 1, end)
        if (
            max(max_ends[inside], default=0) <= end
            and min(min_starts[inside], default=start) >= start
        ):
            labels.setdefault((start, end), label)
            max_ends[start], min_starts[end] = (
                max(max_ends[start], end),
                min(min_starts[end], start),
            )
    return sorted(((*span, label) for span, label in labels.items()), key=get_preorder_key)


def _is_next_window(previous: tuple[int, Record], current: tuple[int, Record]) -> bool:
    """Return whether the sentence record `current` continues `previous`. Each has its offset."""
    list_part, previous_part = get_list_part(current[1]), get_list_part(previous[1])
    return bool(
        list_part
        and list_part.is_continuation
        and previous_part
        and previous[0] + previous_part.list_start == current[0] + list_part.list_start
    )


def merge_window_records(records: Iterable[tuple[int, Record]]) -> Iterator[tuple[int, Record]]:
    """Yield the sentence `records` and their offsets, with each run of windows as one record.

    A merged record is not stored, so its checksum and clauses are not updated.
    """
    for group in _group_windows(records, _is_next_window):
        char_offset, first_record = group[0]
        if len(group) == 1:
            yield char_offset, first_record
            continue
        starts, ends = (
            [[offset - char_offset + value for value in record[key]] for offset, record in group]
            for key in ("starts", "ends")
        )
        windows = _align_windows(starts)
        char_length = group[-1][0] + get_char_length(group[-1][1]) - char_offset
        merged_fields = {
            "starts": _merge_columns(windows, starts),
            "ends": _merge_columns(windows, ends),
            "tags": _merge_columns(windows, (record["tags"] for _, record in group)),
            "constituents": _merge_constituents(
                windows, (record["constituents"] for _, record in group)
            ),
            "list": ListPart(*first_record["list"])._replace(char_length=char_length),
        }
        yield char_offset, {**first_record, **merged_fields}
