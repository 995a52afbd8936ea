"""Frames and their arguments, expressed in the tokens of a Doc."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from spacy.tokens import Span, Token

from spacy_srl.events.doc_index import Phrase, get_doc_index
from spacy_srl.events.entities import get_entity_resolver
from spacy_srl.events.extraction import extract_events
from spacy_srl.storage.sentence_alignment import get_covering_span, get_token_sentence
from spacy_srl.syntax import noun_phrases
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan


def _find_head_spans(syntax: ParsedSentence, start: int, end: int) -> list[WordSpan]:
    """Return the semantic head of the words [`start`, `end`), as a list of one span."""
    head_index = noun_phrases.find_semantic_head(syntax, start, end)
    return [(head_index, head_index + 1)]


def _find_core_spans(syntax: ParsedSentence, start: int, end: int) -> list[WordSpan]:
    """Return the core noun phrase of the words [`start`, `end`), as a list of one span."""
    return [noun_phrases.find_core_span(syntax, start, end)]


@dataclass(frozen=True, slots=True, repr=False)
class Argument:
    """A span that fills a role of a predicate.

    Attributes:
        role: The PropBank label, such as "ARG0", "ARGM-TMP" or "R-ARG1".
        span: The tokens of the argument.
        score: The probability that both the span and the role are correct.
        name: The descriptive name of the role, such as "agent" or "time". If it is empty, it is
            taken from the lexicon when the frame is written to a Doc.
    """

    role: str
    span: Span
    score: float = 1.0
    name: str = ""

    @property
    def text(self) -> str:
        """The text of `span`."""
        return self.span.text

    def _locate_words(self) -> Phrase | None:
        """Return the words of `span`, or None if it has none (an emoji, say)."""
        span = self.span
        return get_doc_index(span).find_phrase(span.start_char, span.end_char)

    def _find_subspans(
        self, find_word_spans: Callable[[ParsedSentence, int, int], Sequence[WordSpan]]
    ) -> list[Span]:
        """Apply `find_word_spans` to the argument's words, and convert its results to tokens."""
        if (phrase := self._locate_words()) is None:
            return [self.span]
        sentence, start, end = phrase
        return [
            get_covering_span(self.span.doc, *sentence.get_char_range(*word_span))
            for word_span in find_word_spans(sentence.syntax, start, end)
        ]

    @property
    def head(self) -> Token:
        """The semantic head word: *executive* in *by the new executive of the airline*."""
        return self._find_subspans(_find_head_spans)[0][0]

    @property
    def core(self) -> Span:
        """The smallest noun phrase that contains `head`, without any preposition."""
        return self._find_subspans(_find_core_spans)[0]

    @property
    def conjuncts(self) -> list[Span]:
        """The noun phrases that *and* or *or* coordinates, or else one span for the argument."""
        return self._find_subspans(noun_phrases.find_conjuncts)

    @property
    def referent(self) -> Span | None:
        """The most informative mention of what the argument refers to, or None if it is unknown.

        It is known for a mention in a coreference cluster, a relative pronoun, a quoted *I*, and
        the pronoun in *Ann said she left*.
        """
        if (phrase := self._locate_words()) is None:
            return None
        sentence, start, end = phrase
        resolver = get_entity_resolver(self.span)
        referent = resolver.find_referent(sentence, extract_events(sentence), start, end)
        return get_covering_span(self.span.doc, *referent.char_range) if referent else None

    @property
    def entity(self) -> str | None:
        """The string to count by: the name of the `referent`, or else the argument's own name.

        A name has no title, article, possessive marker or legal suffix. Without a name, this is
        the text of the `core`. It is None for a pronoun that is not resolved.
        """
        if (phrase := self._locate_words()) is None:
            return self.text
        sentence, start, end = phrase
        resolver = get_entity_resolver(self.span)
        return resolver.get_entity(sentence, extract_events(sentence), start, end)

    def __repr__(self) -> str:
        return f"[{self.role}: {' '.join(self.span.text.split())}]"


@dataclass(frozen=True, slots=True, repr=False)
class Frame:
    """A predicate with its roleset and its arguments.

    Attributes:
        predicate: The token that evokes the frame.
        roleset: The PropBank sense, such as "sell.01".
        arguments: The arguments. In a frame that is read from a Doc, they are in text order.
        kind: "verb", "noun", "adjective" or "auxiliary".
        score: The probability that the token is a predicate.
        particles: The other tokens of the predicate, such as *off* in *called it off*.
        happened: The probability that the text presents the event as having happened or as
            happening. None if the model does not predict it.
        has_agent: Whether the roleset has an ARG0 in the lexicon of the model that produced the
            frame. None if that is unknown.
    """

    predicate: Token
    roleset: str
    arguments: Sequence[Argument] = field(default_factory=list)
    kind: str = "verb"
    score: float = 1.0
    particles: Sequence[Token] = field(default_factory=list)
    happened: float | None = None
    has_agent: bool | None = field(default=None, compare=False)

    def get(self, role: str) -> Argument | None:
        """Find an argument by its role.

        Args:
            role: A label, such as "ARG0", or a name, such as "agent". A name never matches an
                `R-` or `C-` argument.

        Returns:
            The first matching argument, or None.
        """
        for argument in self.arguments:
            if role == argument.role or (role == argument.name and argument.role[1] != "-"):
                return argument
        return None

    def __getitem__(self, role: str) -> Argument:
        """Return the argument that `get(role)` finds. Raise `KeyError` if there is none."""
        argument = self.get(role)
        if argument is None:
            raise KeyError(f"{self} has no {role}")
        return argument

    def __contains__(self, role: str) -> bool:
        """Return whether `get(role)` finds an argument."""
        return self.get(role) is not None

    # Otherwise Python would iterate by calling `__getitem__` with integers.
    __iter__ = None

    def __hash__(self) -> int:
        return hash((self.predicate, self.roleset))

    @property
    def negation(self) -> Argument | None:
        """The first ARGM-NEG argument, or None."""
        return self.get("ARGM-NEG")

    @property
    def modal(self) -> Argument | None:
        """The first ARGM-MOD argument, or None."""
        return self.get("ARGM-MOD")

    @property
    def sentence(self) -> Span:
        """The sentence that contains the predicate, even if the Doc has no sentence boundaries."""
        return get_token_sentence(self.predicate)

    def __repr__(self) -> str:
        parts = [(argument.span.start, repr(argument)) for argument in self.arguments]
        parts += [(token.i, f"[V: {token.text}]") for token in (self.predicate, *self.particles)]
        return f"{self.roleset}: {' '.join(text for _, text in sorted(parts))}"
