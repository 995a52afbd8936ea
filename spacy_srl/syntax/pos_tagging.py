"""Compute part-of-speech codes from Penn Treebank tags."""

from collections.abc import Sequence

from spacy_srl.syntax import pos

_TAGS_BY_CODE = {
    pos.DETERMINER: "DT PDT PRP$ WP$",
    pos.ADJECTIVE: "JJ JJR JJS AFX",
    pos.COMMON_NOUN: "NN NNS FW ADD GW",
    pos.PROPER_NOUN: "NNP NNPS",
    pos.NUMBER: "CD",
    pos.CURRENCY: "$ #",
    pos.PRONOUN: "PRP EX",
    pos.WH_PRONOUN: "WDT WP",
    pos.WH_ADVERB: "WRB",
    pos.POSSESSIVE: "POS",
    pos.PREPOSITION: "IN",
    pos.TO: "TO",
    pos.ADVERB: "RB RBR RBS",
    pos.PARTICLE: "RP",
    pos.FINITE_VERB: "VBD VBZ VBP",
    pos.BASE_VERB: "VB",
    pos.GERUND: "VBG",
    pos.PAST_PARTICIPLE: "VBN",
    pos.MODAL: "MD",
    pos.CONJUNCTION: "CC",
    pos.HYPHEN: "HYPH",
    pos.QUOTE: "`` ''",
    pos.COMMA: ",",
    pos.COLON: ":",
    pos.PERIOD: ".",
    pos.OPEN_BRACKET: "-LRB-",
    pos.CLOSE_BRACKET: "-RRB-",
}
_CODE_BY_TAG = {tag: code for code, tags in _TAGS_BY_CODE.items() for tag in tags.split()}


def encode_tags(tags: Sequence[str]) -> str:
    """Return the part-of-speech codes of the Penn Treebank `tags`."""
    return "".join([_CODE_BY_TAG.get(tag, pos.OTHER) for tag in tags])
