"""The linear models' features still produce the keys under which trained weights are stored.

A changed key raises no error and may cost only a little accuracy. feature_keys.json has sample
trees and, for each classifier, a checksum of each template's keys on them. Change a checksum only
together with the weights, because users' saved models depend on the keys too.
"""

import zlib
from itertools import combinations
from pathlib import Path

import pytest
import srsly

from spacy_srl.core.batch import Parse
from spacy_srl.core.trees import Tree
from spacy_srl.engine.loading import open_model, read_model_files
from spacy_srl.ml.linear import shallow_syntax
from spacy_srl.ml.linear.feature_sets import SHALLOW_BOUNDARY_FEATURES
from spacy_srl.ml.linear.predicate_features import DETECTOR_FEATURES, SENSE_FEATURES, WordContext
from spacy_srl.ml.linear.shallow_syntax import TaggedSentence, TokenContext

REFERENCE = srsly.read_json(Path(__file__).with_name("feature_keys.json"))


def iter_shallow_inputs(model, predicates):
    """Yield the name, feature set and sample items of each classifier that only `shallow` has."""
    sentences = []
    for sample in REFERENCE["samples"]:
        sentence = TaggedSentence.from_words(sample["words"].split(), model.lexicon)
        sentence.set_tags(sample["tags"].split())
        sentence.set_chunks(sample["chunk_tags"].split())
        sentences.append(sentence)
    tokens = shallow_syntax.build_token_contexts(sentences)
    clauses = [
        TokenContext(sentence, start, last_index)
        for sentence in sentences
        for start, last_index in combinations(range(len(sentence)), 2)
    ]
    words = [word for predicate in predicates for word in model.build_boundary_contexts(predicate)]
    for name, features, manifest_key in (
        ("tagger", shallow_syntax.TAGGER_FEATURES, "tags"),
        ("chunker", shallow_syntax.CHUNKER_FEATURES, "chunks"),
    ):
        yield name, features, tokens
        yield name, shallow_syntax.PREVIOUS_LABEL_FEATURES, model.archive.manifest[manifest_key]
    yield "clause_edges", shallow_syntax.CLAUSE_BOUNDARY_FEATURES, tokens
    yield "clauses", shallow_syntax.CLAUSE_FEATURES, clauses
    yield "boundaries", SHALLOW_BOUNDARY_FEATURES, words


def iter_inputs(model):
    """Yield the name, feature set and sample items of each classifier of `model`."""
    words = []
    for sample in REFERENCE["samples"]:
        constituents = list(map(tuple, sample["constituents"]))
        tree = Tree(sample["words"].split(), sample["tags"].split(), constituents)
        sentence = model.get_sentence_context(Parse.from_tree(tree))
        words += [WordContext(sentence, index) for index in range(sentence.length)]
    predicates = [
        sentence.get_predicate_context(index)
        for sentence, index in words
        if sentence.tags[index].startswith("VB")
    ]
    senses = [
        candidate
        for predicate in predicates
        for candidate in model.build_sense_candidates(predicate, "verb")
    ]
    candidates = [
        model.build_candidate_context(predicate, start, end)
        for predicate in predicates
        for start, end in combinations(range(predicate.sentence.length + 1), 2)
        if not start <= predicate.word_index < end
    ]
    yield "detector", DETECTOR_FEATURES, words
    yield "senses", SENSE_FEATURES, senses
    yield "identifier", model.identifier_features, candidates
    yield "classifier", model.classifier_features, candidates
    if model.has_parser:
        yield from iter_shallow_inputs(model, predicates)


@pytest.fixture(scope="module", params=["linear", "shallow"])
def model(request):
    return open_model(read_model_files(request.param))


@pytest.fixture(scope="module")
def sample_keys(model):
    """The keys of the sample items, by classifier name and template."""
    return {
        (name, " ".join(template)): keys
        for name, features, items in iter_inputs(model)
        for template, keys in zip(features.templates, features.compute_keys(items).T, strict=True)
    }


def test_feature_keys_match_stored_checksums(model, sample_keys):
    checksums = {}
    for (name, template), keys in sample_keys.items():
        checksums.setdefault(name, {})[template] = zlib.crc32(keys.astype("<u4").tobytes())
    assert checksums == REFERENCE["checksums"][model.archive.manifest["type"]]


def test_every_classifier_and_template_uses_bundled_weights(model, sample_keys):
    assert {name for name, _ in sample_keys} == model.classifiers.keys()
    for (name, template), keys in sample_keys.items():
        classifier = model.classifiers[name]
        assert classifier.weights[classifier.find_rows(keys)].any(), (name, template)
