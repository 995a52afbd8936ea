"""Score whether each line break ends a sentence, from the layout and the surrounding words.

A score approximates log-odds: it is positive for a sentence boundary and negative for a wrapped
line. In every function, `words` are the words of the whole text and `lines` are one paragraph.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from spacy_srl.preprocessing.abbreviations import NAME_SUFFIXES, SENTENCE_STARTERS, TITLES
from spacy_srl.preprocessing.line_layout import (
    CONTEXT_LINE_COUNT,
    FINAL_TERMINATOR,
    Line,
    compute_slack,
    compute_width_with_next_word,
    estimate_wrap_width,
    has_sentence_final_punctuation,
)
from spacy_srl.preprocessing.word_alignment import Word
from spacy_srl.syntax import function_words
from spacy_srl.syntax.function_words import build_word_set

_SPEAKER_PREFIX = re.compile(
    r"[\[(]?\d\d?[:/.]\d\d[^a-z]{0,16}[\])-] |<[\w-]+> |(?:[\w-]+ )?[\w-]+: "
)
"""The start of a line of chat: *[10:32]*, *<ann>* or *Ann Lee:*."""
_PROSE_PUNCTUATION = re.compile(rf"[a-z)]{{2}}[.!?] [A-Z]|[:;]$|{FINAL_TERMINATOR.pattern}")
_NEVER_FINAL_WORDS = function_words.CONJUNCTIONS | build_word_set(
    "a an the of its their our your my whose every than whether because although if unless into "
    "during between among whom per via versus including ( [ $ - /"
)
_RARELY_FINAL_WORDS = (
    function_words.PREPOSITIONS - build_word_set("up out off over down inside outside around")
    | function_words.AUXILIARIES
    | build_word_set("to which who i he she we they his any such very not also , ; --")
)
_NEVER_INITIAL_WORDS = build_word_set(", ; : . ) ] % 's of than") | NAME_SUFFIXES
_RARELY_INITIAL_WORDS = build_word_set(
    "and or to in by with from for at as on into that which who was were has had been be is are"
)
_CAPITALIZED_STARTERS = SENTENCE_STARTERS | {
    word.capitalize()
    for word in function_words.DETERMINERS | function_words.PREPOSITIONS | function_words.PRONOUNS
}
_LOWERCASE_IN_TITLES = (
    function_words.PREPOSITIONS | function_words.CONJUNCTIONS | build_word_set("a an the to is n't")
)
_MIN_WRAP_WIDTH = 30
"""Few texts are wrapped at a smaller width."""
_MAX_HEADLINE_LINE_COUNT = 3


def _get_alphabetic_words(words: Sequence[Word], line: Line) -> list[str]:
    """Return the words of `line` that start with a letter."""
    return [word.text for word in words[line.start : line.end] if word.text[0].isalpha()]


def _is_uppercase(texts: Sequence[str]) -> bool:
    """Return whether `texts` has several words, of which at least 85% are uppercase."""
    return len(texts) > 1 and sum(map(str.isupper, texts)) >= 0.85 * len(texts)


def _is_title_case(texts: Sequence[str]) -> bool:
    """Return whether `texts` has several words in title case: *Mayor Opens the Bridge*."""
    return len(texts) > 1 and all(
        not word.islower() or word in _LOWERCASE_IN_TITLES for word in texts
    )


def _score_last_word(last_word: str) -> float:
    """Score a break after `last_word`. A sentence does not end with *of*, as in *The Bank of*."""
    lowercase = last_word.lower()
    is_title = lowercase[-1] == "." and lowercase[:-1] in TITLES
    if lowercase in _NEVER_FINAL_WORDS or is_title:
        return -3 if last_word == "A" else -6
    if lowercase in _RARELY_FINAL_WORDS and last_word != "May":
        return -3
    return -1 if lowercase == ":" else 0


def _score_first_word(first_word: str, line_words: Sequence[str], is_prose: bool) -> float:
    """Score a break before `first_word`, whose line has the alphabetic words `line_words`.

    *The work took a year* probably starts a sentence. A lowercase word probably does not,
    especially if `is_prose`, which means that the paragraph is capitalized and punctuated.
    """
    lowercase = first_word.lower()
    if lowercase in _NEVER_INITIAL_WORDS or lowercase.rstrip(".") in NAME_SUFFIXES:
        return -6
    if first_word.islower() or _is_uppercase(line_words):
        is_lowercase_in_prose = is_prose and first_word.islower()
        return -4 * is_lowercase_in_prose - 0.5 - 1.5 * (lowercase in _RARELY_INITIAL_WORDS)
    is_title_case = _is_title_case(line_words)
    if is_title_case and lowercase in function_words.CONJUNCTIONS:
        return -1.5
    if first_word in _CAPITALIZED_STARTERS and first_word != "I" and not is_title_case:
        may_start_name = len(line_words) > 1 and line_words[1].istitle()
        return 2.5 if may_start_name else 4
    return 0.5 if first_word[0].isupper() else -2


def _score_slack(lines: Sequence[Line], line_index: int) -> float:
    """Score the break after the line `line_index` by how much of the line is unused.

    The score rises gradually, because in a proportional font a full line may have 10% fewer
    characters than its neighbor.
    """
    slack = compute_slack(lines, line_index)
    if slack > 0:
        return min(3, 0.5 + 10 * slack)
    return 0 if estimate_wrap_width(lines, line_index) < _MIN_WRAP_WIDTH else -1.5


def _score_adjacent_words(
    words: Sequence[Word], line: Line, next_line: Line, is_prose: bool
) -> float:
    """Score the break between `line` and `next_line` by the word on each side of it."""
    start, end = next_line.start, next_line.end
    is_inside_word = start == end or words[start - 1].end == words[start].start
    ends_in_hyphen = line.text.endswith(("-", "\xad")) and line.text[-2:-1].isalnum()
    if is_inside_word or ends_in_hyphen:
        return -10
    leading_words = words[start : min(start + 2, end)]
    starts_with_quote = leading_words[0].text in "\"'"
    first_word = leading_words[-1 if starts_with_quote else 0].text
    score = _score_last_word(words[line.end - 1].text)
    score += _score_first_word(first_word, _get_alphabetic_words(words, next_line), is_prose)
    return score + 3 * has_sentence_final_punctuation(words, line)


def _score_headline(words: Sequence[Word], lines: Sequence[Line], line_index: int) -> float:
    """Score whether the lines up to `line_index` form a headline.

    A headline differs from the next line in case or indent: *MAYOR OPENS BRIDGE* above *The work
    took a year*.
    """
    headline_words = [
        word for line in lines[: line_index + 1] for word in _get_alphabetic_words(words, line)
    ]
    body_words = _get_alphabetic_words(words, lines[line_index + 1])
    if not body_words or body_words[0].islower():
        return 0
    if _is_uppercase(headline_words) and not _is_uppercase(body_words):
        return 6
    is_body_indented = (
        lines[line_index].indent < lines[line_index + 1].indent and lines[0].text[0].isalpha()
    )
    leaves_title_case = _is_title_case(headline_words) and not _is_title_case(body_words)
    return 3 * is_body_indented + 1.5 * leaves_title_case


def _adjust_first_break_context(
    words: Sequence[Word], lines: Sequence[Line], context_score: float
) -> float:
    """Return the score that replaces `context_score` at the first break of a paragraph.

    A wrapped body says little about whether the first line is a headline, so a negative
    `context_score` is replaced with evidence from the first line itself.
    """
    if context_score > 0 or (len(lines) == 2 and lines[0].is_short):
        return context_score
    line_words = _get_alphabetic_words(words, lines[0])
    body_indices = range(1, min(len(lines) - 1, 4))
    exceeds_wrap_width = bool(body_indices) and all(
        compute_width_with_next_word(lines, index) <= lines[0].width for index in body_indices
    )
    starts_like_sentence = "".join(line_words[:1]) in _CAPITALIZED_STARTERS
    return 1.5 * exceeds_wrap_width - 1.75 * starts_like_sentence - 0.75 * ("the" in line_words)


def _compute_local_scores(words: Sequence[Word], lines: Sequence[Line]) -> list[float]:
    """Score each break in `lines` without regard to the scores of the other breaks."""
    is_punctuated = [bool(_PROSE_PUNCTUATION.search(line.text)) for line in lines]
    starts_lowercase = "".join(_get_alphabetic_words(words, lines[0])[:1]).islower()
    is_filled = any(is_punctuated) and 3 * sum(line.is_short for line in lines) < len(lines)
    scores = []
    for index, (line, next_line) in enumerate(pairwise(lines)):
        is_prose = not starts_lowercase and (is_filled or any(is_punctuated[index + 1 : index + 4]))
        lacks_punctuation = not any(is_punctuated[index : index + CONTEXT_LINE_COUNT])
        word_score = _score_adjacent_words(words, line, next_line, is_prose)
        scores.append(word_score + _score_slack(lines, index) + lacks_punctuation)
    return scores


def score_line_breaks(words: Sequence[Word], lines: Sequence[Line]) -> list[float]:
    """Return a score for each of the `len(lines) - 1` line breaks in a paragraph.

    Each score is the break's local score plus a weighted mean of those of the nearby breaks.
    """
    local_scores = _compute_local_scores(words, lines)
    clipped_scores = [max(-2, min(score, 2)) for score in local_scores]
    has_speaker = [bool(_SPEAKER_PREFIX.match(line.text)) for line in lines]
    scores = []
    for index, score in enumerate(local_scores):
        window = slice(max(index - CONTEXT_LINE_COUNT, 0), index + CONTEXT_LINE_COUNT + 1)
        window_scores = clipped_scores[window]
        context_score = 1.75 * (sum(window_scores) - clipped_scores[index]) / len(window_scores)
        if index == 0:
            context_score = _adjust_first_break_context(words, lines, context_score)
        if index < _MAX_HEADLINE_LINE_COUNT:
            score += _score_headline(words, lines, index)
        starts_chat_turn = (
            has_speaker[index + 1] and 3 * sum(has_speaker[window]) > len(has_speaker[window]) + 1
        )
        if starts_chat_turn:
            score += 8
        scores.append(score + context_score)
    return scores
