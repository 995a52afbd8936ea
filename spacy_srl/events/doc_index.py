"""Random access to the text and sentences of a Doc, for the rules that cross sentences."""

import weakref
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span

from spacy_srl.storage.clusters import CharRange
from spacy_srl.storage.sentence_alignment import get_covering_span
from spacy_srl.storage.sentence_view import SentenceView, get_sentence_view, iter_sentence_views

_MAX_UNCACHED_TOKEN_COUNT = 200
_MAX_SHORT_DOC_TOKEN_COUNT = 2000
_MAX_COMPARED_GROUP_COUNT = 200
"""The number of span groups whose identity and size are compared to validate a cached index."""
_START_KEY = itemgetter(0)


class Phrase(NamedTuple):
    """The words [`start`, `end`) of `sentence`."""

    sentence: SentenceView
    start: int
    end: int

    @property
    def text(self) -> str:
        """The text of the words, on one line."""
        return self.sentence.get_text(self.start, self.end)

    @property
    def char_range(self) -> CharRange:
        """The range of the words in the Doc's text."""
        return self.sentence.get_char_range(self.start, self.end)


def _get_own_char_range(sentence: SentenceView) -> CharRange:
    """Return the range of `sentence`, without an inherited list stem or the later list items."""
    end = len(sentence.ends)
    while sentence.includes_later_items(end):
        end -= 1
    return sentence.get_char_range(min(sentence.stem_word_count, end - 1), end)


class DocIndex:
    """Caches what is derived from a Doc. It holds no strong reference to the Doc."""

    def __init__(self, doc: Doc) -> None:
        self._doc_reference = weakref.ref(doc)
        self._views: list[tuple[int, int, SentenceView]] = []
        self._components: dict[object, Any] = {}

    @property
    def doc(self) -> Doc:
        """The indexed Doc, which the caller must keep alive."""
        doc = self._doc_reference()
        assert doc is not None
        return doc

    @cached_property
    def text(self) -> str:
        """The text of the Doc."""
        return self.doc.text

    def get_component[T](self, factory: Callable[[DocIndex], T]) -> T:
        """Return `factory(self)`, which is computed once."""
        if factory not in self._components:
            self._components[factory] = factory(self)
        component: T = self._components[factory]
        return component

    def add_view(self, sentence: SentenceView) -> None:
        """Cache `sentence`, so that `find_phrase` need not build it again."""
        start_char, end_char = _get_own_char_range(sentence)
        views = self._views
        index = bisect_right(views, start_char, key=_START_KEY)
        if not index or views[index - 1][0] != start_char:
            views.insert(index, (start_char, end_char, sentence))

    def _get_cached_view(self, start_char: int, end_char: int) -> SentenceView | None:
        views = self._views
        index = bisect_right(views, start_char, key=_START_KEY)
        return views[index - 1][2] if index and end_char <= views[index - 1][1] else None

    def find_phrase(self, start_char: int, end_char: int) -> Phrase | None:
        """Return the words in a range of the text, or None if it has none (an emoji, say).

        The views of all the items of a list are built together, which takes linear time.
        """
        if (sentence := self._get_cached_view(start_char, end_char)) is None:
            span = get_covering_span(self.doc, start_char, end_char)
            if not len(span):
                return None
            for view in iter_sentence_views(span):
                self.add_view(view)
            sentence = self._get_cached_view(start_char, end_char) or get_sentence_view(span)
        start, end = sentence.get_word_range(start_char, end_char)
        return Phrase(sentence, start, end) if start < end else None


type _IndexCache = WeakKeyDictionary[Doc, tuple[object, DocIndex]]

_long_doc_indices: _IndexCache = WeakKeyDictionary()
"""The index of each long Doc, so that querying each of its spans takes linear time in total."""
_short_doc_indices: _IndexCache = WeakKeyDictionary()
"""The index of the latest short Doc only, so that a corpus in memory does not grow."""


def _get_version(doc: Doc) -> object:
    """Return a value that changes with the tokens, the records and the span groups of `doc`."""
    # Writing a record appends it. Holding the last one prevents the reuse of its ID.
    last_value = next(reversed(doc.user_data.values()), None)
    last_record = last_value if type(last_value) is dict else None
    groups = list(islice(doc.spans.data.values(), _MAX_COMPARED_GROUP_COUNT))
    sizes = [len(doc), len(doc.user_data), len(doc.spans), *map(len, groups)]
    return sizes, groups, id(last_record), last_record


def get_doc_index(doclike: Doc | Span) -> DocIndex:
    """Return an index of the Doc of `doclike`. Only the spans of a Doc share a cached one."""
    doc = doclike.doc
    if isinstance(doclike, Doc) or len(doc) <= _MAX_UNCACHED_TOKEN_COUNT:
        return DocIndex(doc)
    is_short = len(doc) <= _MAX_SHORT_DOC_TOKEN_COUNT
    cache = _short_doc_indices if is_short else _long_doc_indices
    entry, version = cache.get(doc), _get_version(doc)
    if entry is None or entry[0] != version:
        if is_short:
            cache.clear()
        entry = cache[doc] = version, DocIndex(doc)
    return entry[1]
