"""The entry points of event extraction, which apply the rules in order."""

from collections.abc import Iterable, Iterator

from spacy.tokens import Doc, Span

from spacy_srl.events.arguments import assign_implicit_subject, assign_subject_and_object
from spacy_srl.events.attribution import find_parenthetical_report
from spacy_srl.events.conditions import assign_conditions, relabel_conditional_complement
from spacy_srl.events.detection import detect_mentions
from spacy_srl.events.doc_index import DocIndex, get_doc_index
from spacy_srl.events.factuality import assign_factuality
from spacy_srl.events.governors import link_governors
from spacy_srl.events.light_verbs import is_possession
from spacy_srl.events.mention import EventMention
from spacy_srl.events.modality import assign_status, find_modal
from spacy_srl.events.negation import has_negation_cue, is_negated
from spacy_srl.events.speakers import SpeakerFinder
from spacy_srl.events.verb_coordination import assign_alternatives, find_verb_series, share_object
from spacy_srl.storage.sentence_view import SentenceView, iter_sentence_views
from spacy_srl.syntax import pos

type SentenceEvents = tuple[SentenceView, list[EventMention]]


def extract_events(sentence: SentenceView) -> list[EventMention]:
    """Return the events of `sentence` in text order, except those of an inherited list stem."""
    syntax, mentions = sentence.syntax, detect_mentions(sentence)
    has_if = "if" in syntax.words
    for mention in mentions:
        if has_if:
            relabel_conditional_complement(syntax, mention)
        assign_subject_and_object(syntax, mention)
    all_series = find_verb_series(syntax, mentions) if pos.CONJUNCTION in syntax.pos_codes else []
    for series in all_series:
        share_object(syntax, series)
    has_cue = has_negation_cue(syntax)
    governors_first = link_governors(syntax, mentions)
    for mention in governors_first:
        if not mention.subject:
            assign_implicit_subject(syntax, mention)
        mention.negated = is_negated(syntax, mention, has_cue)
        mention.is_event &= not is_possession(mention)
        mention.modal = find_modal(syntax, mention)
    assign_alternatives(sentence, mentions, all_series)
    assign_conditions(syntax, governors_first, all_series)
    parenthetical = find_parenthetical_report(syntax, mentions)
    if parenthetical:
        governors_first.sort(key=lambda mention: mention is not parenthetical)
    for mention in governors_first:
        assign_status(syntax, mention, parenthetical)
        if not sentence.is_truncated:
            assign_factuality(syntax, mention)
        if mention.status == "command" and mention.governor and mention.governor.lemma == "let":
            # In "Let's go", "let" only marks the imperative.
            mention.governor.is_event = False
    return [
        mention
        for mention in mentions
        if mention.is_event and mention.word_index >= sentence.stem_word_count
    ]


def iter_sentence_events(
    doclike: Doc | Span, index: DocIndex | None = None
) -> Iterator[SentenceEvents]:
    """Yield each sentence that overlaps `doclike` and has frames, with all of its events.

    `index` is the index of the Doc, if the caller already has it.
    """
    index = index or get_doc_index(doclike)
    speakers = index.get_component(SpeakerFinder)
    for sentence in iter_sentence_views(doclike):
        index.add_view(sentence)
        events = extract_events(sentence)
        if speakers.is_quoted(sentence, 0) or ":" in sentence.syntax.words:
            # The quotation opened in an earlier sentence, or follows its speaker and a colon.
            for event in events:
                if event.status == "asserted" and speakers.is_quoted(sentence, event.word_index):
                    event.status = "reported"
        yield sentence, events


def contains_word(doclike: Doc | Span, sentence: SentenceView, word_index: int) -> bool:
    """Return whether the word of `sentence` at `word_index` starts inside `doclike`."""
    return isinstance(doclike, Doc) or (
        doclike.start_char <= sentence.char_offset + sentence.starts[word_index] < doclike.end_char
    )


def contains_event(doclike: Doc | Span, sentence: SentenceView, event: EventMention) -> bool:
    """Return whether `doclike` contains the predicate of `event`, or a light verb's noun."""
    return contains_word(doclike, sentence, event.word_index) or contains_word(
        doclike, sentence, event.frame.predicate_index
    )


def get_predicate_text(sentence: SentenceView, event: EventMention) -> str:
    """Return the source text of the predicate spans of `event`, joined by spaces."""
    if len(event.predicate_spans) == 1:
        return sentence.get_text(*event.predicate_spans[0])
    return " ".join([sentence.get_text(start, end) for start, end in event.predicate_spans])


def get_condition_text(sentence: SentenceView, event: EventMention) -> str | None:
    """Return the source text of the conditions of `event`, joined by "; ", or None."""
    return "; ".join([sentence.get_text(*span) for span in event.conditions]) or None


def get_status_labels(sentence_events: Iterable[SentenceEvents]) -> dict[int, str]:
    """Return a label, such as "negated, reported", for each negated or non-asserted event.

    The keys are the character offsets of predicates. A light verb and its noun each have one.
    """
    label_by_offset = {}
    for sentence, events in sentence_events:
        for event in events:
            labels = ["negated"] if event.negated else []
            if event.status != "asserted":
                labels.append(event.status)
            if labels:
                for word_index in (event.word_index, event.frame.predicate_index):
                    char_offset = sentence.char_offset + sentence.starts[word_index]
                    label_by_offset[char_offset] = ", ".join(labels)
    return label_by_offset
