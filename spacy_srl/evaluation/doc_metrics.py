"""Score predicted Docs against gold Docs by character offsets, since their tokens may differ."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from spacy.attrs import SENT_START
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_srl.annotations.frame_serialization import read_frames
from spacy_srl.core.errors import SrlError
from spacy_srl.core.metrics import Scorer, filter_by_gold_predicates
from spacy_srl.core.propositions import Proposition
from spacy_srl.evaluation.alignment import FlatCorpus, flatten_docs, project_corpus
from spacy_srl.preprocessing.normalization import normalize_word
from spacy_srl.storage.sentence_alignment import GIVEN_PREDICATES_KEY


def _flatten_corpora(
    gold: list[Doc], predicted: list[Doc], by_token: bool
) -> tuple[FlatCorpus, FlatCorpus]:
    """Return `gold` and `predicted` with offsets into one text.

    Partial annotations, such as brackets, have only some of the sentences, and repeat the stem of
    a list with each item. They are projected onto the text of the other side.
    """
    gold_corpus, predicted_corpus = flatten_docs(gold, by_token), flatten_docs(predicted, by_token)
    if gold_corpus.text != predicted_corpus.text and not by_token:
        if gold and all(gold_corpus.partial_flags):
            gold_corpus = project_corpus(gold, predicted_corpus, predicted)
        elif predicted and all(predicted_corpus.partial_flags):
            predicted_corpus = project_corpus(predicted, gold_corpus, gold)
    _validate_same_text(gold_corpus, predicted_corpus)
    return gold_corpus, predicted_corpus


def _validate_same_text(gold: FlatCorpus, predicted: FlatCorpus) -> None:
    """Raise `SrlError` at the first difference between the texts of `gold` and `predicted`."""
    if predicted.text != gold.text:
        matches = map(str.__eq__, predicted.text, gold.text, strict=False)
        offset = sum(1 for _ in takewhile(bool, matches))
        raise SrlError(
            "The predictions are not of the gold text: in sentence "
            f"{bisect_right(gold.sentence_starts, offset)} they continue with "
            f"{predicted.text[offset : offset + 30]!r}, and the gold text with "
            f"{gold.text[offset : offset + 30]!r}."
        )


def score_docs(
    gold: Iterable[Doc],
    predicted: Iterable[Doc],
    *,
    verbs_only: bool = False,
    by_token: bool = False,
) -> Scorer:
    """Score `predicted` against `gold`: the same text, however it is split into Docs and tokens.

    In a partially annotated gold Doc, only the gold predicates are scored. `verbs_only` scores
    only verbs and auxiliaries. `by_token` aligns by token index instead of by character.
    """
    gold_corpus, predicted_corpus = _flatten_corpora(list(gold), list(predicted), by_token)
    sentence_starts = gold_corpus.sentence_starts
    # Where both sides have a predicate, the gold kind takes precedence.
    kinds = {
        proposition.predicate_index: proposition.kind
        for proposition in predicted_corpus.propositions + gold_corpus.propositions
    }

    def group_by_sentence(corpus: FlatCorpus) -> list[list[Proposition]]:
        groups: list[list[Proposition]] = [[] for _ in sentence_starts or [0]]
        for proposition in corpus.propositions:
            offset = proposition.predicate_index
            if not verbs_only or kinds[offset] in ("verb", "auxiliary"):
                groups[max(bisect_right(sentence_starts, offset) - 1, 0)].append(proposition)
        return groups

    scorer = Scorer()
    for gold_group, predicted_group, is_partial in zip(
        group_by_sentence(gold_corpus),
        group_by_sentence(predicted_corpus),
        gold_corpus.partial_flags or [False],
        strict=True,
    ):
        scorer.add_sentence(
            gold_group,
            filter_by_gold_predicates(predicted_group, gold_group)
            if is_partial
            else predicted_group,
        )
    return scorer


def copy_tokens(gold: Doc, vocab: Vocab) -> Doc:
    """Return a Doc in `vocab` with the tokens of `gold` and no annotations."""
    return Doc(vocab, [token.text for token in gold], [bool(token.whitespace_) for token in gold])


def copy_without_frames(gold: Doc, vocab: Vocab, *, use_gold_predicates: bool) -> Doc:
    """Return a Doc in `vocab` with the tokens and sentence boundaries of `gold`.

    With `use_gold_predicates`, the Doc specifies the predicates of `gold` as those to label.
    """
    doc = copy_tokens(gold, vocab)
    if len(doc):
        doc.from_array([SENT_START], gold.to_array([SENT_START]))  # type: ignore[arg-type]
    if use_gold_predicates:
        predicates = (frame.predicate for frame in read_frames(gold))
        doc.spans[GIVEN_PREDICATES_KEY] = [
            doc[token.i : token.i + 1] for token in predicates if normalize_word(token.text)
        ]
    return doc


def compute_spacy_scores(examples: Iterable[Example]) -> dict[str, Any]:
    """Return the metrics of `examples` that `spacy evaluate --spans-key srl` prints.

    Every value is None if the references have no gold arguments.
    """
    examples = list(examples)
    scorer = score_docs(
        (example.reference for example in examples), (example.predicted for example in examples)
    )
    total = scorer.arguments.total
    scores = {
        "spans_srl_p": total.precision,
        "spans_srl_r": total.recall,
        "spans_srl_f": total.f1,
        "spans_srl_f_interval": scorer.arguments.compute_interval(),
        "spans_srl_per_type": {
            role: {"p": score.precision, "r": score.recall, "f": score.f1}
            for role, score in scorer.get_role_scores().items()
        },
    }
    return scores if total.gold else dict.fromkeys(scores)
