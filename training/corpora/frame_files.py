"""Read PropBank's frame files, which provide the lexicon and the example sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from spacy_srl.core.propositions import LabeledSentence, LabeledSpan, Proposition
from spacy_srl.preprocessing.normalization import normalize_word
from spacy_srl.propbank.lexicon import PART_OF_SPEECH_BITS, Lexicon
from spacy_srl.propbank.roles import ROLE_PATTERN, get_predicate_kind
from spacy_srl.syntax.morphology import guess_lemma

# Multiword expressions ("m") start with a verb. Light verb aliases ("l") are excluded, because the
# noun of a light verb construction has the roleset.
_ALIAS_KINDS = {"v": "verb", "m": "verb", "n": "noun", "j": "adjective"}
_ALIAS_PATTERN = re.compile(r"[a-z0-9'.-]+(_[a-z0-9'-]+)*")
_EXAMPLE_PATTERN = re.compile(r"<example\b.*?</example>", re.DOTALL)
_ROLESET_PATTERN = re.compile(r"<roleset\b.*?</roleset>", re.DOTALL)


def read_rolesets(directory: Path, skip_counts: Counter[str]) -> list[Element]:
    """Return every roleset element of the frame files in `directory`.

    Each element is parsed separately, because two of the files are not well-formed XML.
    """
    rolesets = []
    for path in sorted((directory / "frames").glob("*.xml")):
        for xml in _ROLESET_PATTERN.findall(path.read_text(encoding="utf-8")):
            for variant in (xml, _EXAMPLE_PATTERN.sub("", xml)):
                try:
                    rolesets.append(ElementTree.fromstring(variant))
                    break
                except ElementTree.ParseError:
                    continue
            else:
                skip_counts["rolesets that are not well-formed"] += 1
    return rolesets


def _find_verbnet_links(element: Element) -> list[Element]:
    """Return the VerbNet links in `element`. "best_guess" links count only if there is no other."""
    links = [link for link in element.iter("rolelink") if link.get("resource") == "VerbNet"]
    return [link for link in links if link.get("class") != "best_guess"] or links


def _encode_role(role: Element) -> str:
    """Return the lexicon entry of `role`: "number:function tag:most frequent VerbNet name"."""
    name_counts = Counter(
        re.sub(r"[^a-z-]+", "_", (link.text or "").lower().replace("co_", "co-")).strip("_")
        for link in _find_verbnet_links(role)
    )
    name = name_counts.most_common(1)[0][0] if name_counts else ""
    return f"{role.get('n')}:{role.get('f', '').strip().upper()}:{name}"


def _get_verbnet_classes(roleset: Element) -> list[str]:
    """Return the numbered VerbNet classes that `roleset` links to, most frequent first."""
    class_counts = Counter(link.get("class", "") for link in _find_verbnet_links(roleset))
    return [name for name, _ in class_counts.most_common() if re.fullmatch(r"\S*\d\S*", name)]


def build_lexicon(rolesets: list[Element], corpus: Iterable[LabeledSentence]) -> Lexicon:
    """Build a lexicon from `rolesets`, adding the rolesets and aliases that only `corpus` has."""
    entries = Lexicon({"rolesets": [], "roles": [], "classes": [], "aliases": {}}).entries
    roleset_ids: dict[str, int] = {}
    alias_pos_bits: defaultdict[str, Counter[tuple[int, str]]] = defaultdict(Counter)

    def add_roleset(name: str, roles: str = "", verbnet_classes: str = "") -> None:
        roleset_ids[name] = len(roleset_ids)
        entries["rolesets"].append(name)
        entries["roles"].append(roles)
        entries["classes"].append(verbnet_classes)

    def add_alias(alias: str, roleset_name: str, kind: str) -> None:
        if _ALIAS_PATTERN.fullmatch(alias):
            first_word, _, later_words = alias.partition("_")
            pos_bits = alias_pos_bits[first_word]
            pos_bits[roleset_ids[roleset_name], later_words] |= PART_OF_SPEECH_BITS.get(kind, 1)
            entries["aliases"][first_word] = " ".join(
                f"{roleset_id}:{bits}:{words}" for (roleset_id, words), bits in pos_bits.items()
            )

    for roleset in rolesets:
        name = roleset.attrib["id"]
        if name not in roleset_ids:
            roles = [
                _encode_role(role) for role in roleset.iter("role") if role.get("n", "").isdigit()
            ]
            add_roleset(name, " ".join(roles), " ".join(_get_verbnet_classes(roleset)))
        for alias in roleset.iter("alias"):
            if kind := _ALIAS_KINDS.get(alias.get("pos", "")):
                add_alias("_".join((alias.text or "").lower().split()), name, kind)

    frame_file_lexicon = Lexicon({**entries, "aliases": dict(entries["aliases"])})
    for sentence in corpus:
        words = [normalize_word(word).lower() for word in sentence.words]
        for proposition in sentence.propositions:
            name, word_index = proposition.roleset, proposition.predicate_index
            if name not in roleset_ids:
                add_roleset(name)
            if frame_file_lexicon.matches_roleset(name, words, word_index):
                continue
            word, lemma = words[word_index], name.rpartition(".")[0]
            first_word, _, later_words = lemma.partition("_")
            if later_words and not proposition.particles:
                continue
            is_regular = first_word == guess_lemma(word, is_verb=proposition.kind == "verb")
            add_alias(lemma if is_regular or later_words else word, name, proposition.kind)
    return Lexicon(entries)


def build_glosses(rolesets: list[Element]) -> dict[str, str]:
    """Map each of `rolesets` to its sense name, repeated for weight, and its role descriptions."""
    return {
        roleset.attrib["id"]: " ".join(
            [roleset.get("name", "")] * 2 + [role.get("descr", "") for role in roleset.iter("role")]
        )
        for roleset in rolesets
    }


def _parse_example(example: Element, roleset: str) -> LabeledSentence | None:
    """Convert an `example` of `roleset`. Return None if its offsets do not match its text."""
    words = example.findtext("text", "").split()
    relations = list(example.iter("rel"))
    try:
        predicate_indices = sorted(
            int(index) for relation in relations for index in relation.attrib["relloc"].split()
        )
        argument_elements = [
            (element, int(element.attrib["start"]), int(element.attrib["end"]) + 1)
            for element in example.iter("arg")
        ]
    except KeyError, ValueError:
        return None
    if not predicate_indices or predicate_indices[0] < 0 or predicate_indices[-1] >= len(words):
        return None
    predicate_index, *particles = predicate_indices
    if words[predicate_index] not in " ".join(relation.text or "" for relation in relations):
        return None
    arguments = []
    for element, start, end in argument_elements:
        role = element.get("type", "").replace("ARGM-PNC", "ARGM-PRP")
        text = "".join((element.text or "").split())
        if not (text and ROLE_PATTERN.fullmatch(role) and "".join(words[start:end]) == text):
            return None
        arguments.append(LabeledSpan(start, min(end, len(words)), role))
    arguments.sort(key=lambda argument: argument.start)
    spans = [(index, index + 1) for index in predicate_indices]
    spans += [(argument.start, argument.end) for argument in arguments]
    if any(previous_end > start for (_, previous_end), (start, _) in pairwise(sorted(spans))):
        return None
    kind = get_predicate_kind(roleset, "")
    proposition = Proposition(predicate_index, roleset, kind, arguments, particles)
    return LabeledSentence(words, [proposition], document=roleset)


def read_examples(
    rolesets: list[Element], lexicon: Lexicon, skip_counts: Counter[str]
) -> Iterator[LabeledSentence]:
    """Yield the valid examples in `rolesets`. Each has one labeled predicate and no tree."""
    for roleset in rolesets:
        name = roleset.attrib["id"]
        for element in roleset.iter("example"):
            example = _parse_example(element, name)
            if example is None:
                skip_counts["examples whose offsets do not match their text"] += 1
            elif lexicon.matches_roleset(
                name, example.words, example.propositions[0].predicate_index
            ):
                yield example
            else:
                skip_counts["examples whose predicate is no alias of their roleset"] += 1
