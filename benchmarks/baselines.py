"""The speed baseline, AllenNLP's architecture: bert-base, with one forward pass per verb.

The weights are random, since speed does not depend on them. Only the network is timed, although
AllenNLP also tags each sentence with spaCy and decodes each verb's tags in Python.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched, groupby

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import BertConfig, BertModel

from spacy_srl.engine.threads import get_default_thread_count
from spacy_srl.learning.export.encoder import add_encoder_layers
from spacy_srl.learning.export.graph_builder import FLOAT, INT64, OnnxGraphBuilder
from spacy_srl.learning.export.model import collect_activation_statistics
from spacy_srl.ml.neural.onnx_session import OnnxSession

InputSequences = Sequence[Sequence[int]]
"""For each verb, the subword IDs of its sentence."""
_BATCH_SIZE = 32
_TAG_COUNT = 130


class BaselineNetwork(torch.nn.Module):
    """bert-base with a linear tagging layer."""

    def __init__(self) -> None:
        super().__init__()
        self.bert = BertModel(BertConfig(), add_pooling_layer=False)
        self.tags = torch.nn.Linear(self.bert.config.hidden_size, _TAG_COUNT)
        self.eval()

    @torch.inference_mode()
    def run_pytorch(self, sequences: InputSequences) -> None:
        """Run the network on `sequences` in padded batches, and discard the output."""
        for batch in batched(sorted(sequences, key=len), _BATCH_SIZE, strict=False):
            ids = pad_sequence(list(map(torch.tensor, batch)), batch_first=True)
            self.tags(self.bert(ids, attention_mask=ids > 0).last_hidden_state).softmax(-1)

    def build_onnx_runner(self) -> Callable[[InputSequences], None]:
        """Export the network with spacy-srl's optimizations: int8, no padding, all cores."""
        statistics = collect_activation_statistics(
            self, lambda: self.bert(torch.randint(1000, 9000, (4, 32)))
        )
        # The rounding method does not affect speed, and GPTQ takes long on matrices of this size.
        statistics = {name: entry._replace(gram_matrix=None) for name, entry in statistics.items()}
        weights = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
        builder = OnnxGraphBuilder(weights, statistics, ids=INT64)
        hidden_states = add_encoder_layers(builder, "bert.", self.bert.config)
        probabilities = builder.add_node("Softmax", builder.add_linear("tags", hidden_states))
        session = OnnxSession(builder.serialize_graph(tags=(probabilities, FLOAT)))

        def run_onnx(sequences: InputSequences) -> None:
            batches = [
                batch
                for _, group in groupby(sorted(sequences, key=len, reverse=True), len)
                for batch in batched(group, _BATCH_SIZE, strict=False)
            ]
            with ThreadPoolExecutor(get_default_thread_count()) as executor:
                list(executor.map(lambda batch: session(ids=np.array(batch)), batches))

        return run_onnx
