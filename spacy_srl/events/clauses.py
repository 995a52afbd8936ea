"""The clause of a verb according to the tree, including the parts that its frame lacks."""

from dataclasses import dataclass, field

from spacy_srl.core.trees import Constituent
from spacy_srl.events.constituents import (
    find_subject_conjuncts,
    get_categories,
    get_category,
    get_child_nodes,
    is_conjunction,
)
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_SENTENCE_CATEGORIES = ("S", "SINV", "SQ", "FRAG")
_CLAUSE_INTERNAL_CATEGORIES = (*_SENTENCE_CATEGORIES, "VP", "PRN")
_VERBAL_CATEGORIES = ("VP", *(f"[{code}]" for code in pos.VERBS + pos.TO))
_WIDE_SCOPE_MARKERS = (
    *function_words.CONDITIONAL_MARKERS,
    *function_words.build_phrase_prefixes("where, when, once, subject to"),
)


@dataclass(slots=True)
class Clause:
    """The clause of one verb. All indices count the words of its sentence."""

    start: int
    end: int
    subject: WordSpan | None = None
    dependents: list[WordSpan] = field(default_factory=list)
    """Its complements and modifiers, including those shared with coordinated clauses."""
    enclosing_constituent: Constituent | None = None
    """The phrase that contains the clause, or None for a main clause."""
    alternatives: WordSpan | None = None
    """The rest of a coordination that is entailed only as a whole: *or be fired*."""
    follows_alternative: bool = False
    """Whether the clause is a non-initial conjunct of such a coordination."""
    trailing_conditions: list[WordSpan] = field(default_factory=list)
    """The conditions that end a later conjunct and may have scope over all: *A and B if C*."""


def _find_flat_clause(node: Constituent, siblings: list[Constituent]) -> list[Constituent]:
    """Return the `siblings` that form a clause which a conjunction separates from `node`.

    For *Ann came and Tom left*, a tree may have a node for only one of the two clauses.
    """
    verb_starts = [child[0] for child in siblings if get_category(child) in _VERBAL_CATEGORIES]
    for conjunction_start, _, _ in filter(is_conjunction, siblings if verb_starts else ()):
        is_before = conjunction_start < node[0]
        if all((start < conjunction_start) == is_before for start in verb_starts):
            return [
                sibling
                for sibling in siblings
                if (sibling[0] < conjunction_start) == is_before and not is_conjunction(sibling)
            ]
    return []


def _find_sibling_conjuncts(node: Constituent, siblings: list[Constituent]) -> list[Constituent]:
    """Return the `siblings` that are coordinated with `node`, which contains the verb.

    In *Ann came and Tom left*, a flat tree may make a whole clause the sibling of a verb phrase,
    with a conjunction between them.
    """
    clauses = [
        sibling for sibling in siblings if get_category(sibling) in (*_SENTENCE_CATEGORIES, "SBARQ")
    ]
    if get_category(node) in _SENTENCE_CATEGORIES:
        return sorted({*clauses, *_find_flat_clause(node, siblings)})
    node_start, node_end, _ = node
    conjunction_indices = [sibling[0] for sibling in siblings if is_conjunction(sibling)]
    coordinated_clauses = [
        (start, end, label)
        for start, end, label in clauses
        if any(end <= i < node_start or node_end <= i < start for i in conjunction_indices)
    ]
    verbs = [sibling for sibling in siblings if get_category(sibling) in _VERBAL_CATEGORIES]
    is_coordination = conjunction_indices or all(
        get_category(verb) == "VP" for verb in (node, *verbs)
    )
    return sorted([*coordinated_clauses, *verbs]) if is_coordination else []


def _is_clause_boundary(
    node: Constituent, parent: Constituent, siblings: list[Constituent]
) -> bool:
    """Return whether `parent` is not a clause, or is the clause of a verb outside `node`.

    In *She said he left*, the clause of *left* ends below the verb phrase of *said*.
    """
    category = get_categories(parent)[-1]
    is_bare_verb = not node[2]
    if is_bare_verb:
        return category not in (*_CLAUSE_INTERNAL_CATEGORIES, "ADJP")
    if category not in _CLAUSE_INTERNAL_CATEGORIES:
        return True
    has_other_verb = category == "VP" or (
        any(get_category(sibling) in _VERBAL_CATEGORIES for sibling in siblings)
        and not _find_flat_clause(node, siblings)
    )
    return get_category(node) in _SENTENCE_CATEGORIES and has_other_verb


def _find_leading_qualifiers(syntax: ParsedSentence, conjunct: Constituent) -> list[WordSpan]:
    """Return the condition or hedge that starts `conjunct`, which may qualify later conjuncts.

    In *If it rains, we stay and they leave*, the condition may also apply to *they leave*.
    """
    is_clause = get_category(conjunct) in (*_SENTENCE_CATEGORIES, "VP", "SBARQ")
    first_child = get_child_nodes(syntax, *conjunct[:2])[0] if is_clause else conjunct
    start, end, _ = first_child
    first_word, category = syntax.words[start], get_category(first_child)
    is_qualifier = (
        (first_word in function_words.INVERTED_CONDITIONAL_AUXILIARIES and category.startswith("S"))
        or first_word in function_words.HEDGES
        or syntax.has_phrase_at(start, _WIDE_SCOPE_MARKERS)
    )
    return [(start, end)] if is_qualifier and category != "NP" else []


def _find_trailing_phrases(
    syntax: ParsedSentence, conjunct: Constituent, markers: tuple[str, ...]
) -> list[WordSpan]:
    """Return the widest phrase, if any, that ends `conjunct` and starts with one of `markers`."""
    conjunct_start, conjunct_end, _ = conjunct
    for start, end, _ in syntax.get_constituents_starting_in(conjunct_start + 1, conjunct_end):
        if end == conjunct_end and syntax.has_phrase_at(start, markers):
            return [(start, end)]
    return []


def _is_non_distributive(
    syntax: ParsedSentence, siblings: list[Constituent], is_negated: bool
) -> bool:
    """Return whether the coordination in `siblings` entails none of its conjuncts.

    The patterns are *A or B*, *not A and B* and *do A and you will B*.
    """
    conjunctions = {syntax.words[sibling[0]] for sibling in siblings if is_conjunction(sibling)}
    starts_with_imperative = (
        get_categories(siblings[0]) == ["S", "VP"]
        and syntax.pos_codes[siblings[0][0]] == pos.BASE_VERB
    )
    return not function_words.DISJUNCTION_WORDS.isdisjoint(conjunctions) or (
        "and" in conjunctions and (is_negated or starts_with_imperative)
    )


def _add_alternatives(
    syntax: ParsedSentence, clause: Clause, node: Constituent, conjuncts: list[Constituent]
) -> None:
    """Attach the conjuncts after `node` to `clause`, and record whether one precedes `node`.

    *He must pay or be fired* yields one statement, for *pay*, which includes *or be fired*.
    """
    node_start, node_end, _ = node
    is_first, is_last = conjuncts[0][0] >= node_start, conjuncts[-1][0] < node_start
    if not is_first and (is_last or syntax.pos_codes[node_start - 1] in pos.CONJUNCT_SEPARATORS):
        clause.follows_alternative = True
    start = clause.alternatives[0] if clause.alternatives else node_end
    clause.alternatives = start, clause.end


def _add_dependents(
    syntax: ParsedSentence,
    clause: Clause,
    node: Constituent,
    siblings: list[Constituent],
    is_negated: bool,
) -> None:
    """Add the `siblings` of `node` to `clause`. A conjunct contributes only its qualifiers."""
    node_start = node[0]
    conjuncts = _find_sibling_conjuncts(node, siblings)
    if conjuncts and _is_non_distributive(syntax, siblings, is_negated):
        _add_alternatives(syntax, clause, node, conjuncts)
        siblings = [sibling for sibling in siblings if sibling[0] < node_start]
    conjunction_start_by_end = {
        sibling[1]: sibling[0]
        for sibling in siblings
        if is_conjunction(sibling) and sibling[0] > node_start
    }
    for sibling in siblings:
        start, end, _ = sibling
        if sibling not in conjuncts:
            if not is_conjunction(sibling):
                clause.dependents.append((conjunction_start_by_end.get(start, start), end))
        elif start < node_start:
            clause.dependents += _find_leading_qualifiers(syntax, sibling)
        else:
            clause.dependents += _find_trailing_phrases(syntax, sibling, ("according to ",))
            clause.trailing_conditions += _find_trailing_phrases(
                syntax, sibling, function_words.UNAMBIGUOUS_CONDITIONAL_MARKERS
            )


def build_clause(
    syntax: ParsedSentence, verb_index: int, auxiliary_index: int, negator_index: int | None
) -> Clause:
    """Build the clause of the verb at `verb_index` by walking up the tree.

    `auxiliary_index` is the index of the verb's first semi-modal, such as *has* in *has to pay*,
    or else equals `verb_index`. `negator_index` is the index of the word that negates the verb.
    """
    node: Constituent = (verb_index, verb_index + 1, "")
    clause = Clause(verb_index, verb_index + 1)
    for parent in reversed(syntax.get_enclosing_constituents(verb_index)):
        start, end, _ = parent
        children = get_child_nodes(syntax, start, end)
        siblings = [child for child in children if not child[0] <= verb_index < child[1]]
        has_auxiliaries = clause.start <= auxiliary_index
        if has_auxiliaries and _is_clause_boundary(node, parent, siblings):
            clause.enclosing_constituent = parent
            break
        clause.start, clause.end = start, end
        is_negated = negator_index is not None and negator_index < start
        _add_dependents(syntax, clause, node, siblings, is_negated)
        if (
            has_auxiliaries
            and not clause.subject
            and get_category(node) == "VP"
            and get_categories(parent)[-1] in _SENTENCE_CATEGORIES
            and (conjuncts := find_subject_conjuncts(siblings, node[0]))
        ):
            clause.subject = conjuncts[0][0], conjuncts[-1][1]
        is_phrase = bool(node[2])
        if (
            has_auxiliaries
            and is_phrase
            and get_category(parent) not in _CLAUSE_INTERNAL_CATEGORIES
        ):
            clause.enclosing_constituent = parent
            break
        node = parent
    return clause
