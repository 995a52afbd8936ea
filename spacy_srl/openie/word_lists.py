"""Lowercase word lists of the statement rules that no frame file or data set supplies."""

from spacy_srl.syntax.function_words import QUANTIFIERS, build_word_set

CLAUSE_COMMENT_WORDS = build_word_set(
    "absurd explain false imply incorrect indicate mean nonsense odd strange suggest surprising "
    "true unfortunate untrue why wrong"
)
"""Words that, after *, which*, comment on a whole clause: *He left, which was odd*."""
JOINT_PREDICATES = build_word_set(
    "account amount cause constitute cost create determine equal explain form generate lead "
    "make outnumber produce result total weigh yield"
)
"""Predicates whose coordinated subjects may act only jointly: *hydrogen and oxygen make water*."""
PART_WHOLE_PREDICATES = build_word_set("compose comprise consist make_up")
"""Predicates whose coordinated object lists all the parts: *consists of oil and water*."""
COLLECTIVE_MARKERS = build_word_set(
    "agreement alike alliance altogether among amongst apart between collectively combination "
    "combined common compatible deal different distinct each equal equivalent identical "
    "incompatible joint jointly married mixture mutual mutually opposite parallel related "
    "respective respectively same similar together total treaty unrelated versus another"
)
"""Words that relate the conjuncts in their clause to each other: *Ann and Tom work together*."""
NEGATIVE_PREDICATES = build_word_set(
    "abstain avoid ban bar block cease decline deny deter discourage doubt exclude fail forbid "
    "forget illegal impossible lack neglect omit oppose preclude prevent prohibit refrain refuse "
    "reject reluctant resist rule_out stop unable unlawful unlikely unwilling"
)
"""Predicates whose complement cannot be shortened: *refused to sell it to Ann* does not entail
*refused to sell it*."""
RELATIONAL_NOUNS = QUANTIFIERS | build_word_set(
    "brother case cause consequence daughter example father form friend husband kind matter member "
    "mother portion range result sister son sort source total type variety version wife"
)
"""Nouns that say nothing without their *of* phrase: *a type of fish*, *the son of Ann*."""
RANKING_WORDS = build_word_set(
    "best worst most least only sole same last next first second third fourth fifth sixth seventh "
    "eighth ninth tenth more less fewer enough such"
)
"""Modifiers whose domain a later phrase sets: *the first woman in space*."""
