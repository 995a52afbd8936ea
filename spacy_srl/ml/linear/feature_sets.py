"""The features and conjunctions of each argument classifier, by stored name.

The 2008 paper conjoins every pair of features. These are the conjunctions whose gain in accuracy
justifies their cost.
"""

from collections.abc import Sequence

from spacy_srl.ml.linear.argument_features import ARGUMENT_FEATURES
from spacy_srl.ml.linear.context import CandidateContext
from spacy_srl.ml.linear.hashed_classifier import FeatureSet

_CONTEXT_NAMES = (
    "word_before",
    "second_word_before",
    "word_after",
    "second_word_after",
    "tag_before",
    "second_tag_before",
    "tag_after",
    "second_tag_after",
)
_PER_WORD_NAMES = (
    "predicate",
    "predicate_tag",
    "voice",
    "head_word",
    "head_tag",
    "position",
    "distance",
    "chunk",
    "chunk_pattern",
    "clause_relative_position",
    "clause_edges",
    *_CONTEXT_NAMES,
)
_SHARED_NAMES = (
    *_PER_WORD_NAMES,
    "verb_class",
    "verb_class_2",
    "verb_class_3",
    "length_in_words",
    "length_in_chunks",
    "chunk_pattern_length",
    "clause_coverage",
    "negation",
    "modal",
    "first_word",
    "first_tag",
    "last_tag",
    "object_head",
)
_FULL_NAMES = (*_SHARED_NAMES, "phrase_type", "path", "subcategorisation", "parent_preposition")
_SHALLOW_NAMES = (
    *_SHARED_NAMES,
    "shallow_phrase_type",
    "shallow_path",
    "shallow_subcategorisation",
)

_IDENTIFIER_CONJUNCTIONS = (
    "predicate phrase_type",
    "predicate head_word",
    "predicate path",
    "path voice",
    "path head_word",
    "path head_tag",
    "path position",
    "path subcategorisation",
    "path word_before",
    "path tag_after",
    "path chunk_pattern_length",
    "phrase_type position voice",
    "chunk_pattern position voice",
    "chunk_pattern chunk",
    "head_word position voice",
    "clause_relative_position position phrase_type",
    "verb_class path",
    "predicate_tag path",
    "distance position phrase_type",
)
_CLASSIFIER_CONJUNCTIONS = (
    "predicate position voice",
    "predicate phrase_type position",
    "predicate first_word position",
    "predicate head_word",
    "predicate object_head",
    "predicate path",
    "path voice position",
    "path head_word",
    "phrase_type position voice",
    "head_word position voice",
    "first_word object_head",
    "first_word phrase_type voice",
    "head_tag position voice",
    "predicate subcategorisation position",
    "chunk_pattern position voice",
    "predicate chunk_pattern position",
    "head_word word_before",
    "first_word word_after",
    "first_word chunk",
    "path word_after",
    *(
        f"verb_class{suffix} {other_names}"
        for suffix in ("", "_2", "_3")
        for other_names in ("position voice", "first_word position")
    ),
    "verb_class phrase_type position",
)
_BOUNDARY_CONJUNCTIONS = (
    "word_before first_word",
    "tag_before first_tag position",
    "last_tag tag_after position",
    "last_tag word_after clause_edges",
    "chunk position voice",
    "chunk tag_after position",
    "chunk clause_edges position",
    "clause_coverage position chunk_pattern",
    "predicate word_after position",
    "predicate chunk",
    "predicate chunk_pattern",
)


def _build_feature_set(
    names: Sequence[str], conjunctions: Sequence[str]
) -> FeatureSet[CandidateContext]:
    """Build the set of the features that have the stored `names`, with `conjunctions`."""
    return FeatureSet({name: ARGUMENT_FEATURES[name] for name in names}, conjunctions)


def _convert_to_shallow(conjunctions: Sequence[str]) -> list[str]:
    """Replace each feature in `conjunctions` that needs a full parse with its shallow version."""
    full_parse_names = ("path", "phrase_type", "subcategorisation")
    return [
        " ".join(f"shallow_{name}" if name in full_parse_names else name for name in names)
        for names in map(str.split, conjunctions)
    ]


FULL_IDENTIFIER_FEATURES = _build_feature_set(
    _FULL_NAMES,
    (*_IDENTIFIER_CONJUNCTIONS, "predicate parent_preposition", "path parent_preposition"),
)
FULL_CLASSIFIER_FEATURES = _build_feature_set(
    (
        *_FULL_NAMES,
        "syntactic_frame",
        "first_content_word",
        "last_content_word",
        "left_sibling_type",
        "parent_type",
    ),
    (
        *_CLASSIFIER_CONJUNCTIONS,
        "predicate syntactic_frame",
        "syntactic_frame voice",
        "verb_class syntactic_frame",
        "predicate parent_preposition",
        "head_word parent_type",
        "head_word last_content_word",
        "phrase_type left_sibling_type parent_type",
    ),
)
SHALLOW_IDENTIFIER_FEATURES = _build_feature_set(
    _SHALLOW_NAMES, _convert_to_shallow(_IDENTIFIER_CONJUNCTIONS + _BOUNDARY_CONJUNCTIONS)
)
SHALLOW_CLASSIFIER_FEATURES = _build_feature_set(
    _SHALLOW_NAMES, _convert_to_shallow(_CLASSIFIER_CONJUNCTIONS + _BOUNDARY_CONJUNCTIONS[:8])
)
SHALLOW_BOUNDARY_FEATURES = _build_feature_set(
    (*_PER_WORD_NAMES, "shallow_path"),
    (
        "chunk_pattern position voice",
        "chunk_pattern head_tag tag_before",
        "chunk_pattern head_tag tag_after",
        "shallow_path position clause_edges",
        "shallow_path position tag_before",
        "shallow_path position tag_after",
        "head_tag tag_before position",
        "head_tag tag_after position",
        "head_word position voice",
        "word_before position voice",
        "word_after position voice",
        "predicate head_word",
        "predicate word_after",
        "predicate chunk_pattern position",
        "distance position voice",
        "clause_relative_position position clause_edges",
        "chunk_pattern word_before",
        "chunk_pattern word_after",
        "chunk_pattern head_word",
    ),
)
