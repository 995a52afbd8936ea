"""Lowercase lists of closed-class words and phrases."""

RELATIVE_PRONOUNS = frozenset({"who", "whom", "which", "that"})
RELATIVE_WORDS = RELATIVE_PRONOUNS | {"whose", "where", "when", "why", "how"}
NEGATORS = frozenset({"not", "n't"})
CONTRACTED_MODALS = {"wo": "will", "'ll": "will", "ca": "can", "sha": "shall", "'d": "would"}
PASSIVE_AUXILIARIES = frozenset(
    "am is are was were be been being 's 're 'm get gets got gotten getting".split()
)
PERFECT_AUXILIARIES = frozenset({"have", "has", "had", "having", "'ve", "'d"})
AGENT_MARKER, NOUN_ARGUMENT_MARKER = "by", "of"


def build_word_set(words: str) -> frozenset[str]:
    """Return the set of the whitespace-separated `words`."""
    return frozenset(words.split())


def build_phrase_prefixes(phrases: str) -> tuple[str, ...]:
    """Split the comma-separated `phrases` into prefixes for `ParsedSentence.has_phrase_at`.

    Each prefix ends in a space, so that `str.startswith` matches only whole words.
    """
    return tuple(f"{phrase.strip()} " for phrase in phrases.split(","))


DO_FORMS = build_word_set("do does did")
BE_FORMS = build_word_set("am is are was were be been being 's 're 'm ai")
MODALS = build_word_set("can could may might must shall should will would ought").union(
    CONTRACTED_MODALS
)
AUXILIARIES = PASSIVE_AUXILIARIES | PERFECT_AUXILIARIES | DO_FORMS | BE_FORMS | MODALS
SEMI_MODALS = {
    **dict.fromkeys(("have", "has", "had", "having", "got"), "have to"),
    **dict.fromkeys(("need", "needs", "needed"), "need to"),
    "ought": "ought to",
    "used": "used to",
    **dict.fromkeys(("going", "gon"), "be going to"),
    **{word: f"be {word} to" for word in ("able", "about", "supposed")},
    **dict.fromkeys(("am", "is", "are", "was", "were"), "be to"),
}
"""The canonical form of each semi-modal, keyed by the word before *to*."""
BARE_MODALS = build_word_set("need dare")
"""Verbs that are modals when *not* follows: *need not pay*."""
DETERMINERS = build_word_set(
    "a an the this these those some any no every each all both either neither another "
    "my your his its our their whose"
)
PRONOUNS = build_word_set("i you he she it we they me him her us them there")
PREPOSITIONS = build_word_set(
    "about above across after against along although among around as at because before behind "
    "below beside between beyond by despite during except for from if in inside into near of off "
    "on onto out outside over per since than though through throughout toward towards under "
    "unless until up upon via whether while with within without"
)
ADVERBS = build_word_set(
    "not n't never also just still already ever even always often now then too very again soon "
    "longer yet please"
)
CONJUNCTIONS = build_word_set("and or nor but and/or &")
DISJUNCTIONS = build_word_set("or and/or")
CORRELATIVE_CONJUNCTIONS = build_word_set("both either neither")
QUANTIFIERS = build_word_set(
    "all any both each either few half majority many more most much neither none one several some "
    "lot lots number part percent % third quarter dozens hundreds thousands millions couple plenty"
)
"""Words that quantify the noun after *of*: *most of the banks*."""

NEGATIVE_ADVERBS = NEGATORS | build_word_set("never no neither nor cannot nt")
NEGATIVE_QUANTIFIERS = build_word_set("no neither none nobody noone nothing nowhere not")
PSEUDO_NEGATIONS = build_phrase_prefixes(
    "not only, not just, not merely, not simply, n't only, no doubt, no more than, no less than, "
    "no fewer than, no later than, no earlier than, not more than, not less than, not later than, "
    "not fewer than, not earlier than, nothing but, nothing less, nothing short, none other, "
    "none but, no matter, no sooner, no ."
)
"""Phrases that contain a negative word but do not negate their clause."""
NEGATIVE_ADVERBIAL_NOUNS = build_word_set(
    "event case circumstance circumstances condition conditions way means account point stage "
    "instance sense respect occasion manner"
)
"""Nouns that negate the clause after a preposition and *no*: *under no circumstances*."""
NEGATIVE_ADVERBIALS = build_phrase_prefixes(
    "at no time, nowhere, in neither case, never, not once, no longer"
)
NEGATIVE_PREPOSITIONS = build_phrase_prefixes("without, instead of, rather than")
CONDITIONAL_MARKERS = build_phrase_prefixes(
    "if, unless, provided that, provided, providing that, as long as, so long as, in case, "
    "in the event, on condition, on the condition, assuming, supposing, whether, whenever, "
    "only if, even if, as if, as though, only where, except where, save where, lest"
)
INVERTED_CONDITIONAL_AUXILIARIES = build_word_set("had should were")
"""Auxiliaries that mark a condition by inversion: *had she known*."""
CONDITIONAL_TEMPORAL_MARKERS = build_phrase_prefixes(
    "when, where, once, until, before, after, as soon as, while"
)
"""Temporal markers that state a condition on what will, may or must happen."""
GENERIC_QUANTIFIERS = build_word_set("any anyone anybody anything whoever whatever no nobody")
HEARSAY_ADVERBS = build_word_set("reportedly allegedly supposedly purportedly")
FACTIVE_PREPOSITIONS = build_word_set(
    "after since by despite upon while whilst without although though"
)
"""Prepositions that presuppose a following *-ing* form: *after selling*. Any other preposition
only mentions the event: *for the purpose of selling*."""
FREE_RELATIVES = build_word_set("what whatever whoever whichever")
COMPLEMENT_MARKERS = build_word_set("of on at about to that whether upon into with for against")
"""Words that mostly introduce the complement of a light verb's noun: *made a decision on it*."""

NEGATIVE_WORDS = (
    NEGATIVE_ADVERBS
    | NEGATIVE_QUANTIFIERS
    | build_word_set("without few hardly scarcely barely rarely seldom instead rather")
)
"""Words that negate, or nearly negate, what follows them."""
HEDGES = HEARSAY_ADVERBS | build_word_set(
    "according almost apparently arguably conceivably hopefully hypothetically ideally likely "
    "maybe nearly ostensibly perhaps possibly potentially presumably probably seemingly "
    "theoretically unlikely alleged supposed purported rumored rumoured suspected"
)
PROVISO_WORDS = build_word_set(
    "if unless whether provided providing assuming supposing barring depending except excepting "
    "excluding lest otherwise pending subject whenever until"
)
QUALIFIERS = NEGATIVE_WORDS | HEDGES | PROVISO_WORDS
"""Omitting a phrase that contains one of these words may change what the clause asserts."""
UNAMBIGUOUS_CONDITIONAL_MARKERS = build_phrase_prefixes(
    "if, unless, provided that, providing that, as long as, so long as, in the event, assuming, "
    "supposing, on condition, on the condition, only if, only where, except where, whenever"
)
"""The `CONDITIONAL_MARKERS` that have no other use."""
DISJUNCTION_WORDS = build_word_set("or nor and/or rather instead")
DISCOURSE_CONNECTIVES = build_phrase_prefixes(
    "accordingly, additionally, also, and, anyway, as a result, as such, as well, besides, but, "
    "by contrast, consequently, conversely, first, for example, for instance, furthermore, "
    "hence, however, in addition, in contrast, in fact, in turn, indeed, likewise, meanwhile, "
    "moreover, nevertheless, nonetheless, of course, on the other hand, second, similarly, so, "
    "therefore, though, thus, too, well, yet, not only, not just, but also"
)
"""Phrases that only link a clause to the neighboring clauses."""
CONCESSIVE_MARKERS = build_phrase_prefixes(
    "although, though, even though, whereas, whilst, despite, but"
)
CAUSAL_MARKERS = build_phrase_prefixes("because, since, so, given that, now that")
TEMPORAL_MARKERS = build_phrase_prefixes("when, as, after, while, where, once, until, upon, by")
"""A clause with one of these markers is asserted only if the event that it modifies happened."""
POSSESSIVE_DETERMINERS = build_word_set("my your his her its our their")
DEFINITE_DETERMINERS = POSSESSIVE_DETERMINERS | build_word_set("the this that these")
RESTRICTIVE_QUANTIFIERS = GENERIC_QUANTIFIERS | build_word_set(
    "all each every everyone everybody everything those few only most either neither none nothing"
)
"""A relative clause after one of these words restricts its noun and asserts nothing about it:
*anyone who smokes*."""
PLURAL_PRONOUNS = build_word_set("we they you these those")
SINGULAR_VERBS = build_word_set("is was has does 's")
PAST_AUXILIARIES = build_word_set("was were had did")
CONTRACTED_AUXILIARIES = {"'ll": "will", "'re": "are", "'m": "am", "'ve": "have"}


def is_negative_word(word: str) -> bool:
    """Return whether the lowercase `word` is in `NEGATIVE_WORDS` or ends in *n't*."""
    return word in NEGATIVE_WORDS or word.endswith("n't")
