"""Decide whether a common noun denotes people or an organization, as opposed to a thing."""

import re
from functools import lru_cache

from spacy_srl.syntax.content_words import NON_PERSON_NAME_HEADS, ORGANIZATION_NOUNS
from spacy_srl.syntax.function_words import build_word_set
from spacy_srl.syntax.morphology import guess_lemma
from spacy_srl.syntax.name_words import INSTITUTION_NOUNS, PERSON_NOUNS

AGENT_NOUNS = (
    PERSON_NOUNS
    | ORGANIZATION_NOUNS
    | (INSTITUTION_NOUNS - NON_PERSON_NAME_HEADS)
    | build_word_set(
        "adult agent audience band boy child children citizen civilian client community contact "
        "country couple crew crowd diplomat enemy expert family fan girl guard guest household "
        "jury media military nation opponent opposition parent patient people personnel pilot "
        "public rebel regime resident respondent staff state thief troop victim witness youth"
    )
)
_AGENT_SUFFIX = re.compile(r"(?:..(?:er|or|ist|ian|ant|ee)|man|men|person)$")
_NOUNS_WITH_FALSE_SUFFIX = build_word_set(
    "answer behavior border center chapter coffee color computer corridor cover danger degree "
    "diameter dinner disaster disorder door error factor fever filter floor grant helicopter honor "
    "humor indicator labor layer letter list manner matter meter mirror motor murder number offer "
    "order paper parameter plant power quarter restaurant river rumor sector sensor server summer "
    "tower transfer tree tumor variant warrant water weather winter"
)


@lru_cache(maxsize=1 << 14)
def is_agent_noun(word: str) -> bool:
    """Return whether the lowercase noun `word` is an agent: *farmers*, *police*, not *plane*."""
    singular = guess_lemma(word, is_verb=False) if word.endswith("s") else word
    return singular in AGENT_NOUNS or (
        singular not in _NOUNS_WITH_FALSE_SUFFIX and bool(_AGENT_SUFFIX.search(singular))
    )
