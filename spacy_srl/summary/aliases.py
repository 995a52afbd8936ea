"""The user's corrections to the merging of actors."""

import csv
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from spacy_srl.core.errors import FormatError
from spacy_srl.core.files import open_bytes, open_text_stream
from spacy_srl.summary.participants import Participant, build_key, normalize_name
from spacy_srl.syntax.name_words import FIRST_PERSON_SINGULAR_PRONOUNS
from spacy_srl.syntax.names import get_name, split_words

_COLUMN_REFERENCE = re.compile(r"\{(.+)\}")
_NOMINATIVE_BY_PRONOUN = (
    dict.fromkeys(FIRST_PERSON_SINGULAR_PRONOUNS, "i")
    | dict.fromkeys(("we", "us", "our", "ours", "ourselves", "'s"), "we")
    | dict.fromkeys(("you", "your", "yours", "yourself", "yourselves"), "you")
)
_HEADER = ["name", "actor"]


def read_aliases(path: Path) -> dict[str, str]:
    """Read the CSV file `path`, whose header is `name,actor`, as a dict from name to actor.

    Raises:
        FormatError: If the file is malformed, or gives one name two actors.
    """
    with open_bytes(path) as file, open_text_stream(file, None) as stream:
        try:
            lines = stream.read().removeprefix("\ufeff").splitlines()
            # Excel separates cells by semicolons in many locales.
            delimiter = max(",;\t", key="".join(lines[:1]).count)
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        except (UnicodeError, csv.Error) as error:
            raise FormatError(f"{path} is not a UTF-8 CSV file: {error}") from None
    if not rows or [cell.strip().lower() for cell in rows[0][:2]] != _HEADER:
        raise FormatError(f"{path}:1: the header of an aliases file must be name,actor")
    actor_by_name: dict[str, str] = {}
    for line_number, row in enumerate(rows[1:], 2):
        cells = [cell.strip() for cell in row]
        if not any(cells):
            continue
        if len(cells) < 2 or any(cells[len(rows[0]) :]) or not all(cells[:2]):
            raise FormatError(
                f"{path}:{line_number}: expected a name and an actor. Quote a cell that contains "
                f"{delimiter!r}."
            )
        if actor_by_name.setdefault(cells[0], cells[1]) != cells[1]:
            raise FormatError(f"{path}:{line_number}: {cells[0]!r} already has another actor")
    return actor_by_name


def _build_actor(actor_name: str, text: str, *, is_alias: bool) -> Participant:
    """Return the participant called `actor_name`, with the key that its mentions in text have."""
    name = " ".join(get_name(split_words(actor_name)))
    return Participant(
        key=build_key(name or actor_name, is_proper=bool(name)),
        name=actor_name,
        text=text,
        kind="name" if name else "role",
        has_determiner=False,
        is_alias=is_alias,
    )


class Aliases:
    """Maps a name to an actor, or to `{column}` for the value of that column in each record."""

    def __init__(self, actor_by_name: Mapping[str, str]) -> None:
        self._actor_by_name: dict[str, str] = {}
        self._actor_by_pronoun: dict[str, str] = {}
        self._separate_names: set[str] = set()
        self.columns = {
            match[1]
            for actor in actor_by_name.values()
            if (match := _COLUMN_REFERENCE.fullmatch(actor))
        }
        """The input columns that the aliases refer to."""
        for name, actor in actor_by_name.items():
            key = normalize_name(name)
            # "US" is not the pronoun "us".
            if key in _NOMINATIVE_BY_PRONOUN and name not in ("US", "U.S.", "U.S"):
                self._actor_by_pronoun[_NOMINATIVE_BY_PRONOUN[key]] = actor
                continue
            if self._actor_by_name.setdefault(key, actor) != actor:
                raise FormatError(f"The aliases give {name!r} more than one actor.")
            if key == normalize_name(actor):
                self._separate_names.add(key)

    def _resolve_actor(
        self, actor: str, text: str, fields: Mapping[str, Any]
    ) -> Participant | None:
        """Return the participant for `actor`, or None if it names a column without a value."""
        if match := _COLUMN_REFERENCE.fullmatch(actor):
            value = fields.get(match[1])
            name = "" if value is None or value != value else " ".join(str(value).split())
            if not normalize_name(name):
                return None
            actor = self._actor_by_name.get(normalize_name(name), name)
        participant = _build_actor(actor, text, is_alias=True)
        if (key := normalize_name(actor)) in self._separate_names:
            participant["key"] = build_key(key, is_proper=participant["kind"] == "name")
        return participant

    def iter_links(self) -> Iterator[dict[str, str]]:
        """Yield the `key` of each name with its actor's `target` key and `name`.

        These apply after merging, so that *Talbot* follows an alias of *Oren Talbot*.
        """
        for name, actor in self._actor_by_name.items():
            if participant := self._resolve_actor(actor, name, {}):
                for key in {build_key(name, is_proper=True), name}:
                    yield {"key": key, "target": participant["key"], "name": participant["name"]}

    def resolve_pronoun(self, word: str, fields: Mapping[str, Any]) -> Participant | None:
        """Return the actor for the lowercase pronoun `word` in a record with `fields`, or None."""
        actor = self._actor_by_pronoun.get(_NOMINATIVE_BY_PRONOUN.get(word, ""))
        text = "I" if word == "i" else word
        return self._resolve_actor(actor, text, fields) if actor else None

    def apply(self, participant: Participant, fields: Mapping[str, Any]) -> Participant:
        """Return the actor that the aliases give `participant`, or else `participant`."""
        for name in (participant["text"], participant["name"]) if self._actor_by_name else ():
            if actor := self._actor_by_name.get(normalize_name(name)):
                return self._resolve_actor(actor, participant["text"], fields) or participant
        return participant
