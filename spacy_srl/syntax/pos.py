"""One-character part-of-speech codes, and the groups of codes that rules test.

`ParsedSentence.pos_codes` is a string with one code for each word, so a pattern of words is a
regular expression over that string. A group is a string too: `pos_codes[index] in NOUNS` tests
one word, and `pos_codes[start:end].strip(NOUNS)` tests a span.
"""

DETERMINER = "D"
ADJECTIVE = "J"
COMMON_NOUN = "N"
PROPER_NOUN = "M"
NUMBER = "C"
CURRENCY = "$"
PRONOUN = "P"
WH_PRONOUN = "W"
"""*which*, *who*."""
WH_ADVERB = "w"
"""*when*, *how*."""
POSSESSIVE = "s"
"""The clitic *'s*. A possessive pronoun is a `DETERMINER`."""
PREPOSITION = "I"
"""A preposition or a subordinating conjunction."""
TO = "T"
ADVERB = "R"
PARTICLE = "r"
FINITE_VERB = "V"
BASE_VERB = "B"
GERUND = "G"
"""Any *-ing* form of a verb, including the present participle."""
PAST_PARTICIPLE = "E"
MODAL = "m"
CONJUNCTION = "&"
HYPHEN = "-"
QUOTE = "q"
COMMA = ","
COLON = ":"
"""A colon, a semicolon or a dash."""
PERIOD = "."
"""A period, a question mark or an exclamation mark."""
OPEN_BRACKET = "("
CLOSE_BRACKET = ")"
OTHER = "x"

NOUNS = COMMON_NOUN + PROPER_NOUN
NOUNS_AND_PRONOUNS = NOUNS + PRONOUN
NOUNS_AND_NUMBERS = NOUNS + NUMBER
QUANTITIES = NUMBER + CURRENCY
WH_WORDS = WH_PRONOUN + WH_ADVERB
PRENOMINAL_MODIFIERS = DETERMINER + ADJECTIVE + POSSESSIVE + HYPHEN
"""The words other than nouns that precede the head of a noun chunk."""
NOUN_CHUNK_WORDS = DETERMINER + ADJECTIVE + NOUNS + POSSESSIVE + HYPHEN

PREPOSITIONS_AND_TO = PREPOSITION + TO
VERB_PARTICLES = PREPOSITIONS_AND_TO + PARTICLE + ADVERB
"""The codes that a tagger may assign to the particle of a phrasal verb."""

PARTICIPLES = GERUND + PAST_PARTICIPLE
ADJECTIVALS = ADJECTIVE + PARTICIPLES
NONFINITE_VERBS = BASE_VERB + PARTICIPLES
MAIN_VERBS = FINITE_VERB + NONFINITE_VERBS
"""Every verb form except the modals."""
VERBS = MAIN_VERBS + MODAL
FINITE_VERBS = FINITE_VERB + MODAL
INFINITIVES = TO + BASE_VERB
"""The values of `VerbGroup.form` for an infinitive with or without *to*."""
TO_AND_GERUND = TO + GERUND
NONFINITE_PREDICATES = NONFINITE_VERBS + ADJECTIVE
ADVERBS_AND_MODALS = ADVERB + MODAL

OPENING_PUNCTUATION = COMMA + QUOTE + COLON + OPEN_BRACKET
"""The punctuation that may precede a phrase inside a sentence."""
COMMA_AND_QUOTE = COMMA + QUOTE
COMMA_AND_PERIOD = COMMA + PERIOD
CONJUNCT_SEPARATORS = COMMA + COLON + CONJUNCTION
PUNCTUATION = QUOTE + COMMA + COLON + PERIOD + OPEN_BRACKET + CLOSE_BRACKET + HYPHEN
