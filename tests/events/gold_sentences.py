"""Sentences with gold trees, frames and expected rows, for testing the rules without a model.

In `tests/data/events.txt`, a frame line has the roleset, the predicate kind, the predicate's word
indices and then one `role=start:end` for each argument. An expected row starts with `>`.
"""

from typing import NamedTuple

import spacy

from spacy_srl import Tree, to_triples
from spacy_srl.core.batch import Parse
from spacy_srl.core.propositions import LabeledSpan, Proposition
from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.storage.frames import write_proposition
from spacy_srl.storage.sentence_alignment import AlignedSentence
from spacy_srl.storage.trees import write_tree
from tests.helpers import ROOT

BLANK_NLP = spacy.blank("en")


class GoldSentence(NamedTuple):
    tree: Tree
    propositions: list[Proposition]
    expected_rows: list[str]


def _parse_proposition(line):
    roleset, kind, word_indices, *arguments = line.split()
    predicate_index, *particles = map(int, word_indices.split(","))
    pairs = (argument.split("=") for argument in arguments)
    spans = [LabeledSpan(*map(int, span.split(":")), role) for role, span in pairs]
    return Proposition(predicate_index, roleset, kind, spans, particles, happened=0.25)


def _iter_gold_sentences():
    for block in (ROOT / "tests/data/events.txt").read_text(encoding="utf-8").split("\n\n"):
        text, tree, *lines = block.splitlines()
        propositions = [_parse_proposition(line) for line in lines if not line.startswith(">")]
        expected_rows = [line.removeprefix("> ") for line in lines if line.startswith(">")]
        yield text, GoldSentence(Tree.from_string(tree), propositions, expected_rows)


GOLD_SENTENCES = dict(_iter_gold_sentences())


def build_gold_doc(text, kinds=("verb", "noun", "adjective")):
    """Build the Doc that a perfect model would produce for `text` and the predicate `kinds`.

    It has spaCy's tokens, and its records refer to the words of the tree.
    """
    doc, (tree, propositions, _) = BLANK_NLP(text), GOLD_SENTENCES[text]
    starts, ends, lexicon = [], [], load_default_lexicon()
    for escaped_word in tree.words:
        word = {"-LRB-": "(", "-RRB-": ")"}.get(escaped_word, escaped_word)
        starts.append(text.index(word, ends[-1] if ends else 0))
        ends.append(starts[-1] + len(word))
    write_tree(doc, text, AlignedSentence(tree.words, starts, ends, Parse.from_tree(tree)))
    for proposition in propositions:
        if proposition.kind in kinds:
            role_names = [
                lexicon.get_role_name(proposition.roleset, argument.role)
                for argument in proposition.arguments
            ]
            write_proposition(doc, text, (starts, ends), proposition, role_names, None)
    return doc


def _format_participant(row, column):
    core = row[f"{column}_core"]
    return (row[column] or "-") + (f" [{core}]" if core != row[column] else "")


def _format_row(row):
    labels = [row["lemma"], row["status"], *["negated"] * row["negated"]]
    labels += [f"{key}={row[key]}" for key in ("modal", "parent", "source") if row[key]]
    subject, object_ = _format_participant(row, "subject"), _format_participant(row, "object")
    return f"{subject} | {row['predicate']} | {object_} | {', '.join(labels)}"


def format_rows(doc):
    """Format each triple of `doc` as `subject | predicate | object | labels`.

    A core that differs from its subject or object follows it in square brackets.
    """
    return list(map(_format_row, to_triples(doc)))
