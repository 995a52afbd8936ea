"""Yi and Palmer's (2005, section 2.4) alternatives to the ILP: post-processing and voting."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from spacy_srl.core.batch import Batch, Candidates
from spacy_srl.core.propositions import LabeledSpan
from spacy_srl.core.trees import Tree
from spacy_srl.propbank.roles import CORE_ROLES
from spacy_srl.stages.ilp import decode_unconstrained
from spacy_srl.syntax.function_words import RELATIVE_WORDS


def merge_adjacent_arguments(arguments: Sequence[LabeledSpan]) -> list[LabeledSpan]:
    """Merge each continuation or repeated core role in `arguments` into an adjacent predecessor."""
    merged: list[LabeledSpan] = []
    for argument in arguments:
        if merged and merged[-1].end == argument.start:
            previous = merged[-1]
            repeats_core_role = argument.role == previous.role and argument.role in CORE_ROLES
            if repeats_core_role or argument.role == f"C-{previous.role}":
                score = min(previous.score, argument.score)
                merged[-1] = previous._replace(end=argument.end, score=score)
                continue
        merged.append(argument)
    return merged


def mark_references(arguments: Sequence[LabeledSpan], tree: Tree) -> list[LabeledSpan]:
    """Prefix `R-` to each relative word or WH phrase that repeats an earlier argument's role.

    Any other `R-` prefix in `arguments` is removed.
    """
    wh_spans = {(start, end) for start, end, label in tree.constituents if label[:2] == "WH"}
    marked: list[LabeledSpan] = []
    for argument in arguments:
        start, end, role, _ = argument
        role = role.removeprefix("R-")
        text = " ".join(tree.words[start:end]).lower()
        is_relative = (start, end) in wh_spans or text in RELATIVE_WORDS
        has_referent = any(other.role == role and other.end <= start for other in marked)
        marked.append(argument._replace(role=f"R-{role}" if is_relative and has_referent else role))
    return marked


def remove_conflicts(ranked_arguments: Iterable[LabeledSpan]) -> list[LabeledSpan]:
    """Select greedily from `ranked_arguments`, best first, and return the result in text order.

    An argument is skipped if it overlaps a selected argument or repeats its core role.
    """
    selected: list[LabeledSpan] = []
    for argument in ranked_arguments:
        if not any(
            (other.start < argument.end and argument.start < other.end)
            or (other.role == argument.role and argument.role in CORE_ROLES)
            for other in selected
        ):
            selected.append(argument)
    return sorted(selected, key=lambda argument: argument.start)


def _decode_candidates(batch: Batch, candidates: Candidates) -> list[list[LabeledSpan]]:
    """Post-process the unconstrained labeling of `candidates` for each predicate of `batch`."""
    sentence_indices = batch.predicates.sentence_indices.tolist()
    labelings = decode_unconstrained(candidates, len(sentence_indices))
    results = []
    for sentence_index, labeling in zip(sentence_indices, labelings, strict=True):
        tree = batch.parses[sentence_index].tree
        arguments = merge_adjacent_arguments(mark_references(labeling, tree))
        results.append(remove_conflicts(sorted(arguments, key=lambda argument: -argument.score)))
    return results


def decode_with_rules(batch: Batch) -> list[list[LabeledSpan]]:
    """Return the arguments of each predicate of `batch`, by the post-processing rules."""
    return _decode_candidates(batch, batch.candidates)


def _select_by_votes(member_labelings: Sequence[list[LabeledSpan]]) -> list[LabeledSpan]:
    """Combine one predicate's `member_labelings`. A score is the mean over all the members."""
    votes: defaultdict[tuple[int, int, str], list[float]] = defaultdict(list)
    for start, end, role, score in chain.from_iterable(member_labelings):
        votes[start, end, role].append(score)
    ranked_votes = sorted(votes.items(), key=lambda item: (-len(item[1]), -max(item[1])))
    return remove_conflicts(
        LabeledSpan(*key, sum(scores) / len(member_labelings)) for key, scores in ranked_votes
    )


def decode_by_voting(batch: Batch) -> list[list[LabeledSpan]]:
    """Return the arguments of each predicate of `batch`, by vote count and then by best score."""
    labelings_per_member = [
        _decode_candidates(batch, candidates)
        for candidates in batch.candidates.member_candidates or [batch.candidates]
    ]
    return [_select_by_votes(labelings) for labelings in zip(*labelings_per_member, strict=True)]
