"""Extension of a lexicon with the rolesets, aliases and numbered roles of a user's annotations."""

from collections.abc import Collection, Iterable
from copy import deepcopy

from spacy_srl.core.propositions import LabeledSentence, Proposition
from spacy_srl.propbank.lexicon import PART_OF_SPEECH_BITS, Lexicon, LexiconEntries
from spacy_srl.propbank.roles import get_base_role
from spacy_srl.syntax.morphology import generate_lemma_candidates, guess_lemma


def _select_alias_lemma(word: str, proposition: Proposition) -> str:
    """Return a lemma of `word` through which its other inflections also find the roleset."""
    word = word.lower()
    roleset_lemma = proposition.roleset.rpartition(".")[0].split("_")[0]
    guessed_lemma = guess_lemma(word, is_verb=proposition.kind in ("verb", "auxiliary"))
    return next(
        lemma
        for lemma in (roleset_lemma, guessed_lemma, word)
        if lemma in generate_lemma_candidates(word)
    )


def _add_alias(
    entries: LexiconEntries, roleset_id: int, words: list[str], proposition: Proposition
) -> None:
    """Add the predicate of `proposition` to `entries`, as an alias of the roleset `roleset_id`."""
    predicate_index = proposition.predicate_index
    particles = [
        words[i].lower()
        for i in proposition.particles
        if "_" in proposition.roleset and i > predicate_index and words[i].isalpha()
    ]
    alias = f"{roleset_id}:{PART_OF_SPEECH_BITS.get(proposition.kind, 1)}:{'_'.join(particles)}"
    lemma = _select_alias_lemma(words[predicate_index], proposition)
    existing_aliases = entries["aliases"].get(lemma, "").split()
    entries["aliases"][lemma] = " ".join(dict.fromkeys([*existing_aliases, alias]))


def extend_lexicon(
    lexicon: Lexicon, sentences: Iterable[LabeledSentence], custom_rolesets: Collection[str] = ()
) -> Lexicon:
    """Return a copy of `lexicon` that allows every proposition in `sentences`.

    Entries are only appended, so existing roleset IDs are preserved. A new roleset allows every
    role. `custom_rolesets` are appended to the rolesets that have dedicated weights.
    """
    entries, roleset_ids = deepcopy(lexicon.entries), dict(lexicon.roleset_ids)
    allowed_roles = entries.setdefault("allowed", {})
    for sentence in sentences:
        for proposition in sentence.propositions:
            roleset = proposition.roleset
            if roleset not in roleset_ids:
                roleset_ids[roleset] = len(roleset_ids)
                entries["rolesets"].append(roleset)
                entries["roles"].append("")
                entries["classes"].append("")
            if not lexicon.matches_roleset(roleset, sentence.words, proposition.predicate_index):
                _add_alias(entries, roleset_ids[roleset], sentence.words, proposition)
            annotated_roles = {get_base_role(argument.role) for argument in proposition.arguments}
            if new_roles := lexicon.get_illegal_roles(roleset) & annotated_roles:
                allowed_roles[roleset] = sorted(new_roles.union(allowed_roles.get(roleset, ())))
    new_custom_rolesets = sorted(set(custom_rolesets).difference(lexicon.custom_rolesets))
    entries["own"] = [*lexicon.custom_rolesets, *new_custom_rolesets]
    return Lexicon(entries)
