"""The PyTorch network, its ONNX export and benepar compute the same results."""

import json
import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
from spacy.tokens import Token

from spacy_srl import ModelError
from spacy_srl.core.batch import Batch, Words
from spacy_srl.engine.labeler import STAGES, Labeler
from spacy_srl.engine.loading import Loader, open_model, read_model_files
from spacy_srl.engine.options import Options
from spacy_srl.ml.model_archive import ModelArchive
from spacy_srl.ml.neural import encoding
from spacy_srl.ml.neural.batch_indices import BatchIndices, compute_cell_index
from tests.gold import GOLD_DOCS
from tests.helpers import build_pipeline, get_role_texts, import_or_skip
from tests.training.tiny_corpus import NAMES, NOUNS, TIME_WORDS, VERB_LEMMAS, generate_sentence

pytestmark = pytest.mark.slow

torch = import_or_skip("torch")
import_or_skip("transformers")

VOCABULARY = [*NAMES, *NOUNS, *VERB_LEMMAS, *TIME_WORDS, "the", ".", "unknown"]
# The parser is uncertain about random words, so its best spans cross and exercise the decoder.
RANDOM_SENTENCES = [random.Random(seed).choices(VOCABULARY, k=1 + seed % 14) for seed in range(80)]


@pytest.fixture(scope="module")
def tiny_network(project):
    from spacy_srl.learning.serialization import load_network

    return load_network(project.output_directory / "trained/neural")


@pytest.fixture(scope="module")
def tiny_float_model(tiny_network):
    """The tiny network, exported without quantization."""
    from spacy_srl.learning.export.model import export_network

    return open_model(export_network(tiny_network, []))


@pytest.fixture(scope="module")
def bundled_network():
    """The bundled network. Unlike the tiny one, it has several rolesets for a lemma."""
    from spacy_srl.learning.export.model import restore_network

    network = restore_network(read_model_files("neural"))
    network.factuality_calibration = None
    return network


@pytest.fixture(scope="module")
def onnx_outputs(bundled_network):
    """The bundled network's float export, and the batch that it classifies.

    Every word is a predicate: where the network is uncertain, an export bug changes its choice.
    """
    from spacy_srl.learning.export.model import export_network

    loader = Loader({"./float": export_network(bundled_network, [])})
    labeler = Labeler(Options(model="./float"), loader)
    sentences = [[token.text for token in doc] for doc in GOLD_DOCS]
    batch = Batch(Words(sentences), [range(len(words)) for words in sentences])
    return labeler.system.model, labeler(batch, STAGES[:3])


@pytest.fixture(scope="module")
def torch_outputs(bundled_network, onnx_outputs):
    """The word logits, predicate inputs and predicate encoding of the same batch in PyTorch."""
    from spacy_srl.learning.data.network_inputs import EncoderInputs, PredicateInputs, WordInputs

    network, (_, batch) = bundled_network, onnx_outputs
    sentences, predicates = batch.words.sentences, batch.predicates
    positions = predicates.sentence_indices, predicates.word_indices
    indices = BatchIndices(list(map(len, sentences)))
    word_inputs = WordInputs.from_sentences(sentences, indices, network.lexicon)
    is_frame_example = np.zeros(len(predicates.word_indices), bool)
    predicate_inputs = PredicateInputs.from_sentences(
        sentences, indices, network.lexicon, positions, is_frame_example
    )
    encoder_inputs = EncoderInputs.from_sentences(sentences, network.subword_tokenizer)
    with torch.no_grad():
        vectors = network.encode_words(encoder_inputs)
        priors = network.score_chart(vectors, word_inputs.fencepost_indices)[1]
        word_logits = network.score_words(vectors[word_inputs.word_rows], word_inputs.pos_bits)
        predicate_encoding = network.encode_predicates(vectors, priors, predicate_inputs)
    return word_logits, predicate_inputs, predicate_encoding


def test_exported_parser_matches_benepar(project, tiny_float_model, monkeypatch):
    from spacy_srl.ml.benepar import BeneparParser

    monkeypatch.setattr(encoding, "MIN_BOUNDARY_PROBABILITY", -1)
    parses = tiny_float_model.parse(Words(RANDOM_SENTENCES))
    benepar_parser = BeneparParser(str(project.output_directory / "trained/neural"))
    expected_trees = benepar_parser.parse_trees(RANDOM_SENTENCES)
    assert [str(parse.tree) for parse in parses] == [str(tree) for tree in expected_trees]
    assert any(
        len(parse.tree.constituents) < sum(margin > 0 for margin in parse.chart.margins)
        for parse in parses
    )


def test_exported_detector_matches_torch_kind_probabilities(onnx_outputs, torch_outputs):
    (model, batch), (word_logits, _, _) = onnx_outputs, torch_outputs
    probabilities = model.get_encoding(batch.words).detector_output.kind_probabilities
    assert set(probabilities.argmax(1)) == {0, 1, 2, 3, 4}
    np.testing.assert_allclose(probabilities, word_logits.kinds.softmax(-1), atol=1e-4)


def test_exported_case_boundary_and_factuality_layers_match_torch(project):
    from spacy_srl.learning.data.network_inputs import EncoderInputs, WordInputs
    from spacy_srl.learning.export.model import export_network
    from spacy_srl.learning.serialization import load_network

    network = load_network(project.output_directory / "trained/finished")
    indices = BatchIndices(list(map(len, RANDOM_SENTENCES)))
    word_inputs = WordInputs.from_sentences(RANDOM_SENTENCES, indices, network.lexicon)
    encoder_inputs = EncoderInputs.from_sentences(RANDOM_SENTENCES, network.subword_tokenizer)
    with torch.no_grad():
        vectors = network.encode_words(encoder_inputs)
        logits = network.score_words(vectors[word_inputs.word_rows], word_inputs.pos_bits)
    model = open_model(export_network(network, []))
    output = model.get_encoding(Words(RANDOM_SENTENCES)).detector_output
    for actual, expected_logits in [
        (output.boundary_probabilities, logits.boundaries),
        (output.happened_probabilities, logits.factuality),
    ]:
        np.testing.assert_allclose(actual, expected_logits.sigmoid(), atol=1e-4)
    assert not np.array_equal(*model.encoder.compute_vectors([["Ann", "sold"], ["ann", "sold"]]))


def test_exported_classifier_matches_torch_role_probabilities(
    bundled_network, onnx_outputs, torch_outputs
):
    (_, batch), (_, predicate_inputs, predicate_encoding) = onnx_outputs, torch_outputs
    predicate_indices, starts, ends = map(torch.tensor, batch.candidates.spans)
    lexicon = bundled_network.lexicon
    roleset_ids = [1 + lexicon.roleset_ids.get(name, -1) for name in batch.predicates.rolesets]
    with torch.no_grad():
        logits = bundled_network.score_roles(
            predicate_encoding,
            predicate_inputs,
            torch.tensor(roleset_ids),
            predicate_indices,
            compute_cell_index(starts, ends),
        )
    assert len(predicate_indices) > 300
    np.testing.assert_allclose(
        batch.candidates.probabilities, logits.softmax(-1)[:, 1:], atol=1.2e-3
    )


def test_exported_model_selects_same_rolesets_as_torch(
    bundled_network, onnx_outputs, torch_outputs
):
    (_, batch), (_, predicate_inputs, predicate_encoding) = onnx_outputs, torch_outputs
    with torch.no_grad():
        option_ids, option_mask = predicate_inputs.get_roleset_options()
        logits = bundled_network.score_rolesets(predicate_encoding, predicate_inputs)
        best_ids = option_ids.gather(1, logits.argmax(1, keepdim=True))[:, 0]
    sentences, lexicon = batch.words.sentences, bundled_network.lexicon
    roleset_pairs = [
        (roleset, lexicon.rolesets[best_id - 1])
        for (sentence_index, word_index), kind, roleset, best_id, option_count in zip(
            batch.get_predicate_positions(),
            batch.predicates.kinds,
            batch.predicates.rolesets,
            best_ids,
            option_mask.sum(1),
            strict=True,
        )
        if len(lexicon.find_senses(sentences[sentence_index], word_index, kind)) == option_count > 1
    ]
    assert sum(not roleset.endswith(".01") for roleset, _ in roleset_pairs) >= 20
    assert [(actual, expected) for actual, expected in roleset_pairs if actual != expected] == []


def test_sparse_chart_gives_same_priors_and_trees_as_dense_chart(tiny_float_model, monkeypatch):
    words = Words([[row[0] for row in generate_sentence(random.Random(n))] for n in range(30)])
    encoder = tiny_float_model.encoder
    sparse = encoder.encode_batch(words)
    monkeypatch.setattr(encoding, "MIN_BOUNDARY_PROBABILITY", -1)
    dense = encoder.encode_batch(words)
    assert np.isnan(sparse.priors).mean() > 0.25
    np.testing.assert_array_equal(encoder.compute_all_priors(sparse), dense.priors)
    assert [parse.tree for parse in sparse.parses] == [parse.tree for parse in dense.parses]


def test_structured_pruning_removes_heads_and_units(tiny_network):
    layers = tiny_network.parser.pretrained_model.encoder.layer
    assert [len(layer.intermediate.dense.weight) for layer in layers] == [64, 64]
    # Pruning keeps the two most important of the four heads, and at least one in each layer.
    head_counts = sorted(len(layer.attention.self.query.weight) / 16 for layer in layers)
    assert head_counts in ([1, 1], [1, 2])


def test_restored_bundled_encoder_matches_quantized_encoder(bundled_network):
    from spacy_srl.learning.data.network_inputs import EncoderInputs

    words = "The bank lent the farmer some money on Monday .".split()
    encoder_inputs = EncoderInputs.from_sentences([words], bundled_network.subword_tokenizer)
    with torch.no_grad():
        restored = bundled_network.encode_words(encoder_inputs).numpy()
    (expected,) = open_model(read_model_files("neural")).encoder.compute_vectors([words])
    assert np.square(restored - expected).sum() < 0.01 * np.square(expected).sum()


def test_bundled_quantized_weights_cannot_overflow_int16_sums():
    import onnx

    graph = onnx.load_from_string(read_model_files("neural").contents["encoder.onnx"]).graph
    initializers = {tensor.name: tensor for tensor in graph.initializer}
    matrices = [
        onnx.numpy_helper.to_array(tensor)
        for name, tensor in initializers.items()
        if f"{name}.outputs" in initializers
    ]
    assert 2 * 255 * max(int(np.abs(matrix).max()) for matrix in matrices) < 2**15


@pytest.mark.parametrize("lowercase", [True, False])
def test_restore_network_preserves_tokenizer_casing(tiny_float_model, lowercase):
    from spacy_srl.learning.export.model import restore_network

    archive = tiny_float_model.archive
    tokenizer_config = json.loads(archive.contents["tokenizer.json"])
    tokenizer_config["normalizer"]["lowercase"] = lowercase
    contents = archive.contents | {"tokenizer.json": json.dumps(tokenizer_config).encode()}
    tokenizer = restore_network(ModelArchive.create(archive.manifest, contents)).subword_tokenizer
    sequences = [tokenizer.encode_sentence([word]) for word in ("Ann", "ann")]
    capitalized_ids, lowercase_ids = tokenizer.build_encoder_inputs(sequences, 3)["ids"]
    assert np.array_equal(capitalized_ids, lowercase_ids) == lowercase


def test_restore_network_recovers_every_exported_weight(tiny_network):
    from spacy_srl.learning.export.model import export_network, restore_network

    def get_weights(network):
        """The export stores only the sum of the two biases of each LSTM."""
        state = dict(network.state_dict())
        for lstm in ("forward_lstm", "backward_lstm"):
            state[lstm] = state.pop(f"{lstm}.bias_ih_l0") + state.pop(f"{lstm}.bias_hh_l0")
        return state

    expected = get_weights(tiny_network)
    restored = get_weights(restore_network(export_network(tiny_network, [])))
    differing_names = {name for name in expected if not torch.equal(expected[name], restored[name])}
    assert {name for name in differing_names if "pooler" not in name} <= {"frame_example_embedding"}


def test_restore_network_with_unmatched_weight_raises():
    """Skipping the weight would silently leave its layer with random values."""
    import onnx

    from spacy_srl.learning.export.model import restore_network

    archive = read_model_files("neural")
    model = onnx.load_from_string(archive.contents["classifier.onnx"])
    bias = next(tensor for tensor in model.graph.initializer if tensor.name.endswith(".bias"))
    bias.name = "renamed.bias"
    contents = archive.contents | {"classifier.onnx": model.SerializeToString()}
    with pytest.raises(ModelError, match="renamed"):
        restore_network(ModelArchive.create(archive.manifest, contents))


@pytest.mark.parametrize(
    "interrupted_step", [4, 45, 55], ids=["pruning", "focused_phase", "weight_averaging"]
)
def test_train_network_resumed_run_matches_uninterrupted_run(
    project, tmp_path, monkeypatch, interrupted_step
):
    from spacy_srl.learning import trainer
    from spacy_srl.learning.config import TrainingConfig
    from spacy_srl.learning.data.batch_sampler import BatchSampler, WeightedDataset
    from spacy_srl.learning.data.examples import build_gold_example
    from spacy_srl.learning.evaluation import read_gold_sentences
    from spacy_srl.learning.losses import compute_losses
    from spacy_srl.learning.serialization import load_network

    config = replace(
        TrainingConfig.from_yaml(project.directory / "configs/large.yml"),
        batch_subwords=1,
        kept_units=0.5,
        kept_heads=0.5,
        focused=0.4,
        weight_averaging_fraction=0.2,
    )
    sentences = read_gold_sentences(project.output_directory / "corpus/ewt-train.conll")[:64]
    monkeypatch.setattr(trainer, "CHECKPOINT_INTERVAL_SECONDS", 0)

    def run_training(checkpoint_name, max_steps):
        """Return the final weights and the step count. Raise InterruptedError after `max_steps`."""
        step_count = 0

        def compute_losses_or_interrupt(*arguments):
            nonlocal step_count
            if step_count == max_steps:
                raise InterruptedError
            step_count += 1
            return compute_losses(*arguments)

        network = load_network(project.output_directory / "trained/teacher")
        examples = [
            build_gold_example(sentence, "all", network.labels, network.lexicon)
            for sentence in sentences
        ]
        sampler = BatchSampler([WeightedDataset("", examples, 1)], len)
        monkeypatch.setattr(trainer, "compute_losses", compute_losses_or_interrupt)
        trainer.train_network(network, sampler, config, tmp_path / checkpoint_name)
        return network.state_dict(), step_count

    expected, total_steps = run_training("uninterrupted", 999)
    with pytest.raises(InterruptedError):
        run_training("resumed", interrupted_step)
    resumed, _ = run_training("resumed", total_steps - interrupted_step)
    assert all(torch.equal(expected[name], resumed[name]) for name in expected)


def test_parser_option_accepts_benepar_checkpoint_path_or_name(project, tmp_path, monkeypatch):
    import nltk

    checkpoint_directory = project.output_directory / "trained/neural"
    shutil.copytree(checkpoint_directory, tmp_path / "models/tiny_parser")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path), str(project.output_directory)])
    for parser in (str(checkpoint_directory), "tiny_parser"):
        doc = build_pipeline(model="linear", parser=parser)("Ann sold the boat.")
        assert get_role_texts(doc, "sold") == {"ARG0": "Ann", "ARG1": "the boat"}
    assert not Token.has_extension("parse_string")
    with pytest.raises(ModelError, match=r"benepar\.download"):
        build_pipeline(parser="benepar_absent")("Ann left.")


def test_benepar_parser_accepts_sentence_above_encoder_subword_limit(project):
    text = "Ann sold the " + " ".join(["paint" + "ed" * 9] * 100)
    nlp = build_pipeline(model="linear", parser=str(project.output_directory / "trained/neural"))
    assert " ".join(nlp(text)._.srl_trees[0].words) == text
