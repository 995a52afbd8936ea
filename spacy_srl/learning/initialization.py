"""Weight initialization from roleset descriptions and from a teacher network."""

from collections.abc import Mapping, Sequence
from itertools import batched

import torch

from spacy_srl.learning.data.examples import TrainingExample
from spacy_srl.learning.data.network_inputs import EncoderInputs
from spacy_srl.learning.network import Network

_GLOSS_EMBEDDING_STD = 0.15
_RIDGE_PENALTY = 0.05
_SENTENCES_PER_BATCH = 32
_ENCODER_PREFIXES = ("parser.pretrained_model.", "parser.project_pretrained.")


def _compute_mean_embeddings(network: Network, texts: Sequence[str]) -> torch.Tensor:
    """Average the encoder's subword embeddings of each of `texts`: [text_count, hidden_size]."""
    embeddings = network.parser.pretrained_model.get_input_embeddings().weight
    tokenizer = network.parser.retokenizer.tokenizer
    ids_per_text = tokenizer(list(texts), add_special_tokens=False).input_ids
    return torch.stack([embeddings[subword_ids or [0]].mean(0) for subword_ids in ids_per_text])


@torch.no_grad()
def initialize_from_glosses(network: Network, glosses: Mapping[str, str]) -> None:
    """Initialize roleset embeddings with the principal components of their `glosses`.

    Rolesets with similar descriptions get similar embeddings, which helps to predict rare ones.
    """
    lexicon = network.lexicon
    rolesets = [roleset for roleset in lexicon.rolesets if roleset in glosses]
    means = _compute_mean_embeddings(network, [glosses[roleset] for roleset in rolesets])
    components = torch.linalg.svd(means - means.mean(0), full_matrices=False).U
    components = components[:, : network.architecture.roleset_width]
    roleset_ids = [1 + lexicon.roleset_ids[roleset] for roleset in rolesets]
    name_feature_ids = network.roleset_feature_ids[roleset_ids, 0]
    network.roleset_feature_embedding.weight[name_feature_ids, : components.shape[1]] = (
        _GLOSS_EMBEDDING_STD * components / components.std()
    )


@torch.no_grad()
def initialize_from_teacher(
    network: Network, teacher: Network, examples: Sequence[TrainingExample]
) -> None:
    """Copy the head weights of `teacher` that have the same shape in `network`.

    These heads work as soon as the network's word vectors approach the teacher's, so the encoder's
    output projection is fitted to the teacher vectors of `examples` by ridge regression.
    """
    state = network.state_dict()
    head_weights = {
        name: weight
        for name, weight in teacher.state_dict().items()
        if name in state
        and state[name].shape == weight.shape
        and not name.startswith(_ENCODER_PREFIXES)
    }
    network.load_state_dict(head_weights, strict=False)

    projection, projection_inputs = network.parser.project_pretrained, []
    hook = projection.register_forward_pre_hook(lambda _, args: projection_inputs.append(args[0]))
    for batch in batched(examples, _SENTENCES_PER_BATCH, strict=False):
        sentences = [example.words for example in batch]
        encoder_inputs = EncoderInputs.from_sentences(sentences, network.subword_tokenizer)
        network.eval().encode_words(encoder_inputs)
    hook.remove()
    inputs = torch.cat(projection_inputs)
    targets = torch.cat([torch.tensor(example.teacher_vectors).float() for example in examples])
    gram_matrix = inputs.T @ inputs
    penalty = _RIDGE_PENALTY * gram_matrix.diagonal().mean() * torch.eye(len(gram_matrix))
    projection.weight.copy_(torch.linalg.solve(gram_matrix + penalty, inputs.T @ targets).T)
