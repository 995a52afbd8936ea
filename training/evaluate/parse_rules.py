"""A baseline that extracts events with simple rules over spaCy's dependency parse."""

from typing import NamedTuple

from spacy.tokens import Token

from spacy_srl.propbank.word_classes import REPORTING_PREDICATES

_NEGATIVE_QUANTIFIERS = ("no", "neither", "none", "nobody", "nothing")
_CONDITIONAL_MARKERS = ("if", "unless", "whether", "provided")
_RELATIVE_PRONOUN_TAGS = ("WDT", "WP")


class PredictedEvent(NamedTuple):
    """The evaluated attributes of an event. `subject` and `object` are character ranges."""

    subject: range | None
    object: range | None
    negated: bool
    status: str


def _find_child(token: Token, *relations: str) -> Token | None:
    return next((child for child in token.children if child.dep_ in relations), None)


def _find_shared_child(verb: Token, *relations: str) -> Token | None:
    """Return the child of `verb` with one of `relations`, or else that of an earlier conjunct."""
    child = _find_child(verb, *relations)
    if child is None and verb.dep_ == "conj" and _find_child(verb, "nsubj", "nsubjpass") is None:
        return _find_shared_child(verb.head, *relations)
    return child


def _is_passive(verb: Token) -> bool:
    is_perfect = (
        _find_shared_child(verb, "aux", "nsubj") is not None
        and _find_shared_child(verb, "auxpass") is None
    )
    return verb.tag_ == "VBN" and not is_perfect


def _find_syntactic_subject(verb: Token) -> Token | None:
    """Return the subject of `verb`, following relative clauses, control and coordination."""
    subject = _find_shared_child(verb, "nsubj", "nsubjpass", "csubj")
    is_implicit = subject is None or subject.tag_ in _RELATIVE_PRONOUN_TAGS
    if verb.dep_ in ("relcl", "acl") and is_implicit:
        return verb.head
    if subject is None and verb.dep_ in ("xcomp", "advcl", "conj"):
        controller = _find_child(verb.head, "dobj") if verb.dep_ == "xcomp" else None
        return controller or _find_syntactic_subject(verb.head)
    return subject


def _find_participants(verb: Token) -> tuple[Token | None, Token | None]:
    """Return the heads of the logical subject and the logical object of `verb`."""
    if _is_passive(verb):
        agent = _find_child(verb, "agent")
        return agent and _find_child(agent, "pobj"), _find_syntactic_subject(verb)
    if _find_child(verb, "expl"):
        return _find_child(verb, "attr"), None
    object_ = _find_child(verb, "dobj", "attr", "acomp", "ccomp", "xcomp", "oprd")
    if object_ is not None and object_.tag_ in _RELATIVE_PRONOUN_TAGS and verb.dep_ == "relcl":
        object_ = verb.head
    return _find_syntactic_subject(verb), object_


def _classify_status(verb: Token) -> str:
    """Return the status of `verb`, with the same values as `Event.status`."""
    auxiliary = _find_shared_child(verb, "aux")
    auxiliary_tag = None if auxiliary is None else auxiliary.tag_
    clause_heads = [verb, *(child for child in verb.children if child.dep_ == "advcl")]
    markers = (_find_child(head, "mark") for head in clause_heads)
    if verb.dep_ == "ROOT" and verb.sent[-1].text == "?":
        return "question"
    if verb.dep_ == "ROOT" and verb.tag_ == "VB" and _find_syntactic_subject(verb) is None:
        return "command"
    if any(marker is not None and marker.lower_ in _CONDITIONAL_MARKERS for marker in markers):
        return "conditional"
    if auxiliary_tag == "MD":
        return "modal"
    if verb.dep_ == "ccomp" and verb.head.lemma_ in REPORTING_PREDICATES:
        return "reported"
    if verb.dep_ in ("xcomp", "ccomp", "pcomp") or auxiliary_tag == "TO":
        return "embedded"
    governor_status = "asserted" if verb.dep_ == "ROOT" else _classify_status(verb.head)
    is_inherited = verb.dep_ == "conj" or governor_status in ("reported", "conditional")
    return governor_status if is_inherited else "asserted"


def _get_char_range(head: Token | None, verb: Token) -> range | None:
    """Return the character range of the subtree of `head`, ending before the clause of `verb`."""
    if head is None:
        return None
    contains_clause = head.i < verb.left_edge.i <= head.right_edge.i
    last_token = verb.left_edge.nbor(-1) if contains_clause else head.right_edge
    return range(head.left_edge.idx, last_token.idx + len(last_token))


def extract_baseline_event(verb: Token) -> PredictedEvent:
    """Extract the event of `verb` from the dependency parse."""
    heads = _find_participants(verb)
    is_negated = bool(_find_shared_child(verb, "neg")) or any(
        head is not None and head.left_edge.lower_ in _NEGATIVE_QUANTIFIERS for head in heads
    )
    subject, object_ = (_get_char_range(head, verb) for head in heads)
    return PredictedEvent(subject, object_, is_negated, _classify_status(verb))
