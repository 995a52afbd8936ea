"""Lowercase lists of the open-class words that the event and statement rules depend on.

A predicate is listed under the lemma of its roleset.
"""

from spacy_srl.syntax.function_words import build_word_set

CLAIM_PREDICATES = build_word_set(
    "accuse acknowledge admit allege believe blame characterize cite claim confess confirm deny "
    "describe estimate mention note quote recall report rumor say suspect think"
)
"""Predicates that report even a non-finite complement: *denied selling it*, *is said to have
left*."""
HEARSAY_PREDICATES = build_word_set("hear report say tell understand")
"""Predicates that pass on a rumor if they have no source: *It is said that he left*."""
HEARSAY_NOUNS = build_word_set("allegation claim gossip legend myth rumor rumour speculation")
"""Sources that do not vouch for what they say: *Rumors say that he left*."""
TRUTH_WORDS = build_word_set(
    "certain clear evident fact obvious point problem reality reason result true truth"
)
"""Nouns and adjectives that present a clause as true: *the fact that*, *it is clear that*."""
CRITERION_NOUNS = build_word_set(
    "ability article circumstances criteria law laws need needs paragraph plan principles "
    "procedure procedures rule rules schedule section size standards subsection terms type wishes"
)
"""Nouns after which *according to* marks a manner, not a source: *according to the rules*."""
COPULAS = build_word_set(
    "appear be become feel get grow keep look prove remain seem smell sound stay taste turn"
)
TOUGH_ADJECTIVES = build_word_set("difficult easier easy expensive hard harder impossible tough")
"""Adjectives whose subject is the object of the following verb: *John is easy to please*."""

EVENT_NOUN_SUFFIXES = ("ion", "ment", "al", "ance", "ence", "ing", "ure", "sis", "ery")
NON_EVENT_NOUNS = build_word_set(
    "absence accommodation accordance addition administration apartment association attention "
    "attraction being building commission condition conference confidence connection convention "
    "corporation definition department difference dimension direction division edition equipment "
    "evidence exception existence expectation experience feature feeling figure function "
    "government holding housing importance impression information institution insurance intention "
    "jurisdiction licence management meaning measure mission obligation occasion opinion optimism "
    "organisation organization picture population portion position preference presence pressure "
    "pricing procedure proceeding profession provision question rating reference regulation "
    "relation requirement residence section sentence sentiment session signal situation solution "
    "credit end lead rule service structure understanding vacation wording work writing"
)
"""Nouns of actions, or with one of the `EVENT_NOUN_SUFFIXES`, that mostly denote objects,
bodies or states."""

COMPANY_SUFFIXES = build_word_set("ag co corp gmbh inc jr llc lp ltd nv plc sa sr")
ORGANIZATION_NOUNS = COMPANY_SUFFIXES | build_word_set(
    "administration agency airline army association authority bank board business carrier chain "
    "charity club commission committee company corporation council court department firm "
    "foundation fund government group holdings institute maker manufacturer ministry office "
    "organisation organization panel party producer regulator retailer union university utility"
)
SPOKESPERSON_NOUNS = build_word_set(
    "attorney brother coroner daughter doctor family father friend husband judge lawyer mother "
    "neighbor neighbour officer official police prosecutor report sister solicitor son source "
    "spokesman spokesperson spokeswoman statement wife witness"
)
"""Speakers whose pronouns mostly refer to someone else: *His lawyer said he would appeal*."""
SPEAKER_ACTION_PREDICATES = build_word_set(
    "acquire add agree aim announce anticipate appoint approve believe borrow buy cancel close "
    "complete consider cut decide expect experience file hire hope intend invest know launch "
    "lay_off offer open pay plan purchase raise receive reject report see seek sell sign think "
    "want"
)
"""Predicates whose pronoun subject after *X said* is nearly always X: *X said it would sell*."""

COORDINATED_NAME_LAST_WORDS = build_word_set(
    "barbuda herzegovina nevis príncipe principe tobago grenadines caicos"
)
"""The last words of country names that contain *and*: *Trinidad and Tobago*."""
OFFICE_TITLES = build_word_set(
    "admiral ambassador archbishop bishop capt captain ceo chairman chairwoman chancellor col "
    "colonel commander commissioner congressman congresswoman councillor director emperor gen "
    "general gov governor inspector judge justice king lieutenant lt mayor minister mp officer "
    "pope premier president prince princess prof professor queen rep representative secretary sen "
    "senator sergeant sgt sheriff speaker treasurer"
)
"""Titles that describe the person named next, whether or not they are capitalized."""
PERSON_ROLE_NOUNS = OFFICE_TITLES | build_word_set(
    "actor actress administrator adviser advisor aide analyst architect artist assistant astronaut "
    "attorney author biologist boss brother candidate chair champion chief coach colleague "
    "composer consultant correspondent counsel critic daughter defendant defender deputy designer "
    "detective dictator doctor driver drummer economist editor engineer entrepreneur executive "
    "father founder friend goalkeeper guitarist gunman historian husband journalist killer "
    "lawmaker lawyer leader manager member midfielder mother musician nominee novelist official "
    "owner painter partner philosopher photographer physicist player poet politician producer "
    "prosecutor publisher reporter researcher rival scientist singer sister son spokesman "
    "spokesperson spokeswoman star striker student suspect teacher wife winner writer"
)
"""Nouns that describe the person named next. Except for `OFFICE_TITLES`, they count only in
lowercase, which excludes *Star Wars*."""
NON_PERSON_NAME_HEADS = ORGANIZATION_NOUNS | build_word_set(
    "academy act airport avenue award bay boulevard bridge building center centre city college "
    "county cup day hall highway hospital hotel house island islands lake library medal memorial "
    "museum park prize river road school square stadium state states station street theater "
    "theatre trophy"
)
"""A proper name that ends in one of these words does not denote a person."""
TEMPORAL_NOUNS = build_word_set(
    "january february march april may june july august september october november december jan "
    "feb aug sept oct nov dec monday tuesday wednesday thursday friday saturday sunday today "
    "yesterday tomorrow day days week weeks month months year years time"
)
