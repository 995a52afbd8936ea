"""The argument features of the two papers, with one function for each.

`ARGUMENT_FEATURES`, at the end, gives each the name under which its weights are stored.
"""

from spacy_srl.ml.linear.context import CandidateContext
from spacy_srl.ml.linear.hashed_classifier import Features
from spacy_srl.syntax.heads import find_head_index

_CONTENT_TAG_PREFIXES = ("NN", "VB", "JJ", "RB", "CD", "PRP", "W")
_MAX_PATTERN_LENGTH = 6


def _bucketize_count(count: int) -> str:
    """Return `count` if it is below 6, and otherwise round it down to 6, 9 or 15."""
    return str(count if count < 6 else 6 if count < 9 else 9 if count < 15 else 15)


def _format_pattern(labels: list[str]) -> str:
    """Join `labels`. Beyond `_MAX_PATTERN_LENGTH`, only the first and last two are included."""
    if len(labels) > _MAX_PATTERN_LENGTH:
        labels = [*labels[:2], "…", *labels[-2:]]
    return "-".join(labels)


# Punyakanok, Roth and Yih (2008), section 3.2.1


def get_predicate_lemma(candidate: CandidateContext) -> str:
    return candidate.predicate.lemma


def get_predicate_tag(candidate: CandidateContext) -> str:
    return candidate.sentence.tags[candidate.predicate.word_index]


def get_voice(candidate: CandidateContext) -> str:
    return candidate.predicate.voice


def get_phrase_type(candidate: CandidateContext) -> str:
    return candidate.node.label


def get_head_word(candidate: CandidateContext) -> str:
    return candidate.sentence.words[candidate.head_index]


def get_head_tag(candidate: CandidateContext) -> str:
    return candidate.sentence.tags[candidate.head_index]


def get_position(candidate: CandidateContext) -> str:
    return "before" if candidate.start < candidate.predicate.word_index else "after"


def get_path(candidate: CandidateContext) -> str:
    return candidate.predicate.paths.format_path(candidate.node)


def get_subcategorization(candidate: CandidateContext) -> str:
    return candidate.predicate.subcategorization


def get_word_before(candidate: CandidateContext) -> str:
    return candidate.sentence.words[candidate.start - 1]


def get_second_word_before(candidate: CandidateContext) -> str:
    return candidate.sentence.words[candidate.start - 2]


def get_word_after(candidate: CandidateContext) -> str:
    return candidate.sentence.words[candidate.end]


def get_second_word_after(candidate: CandidateContext) -> str:
    return candidate.sentence.words[candidate.end + 1]


def get_tag_before(candidate: CandidateContext) -> str:
    return candidate.sentence.tags[candidate.start - 1]


def get_second_tag_before(candidate: CandidateContext) -> str:
    return candidate.sentence.tags[candidate.start - 2]


def get_tag_after(candidate: CandidateContext) -> str:
    return candidate.sentence.tags[candidate.end]


def get_second_tag_after(candidate: CandidateContext) -> str:
    return candidate.sentence.tags[candidate.end + 1]


def get_first_verb_class(candidate: CandidateContext) -> str:
    return candidate.predicate.verbnet_classes[0]


def get_second_verb_class(candidate: CandidateContext) -> str:
    return candidate.predicate.verbnet_classes[1]


def get_third_verb_class(candidate: CandidateContext) -> str:
    return candidate.predicate.verbnet_classes[2]


def get_length_in_words(candidate: CandidateContext) -> str:
    return _bucketize_count(candidate.end - candidate.start)


def get_length_in_chunks(candidate: CandidateContext) -> str:
    chunk_indices = candidate.sentence.chunk_indices
    return _bucketize_count(chunk_indices[candidate.end - 1] - chunk_indices[candidate.start] + 1)


def get_chunk_relation(candidate: CandidateContext) -> str:
    """Return whether the span is, embeds, overlaps or is embedded in a chunk, and its label."""
    sentence, start, end = candidate.sentence, candidate.start, candidate.end
    first, last = sentence.chunk_indices[start], sentence.chunk_indices[end - 1]
    is_aligned = sentence.chunks[first].start == start and sentence.chunks[last].end == end
    if first == last:
        return f"{'is' if is_aligned else 'embedded in'} {sentence.chunk_labels[first]}"
    pattern = _format_pattern(sentence.chunk_labels[first : last + 1])
    return f"{'embeds' if is_aligned else 'overlaps'} {pattern}"


def _get_chunk_labels_between(candidate: CandidateContext) -> list[str]:
    """Return the chunk labels from the span's nearer end to the predicate, inclusive."""
    sentence, predicate_index = candidate.sentence, candidate.predicate.word_index
    if candidate.start < predicate_index:
        left, right = candidate.end - 1, predicate_index
    else:
        left, right = predicate_index, candidate.start
    return sentence.chunk_labels[sentence.chunk_indices[left] : sentence.chunk_indices[right] + 1]


def get_chunk_pattern(candidate: CandidateContext) -> str:
    return _format_pattern(_get_chunk_labels_between(candidate))


def get_chunk_pattern_length(candidate: CandidateContext) -> str:
    return _bucketize_count(len(_get_chunk_labels_between(candidate)))


def get_clause_relative_position(candidate: CandidateContext) -> str:
    """Return the position of the span's enclosing clause relative to the predicate's."""
    sentence, start, end = candidate.sentence, candidate.start, candidate.end
    predicate_clauses = candidate.predicate.clauses
    clause = sentence.get_enclosing_clause(start)
    while clause.parent and (clause.end < end or (clause.start == start and clause.end == end)):
        clause = clause.parent
    if clause in predicate_clauses:
        depth = predicate_clauses.index(clause)
        if not depth:
            return "siblings"
        return f"{min(depth, 3)} above {sentence.get_shallow_label(predicate_clauses[depth - 1])}"
    if predicate_clauses[0] in clause.get_path_to_root():
        return f"below in {sentence.get_shallow_label(clause)}"
    return "otherwise"


def get_clause_coverage(candidate: CandidateContext) -> str:
    """Return how many quarters of the predicate's clause, on the span's side, the span covers."""
    predicate = candidate.predicate
    clause = predicate.clauses[0]
    if candidate.start < predicate.word_index:
        left, right = clause.start, predicate.chunk.start
    else:
        left, right = predicate.word_index + 1, clause.end
    covered_count = min(candidate.end, right) - max(candidate.start, left)
    return str(4 * covered_count // (right - left)) if covered_count > 0 else "none"


def get_negation(candidate: CandidateContext) -> str:
    return candidate.predicate.negation_value


def get_modal(candidate: CandidateContext) -> str:
    return candidate.predicate.modal_value


# Punyakanok, Roth and Yih (2008), sections 3.2.2 and 3.3


def get_shallow_phrase_type(candidate: CandidateContext) -> str:
    """Return the label of a matching clause or chunk, or else guess one from the first chunk."""
    sentence = candidate.sentence
    if candidate.node.end == candidate.end and candidate.node.children:
        return candidate.node.label
    first_label = sentence.chunk_labels[sentence.chunk_indices[candidate.start]]
    return first_label if first_label in ("VP", "PP", "SUB") else "NP"


def get_shallow_path(candidate: CandidateContext) -> str:
    return candidate.predicate.shallow_paths.format_path(candidate.node)


def get_shallow_subcategorization(candidate: CandidateContext) -> str:
    return candidate.predicate.shallow_subcategorization


def get_syntactic_frame(candidate: CandidateContext) -> str:
    """Return Xue and Palmer's sequence of the noun phrases, the predicate and the span."""
    symbols = {node.start: "np" for node in candidate.predicate.noun_phrases}
    symbols |= {candidate.predicate.word_index: "v", candidate.start: f"[{candidate.node.label}]"}
    return "_".join(symbols[word_index] for word_index in sorted(symbols))


# Yi and Palmer (2005), section 2.3


def get_distance(candidate: CandidateContext) -> str:
    word_index = candidate.predicate.word_index
    return _bucketize_count(max(word_index - candidate.end, candidate.start - word_index - 1))


def get_parent_preposition(candidate: CandidateContext) -> str:
    parent = candidate.node.parent
    if parent and parent.label == "PP":
        return candidate.sentence.words[find_head_index(parent)]
    return ""


def _find_content_word(candidate: CandidateContext, word_indices: range) -> str:
    """Return the first content word in the order of `word_indices`, or an empty string."""
    for index in word_indices:
        if candidate.sentence.tags[index].startswith(_CONTENT_TAG_PREFIXES):
            return candidate.sentence.words[index]
    return ""


def get_first_content_word(candidate: CandidateContext) -> str:
    return _find_content_word(candidate, range(candidate.start, candidate.end))


def get_last_content_word(candidate: CandidateContext) -> str:
    return _find_content_word(candidate, range(candidate.end - 1, candidate.start - 1, -1))


def get_left_sibling_type(candidate: CandidateContext) -> str:
    siblings = candidate.node.parent.children if candidate.node.parent else []
    return next((node.label for node in siblings if node.end == candidate.node.start), "")


def get_parent_type(candidate: CandidateContext) -> str:
    return candidate.node.parent.label if candidate.node.parent else ""


# Features that are in neither paper


def get_first_word(candidate: CandidateContext) -> str:
    return candidate.sentence.words[candidate.start]


def get_first_tag(candidate: CandidateContext) -> str:
    return candidate.sentence.tags[candidate.start]


def get_last_tag(candidate: CandidateContext) -> str:
    return candidate.sentence.tags[candidate.end - 1]


def get_object_head(candidate: CandidateContext) -> str:
    """Return the last word of the span's first noun chunk. In a PP, it heads the object."""
    sentence, start, end = candidate.sentence, candidate.start, candidate.end
    chunks = sentence.chunks[sentence.chunk_indices[start] : sentence.chunk_indices[end - 1] + 1]
    for chunk in chunks[:3]:
        if chunk.label == "NP":
            return sentence.words[min(chunk.end, end) - 1]
    return ""


def get_clause_alignment(candidate: CandidateContext) -> str:
    """Return whether the span starts a clause, ends one, and ends in one of the predicate's."""
    sentence, start, end = candidate.sentence, candidate.start, candidate.end
    starts_clause = sentence.get_enclosing_clause(start).start == start
    clause = sentence.get_enclosing_clause(end - 1)
    ends_clause = clause.end == end or (clause.end == end + 1 and sentence.tags[end] == ".")
    return f"{starts_clause} {ends_clause} {clause in candidate.predicate.clauses}"


ARGUMENT_FEATURES: Features[CandidateContext] = {
    "predicate": get_predicate_lemma,
    "predicate_tag": get_predicate_tag,
    "voice": get_voice,
    "phrase_type": get_phrase_type,
    "head_word": get_head_word,
    "head_tag": get_head_tag,
    "position": get_position,
    "path": get_path,
    "subcategorisation": get_subcategorization,
    "word_before": get_word_before,
    "second_word_before": get_second_word_before,
    "word_after": get_word_after,
    "second_word_after": get_second_word_after,
    "tag_before": get_tag_before,
    "second_tag_before": get_second_tag_before,
    "tag_after": get_tag_after,
    "second_tag_after": get_second_tag_after,
    "verb_class": get_first_verb_class,
    "verb_class_2": get_second_verb_class,
    "verb_class_3": get_third_verb_class,
    "length_in_words": get_length_in_words,
    "length_in_chunks": get_length_in_chunks,
    "chunk": get_chunk_relation,
    "chunk_pattern": get_chunk_pattern,
    "chunk_pattern_length": get_chunk_pattern_length,
    "clause_relative_position": get_clause_relative_position,
    "clause_coverage": get_clause_coverage,
    "negation": get_negation,
    "modal": get_modal,
    "shallow_phrase_type": get_shallow_phrase_type,
    "shallow_path": get_shallow_path,
    "shallow_subcategorisation": get_shallow_subcategorization,
    "syntactic_frame": get_syntactic_frame,
    "distance": get_distance,
    "parent_preposition": get_parent_preposition,
    "first_content_word": get_first_content_word,
    "last_content_word": get_last_content_word,
    "left_sibling_type": get_left_sibling_type,
    "parent_type": get_parent_type,
    "first_word": get_first_word,
    "first_tag": get_first_tag,
    "last_tag": get_last_tag,
    "object_head": get_object_head,
    "clause_edges": get_clause_alignment,
}
"""The keys are stored names: they are hashed into the weights of trained models."""
