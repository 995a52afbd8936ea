"""Lowercase lists of the words that surround or form proper names. None ends in a period."""

from spacy_srl.syntax.content_words import NON_PERSON_NAME_HEADS, OFFICE_TITLES, PERSON_ROLE_NOUNS
from spacy_srl.syntax.function_words import build_word_set

MASCULINE_PRONOUNS = build_word_set("he him his himself")
FEMININE_PRONOUNS = build_word_set("she her hers herself")
NEUTER_PRONOUNS = build_word_set("it its itself")
THIRD_PERSON_PLURAL_PRONOUNS = build_word_set("they them their theirs themselves")
FIRST_PERSON_SINGULAR_PRONOUNS = build_word_set("i me my mine myself")
FIRST_PERSON_PRONOUNS = FIRST_PERSON_SINGULAR_PRONOUNS | build_word_set("we us our ours ourselves")
SECOND_PERSON_PRONOUNS = build_word_set("you your yours yourself yourselves")
PERSONAL_PRONOUNS = (
    MASCULINE_PRONOUNS
    | FEMININE_PRONOUNS
    | NEUTER_PRONOUNS
    | THIRD_PERSON_PLURAL_PRONOUNS
    | FIRST_PERSON_PRONOUNS
    | SECOND_PERSON_PRONOUNS
    | {"'s", "'em"}
)
"""Personal, possessive and reflexive pronouns. *'s* is the clitic of *let's*."""
DEMONSTRATIVES = build_word_set("this that these those")

MASCULINE_TITLES = build_word_set(
    "mr mister sir lord king prince duke earl emperor pope sheikh monsieur herr"
)
FEMININE_TITLES = build_word_set(
    "mrs ms miss madam madame dame lady queen princess duchess countess baroness empress"
)
MASCULINE_NOUNS = build_word_set(
    "boy boyfriend brother father gentleman grandfather grandson husband man nephew son uncle"
)
"""*Chairman* and *spokesman* are omitted, because they also denote women."""
FEMININE_NOUNS = build_word_set(
    "actress aunt businesswoman chairwoman congresswoman daughter girl girlfriend granddaughter "
    "grandmother mother niece sister spokeswoman widow wife woman"
)
TITLES = (
    OFFICE_TITLES
    | MASCULINE_TITLES
    | FEMININE_TITLES
    | build_word_set(
        "adm ayatollah brig brigadier cardinal cllr cmdr constable corporal cpl det dr hon imam "
        "maj major mx pastor pres rabbi rev reverend sec superintendent supt taoiseach"
    )
)
"""Words that precede a person's name and are no part of it."""
PERSON_NOUNS = TITLES | PERSON_ROLE_NOUNS
SURNAME_TITLES = build_word_set("bishop duke earl judge king lord major pope prince queen")
"""Titles that also end names: *Stephen King*."""
ADJECTIVAL_TITLES = build_word_set("cardinal duke general justice major premier")
"""Titles that also start the names of organizations: *General Motors*, *Premier Foods*."""
GENERATIONAL_SUFFIXES = build_word_set("jr sr jnr snr ii iii iv")
LEGAL_SUFFIXES = build_word_set(
    "ab ag asa b.v bhd bv co corp gmbh inc incorporated l.l.c l.p limited llc llp lp ltd n.v nv "
    "oy oyj p.l.c plc pte pty pvt s.a s.p.a sa"
)
NAME_PARTICLES = build_word_set(
    "al bin bint da das de del della den der di dos du el ibn la le ten ter van von y"
)
"""Lowercase words inside a person's name: *Ursula von der Leyen*."""
NAME_PREPOSITIONS = build_word_set("of for on against")
"""Prepositions inside the name of an institution: *Centers for Disease Control*."""
INSTITUTION_NOUNS = NON_PERSON_NAME_HEADS | build_word_set(
    "alliance assembly bureau cabinet centers centres chamber church coalition conference congress "
    "convention embassy federation force forces front institutes institution kingdom league "
    "movement navy network parliament police republic senate service services society team treaty "
    "tribunal trust"
)
"""A proper name with one of these heads does not denote a person."""
REGION_MODIFIERS = build_word_set(
    "central east eastern new north northern south southern united west western"
)
"""Words that start the name of a region: *New South Wales*."""
HOLDING_NOUNS = build_word_set(
    "% assets cent control equity holding interest ownership percent share shareholding shares "
    "stake stakes stock"
)
"""Nouns for all or part of the ownership of a party: *a stake in Acme*."""
SUBDIVISION_NOUNS = build_word_set(
    "affiliate arm board branch business businesses division divisions government half majority "
    "management operations part parts subsidiaries subsidiary unit units wing"
)
"""Nouns for a part of a party that is an actor in its own right: *a unit of Acme*."""
TERRITORY_NOUNS = build_word_set(
    "borough city county district island kingdom nation province region republic state suburb "
    "territory town village"
)
"""Nouns whose *of* phrase is their name: *the city of Cork*."""
