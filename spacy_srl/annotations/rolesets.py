"""Look up the rolesets of a word in the default lexicon."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from spacy_srl.core.errors import SrlError
from spacy_srl.preprocessing.normalization import normalize_word
from spacy_srl.propbank.lexicon import PART_OF_SPEECH_BITS, load_default_lexicon


@dataclass(frozen=True, slots=True)
class Roleset:
    """A PropBank sense and the roles that it defines.

    Attributes:
        name: The identifier, such as "take_over.12".
        aliases: The lemmas that can evoke the roleset, under "verb", "noun" and "adjective".
        roles: The name of each numbered role, such as {"ARG0": "agent"}.
    """

    name: str
    aliases: dict[str, list[str]]
    roles: dict[str, str]


@cache
def _index_aliases() -> dict[int, list[tuple[str, int]]]:
    """Map each roleset ID to its aliases and their part-of-speech bits."""
    aliases = defaultdict(list)
    for first_word, entries in load_default_lexicon().entries["aliases"].items():
        for entry in entries.split():
            roleset_id, pos_bits, later_words = entry.split(":")
            alias = f"{first_word} {later_words.replace('_', ' ')}".strip()
            aliases[int(roleset_id)].append((alias, int(pos_bits)))
    return aliases


def _build_roleset(roleset_id: int) -> Roleset:
    """Build the `Roleset` that has `roleset_id` in the default lexicon."""
    lexicon = load_default_lexicon()
    name, aliases = lexicon.rolesets[roleset_id], _index_aliases()[roleset_id]
    aliases_by_kind = {
        kind: sorted(alias for alias, pos_bits in aliases if pos_bits & kind_bit)
        for kind, kind_bit in PART_OF_SPEECH_BITS.items()
    }
    return Roleset(
        name,
        {kind: words for kind, words in aliases_by_kind.items() if words},
        {role: lexicon.get_role_name(name, role) for role in sorted(lexicon.get_roles(name))},
    )


def rolesets(word: str) -> list[Roleset]:
    """Look up rolesets in the bundled lexicon.

    Args:
        word: A word in any inflection, a phrase such as "took over", or a roleset name such as
            "take_over.12".

    Returns:
        The matching rolesets, sorted by name. The list is empty for an unknown word.

    Raises:
        SrlError: `word` is not a `str`.
    """
    if not isinstance(word, str):
        raise SrlError(f"rolesets takes a word as a str, not a {type(word).__name__}.")
    lexicon = load_default_lexicon()
    if word in lexicon.roleset_ids:
        return [_build_roleset(lexicon.roleset_ids[word])]
    phrase = " ".join(map(normalize_word, word.replace("_", " ").split())).lower()
    roleset_ids = {
        sense.roleset_id
        for words in (phrase.split(), phrase.replace("-", " ").split())
        if words
        for sense in lexicon.find_senses(words, 0)
        if list(sense.particles) == words[1:]
    }
    return sorted(map(_build_roleset, roleset_ids), key=lambda roleset: roleset.name)
