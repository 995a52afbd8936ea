"""The lexicon compiled from PropBank's frame files, and the lookup of a word's rolesets."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, TypedDict

import srsly

from spacy_srl.propbank.role_names import get_default_role_name, load_corrected_names
from spacy_srl.propbank.roles import (
    AUXILIARY_ROLESETS,
    DEFAULT_FUNCTIONS,
    NUMBERED_ROLES,
    get_base_role,
)
from spacy_srl.syntax.morphology import generate_lemma_candidates, guess_lemma

LEXICON_FILE = "lexicon.json"
DEFAULT_LEXICON_DIRECTORY = Path(__file__).parent.parent / "models" / "neural"
"""The directory of the lexicon that all the bundled models share."""
PART_OF_SPEECH_BITS = {"verb": 1, "noun": 2, "adjective": 4}
MATCH_TYPE_COUNT = 48
"""The number of possible values of `Sense.match_type`."""
_PART_OF_SPEECH_MASK = 7
_INFLECTED_BIT = 8
_ADJACENT_PARTICLE_BIT = 16
_DISTANT_PARTICLE_BIT = 32
_MAX_PARTICLE_DISTANCE = 12


class _FineTuningEntries(TypedDict, total=False):
    """The keys that fine-tuning on a user's annotations adds."""

    own: list[str]
    """The rolesets that have dedicated weights, in the order of those weights."""
    allowed: dict[str, list[str]]
    """For each roleset, the numbered roles that it allows beyond those of its frame file."""


class LexiconEntries(_FineTuningEntries):
    """The stored lexicon. Lists are space-separated strings, which load faster than JSON arrays."""

    rolesets: list[str]
    roles: list[str]
    """For each roleset, `number:function tag:VerbNet name` for each role. Empty if unknown."""
    classes: list[str]
    """For each roleset, its VerbNet classes."""
    aliases: dict[str, str]
    """For each first word, `roleset ID:part-of-speech bits:particles` for each alias."""


class Role(NamedTuple):
    """The function tag and the VerbNet name of a numbered role."""

    function: str
    verbnet_name: str


class Sense(NamedTuple):
    """A candidate roleset for a word in a sentence."""

    roleset_id: int
    """The index in `Lexicon.rolesets`."""
    match_type: int
    """A bit field: the alias's `PART_OF_SPEECH_BITS`, plus 8 if the word is inflected, plus 16 if
    the particle is adjacent or 32 if it is distant."""
    particles: tuple[str, ...]


class Lexicon:
    """Cached lookups in `entries`, the stored form of a lexicon."""

    def __init__(self, entries: LexiconEntries) -> None:
        self.entries = entries
        self.rolesets = entries["rolesets"]
        self.custom_rolesets = entries.get("own", [])
        self._get_aliases = lru_cache(maxsize=1 << 15)(self._find_aliases)
        self.get_pos_bits = lru_cache(maxsize=1 << 15)(self._compute_pos_bits)
        self.get_roles = lru_cache(maxsize=1 << 14)(self._parse_roles)
        self.get_role_name = lru_cache(maxsize=1 << 15)(self._find_role_name)
        self.get_illegal_roles = lru_cache(maxsize=1 << 14)(self._compute_illegal_roles)

    @classmethod
    def load(cls, directory: Path) -> Lexicon:
        """Read `LEXICON_FILE` from `directory`."""
        return cls(srsly.read_json(directory / LEXICON_FILE))

    def save(self, directory: Path) -> None:
        """Write `LEXICON_FILE` to `directory`."""
        (directory / LEXICON_FILE).write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        """Serialize the entries as JSON."""
        text: str = srsly.json_dumps(self.entries)
        return text.encode()

    @cached_property
    def roleset_ids(self) -> dict[str, int]:
        """The index of each roleset in `rolesets`."""
        return {roleset: roleset_id for roleset_id, roleset in enumerate(self.rolesets)}

    def _find_aliases(self, word: str) -> tuple[Sense, ...]:
        """Return every alias whose first word is a possible lemma of `word`."""
        word = word.lower()
        aliases = []
        for lemma in generate_lemma_candidates(word):
            for alias in self.entries["aliases"].get(lemma, "").split():
                roleset_id, pos_bits, joined_particles = alias.split(":")
                match_type = int(pos_bits) + _INFLECTED_BIT * (lemma != word)
                particles = tuple(joined_particles.split("_")) if joined_particles else ()
                aliases.append(Sense(int(roleset_id), match_type, particles))
        return tuple(aliases)

    def _compute_pos_bits(self, word: str) -> int:
        """Return the bits of the parts of speech in which `word` has a non-phrasal roleset."""
        pos_bits = 0
        for alias in self._get_aliases(word):
            if not alias.particles:
                pos_bits |= alias.match_type & _PART_OF_SPEECH_MASK
        return pos_bits

    def find_senses(
        self, words: Sequence[str], word_index: int, kind: str | None = None
    ) -> list[Sense]:
        """Return the rolesets that match a lemma of `words[word_index]`.

        A phrasal roleset matches only if its particles follow the word. If `kind` is `"auxiliary"`,
        return only auxiliary rolesets. Any other `kind` but None excludes them.
        """
        senses: dict[int, Sense] = {}
        next_words = None
        for alias in self._get_aliases(words[word_index]):
            roleset_id, match_type, particles = alias
            if not particles:
                senses.setdefault(roleset_id, alias)
                continue
            if next_words is None:
                window = words[word_index + 1 : word_index + 1 + _MAX_PARTICLE_DISTANCE]
                next_words = [word.lower() for word in window]
            if particles[0] in next_words and particles[-1] in next_words:
                is_adjacent = next_words[0] == particles[0]
                match_type += _ADJACENT_PARTICLE_BIT if is_adjacent else _DISTANT_PARTICLE_BIT
                senses[roleset_id] = Sense(roleset_id, match_type, particles)
        if kind is None:
            return list(senses.values())
        is_auxiliary = kind == "auxiliary"
        return [
            sense
            for sense in senses.values()
            if (self.rolesets[sense.roleset_id] in AUXILIARY_ROLESETS) == is_auxiliary
        ]

    def matches_roleset(self, roleset: str, words: Sequence[str], word_index: int) -> bool:
        """Return whether `roleset` is a sense of `words[word_index]`."""
        senses = self.find_senses(words, word_index)
        return any(self.rolesets[sense.roleset_id] == roleset for sense in senses)

    def guess_roleset(self, word: str, kind: str) -> str:
        """Return sense 01 of the likely lemma of `word`, a predicate that the lexicon lacks."""
        return guess_lemma(word.lower(), is_verb=kind in ("verb", "auxiliary")) + ".01"

    def _parse_roles(self, roleset: str) -> dict[str, Role]:
        """Return the numbered roles of `roleset`, which are empty if no frame file lists it."""
        roleset_id = self.roleset_ids.get(roleset)
        stored_roles = "" if roleset_id is None else self.entries["roles"][roleset_id]
        role_fields = (role.split(":") for role in stored_roles.split())
        return {f"ARG{number}": Role(function, name) for number, function, name in role_fields}

    def _compute_illegal_roles(self, roleset: str) -> frozenset[str]:
        """Return the numbered roles that `roleset` lacks, or none if its roles are unknown."""
        roles = self.get_roles(roleset)
        allowed_roles = self.entries.get("allowed", {}).get(roleset, ())
        return frozenset(NUMBERED_ROLES).difference(roles, allowed_roles) if roles else frozenset()

    def has_agent(self, roleset: str) -> bool:
        """Return whether `roleset` has an agent as ARG0, or has unknown roles.

        This is false for `rise.01`, whose frame file lists an extent as ARG0.
        """
        roles = self.get_roles(roleset)
        return not roles or ("ARG0" in roles and roles["ARG0"].function != "EXT")

    def get_verbnet_classes(self, roleset: str) -> list[str]:
        """Return the VerbNet classes of `roleset`, which are empty if it is unknown."""
        roleset_id = self.roleset_ids.get(roleset)
        return [] if roleset_id is None else self.entries["classes"][roleset_id].split()

    def _find_role_name(self, roleset: str, role: str) -> str:
        """Return the descriptive name of `role` in `roleset`, such as `recipient`."""
        role = get_base_role(role)
        definition = self.get_roles(roleset).get(role)
        if definition is None:
            return get_default_role_name(DEFAULT_FUNCTIONS.get(role, role.removeprefix("ARGM-")))
        corrected_name = load_corrected_names().get(f"{roleset}:{role.removeprefix('ARG')}")
        return corrected_name or get_default_role_name(*definition)


@cache
def load_default_lexicon() -> Lexicon:
    """Load the lexicon of the bundled models, once per process."""
    return Lexicon.load(DEFAULT_LEXICON_DIRECTORY)
