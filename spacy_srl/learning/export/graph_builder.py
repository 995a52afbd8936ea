"""Construction of ONNX graphs with named weights, and recovery of the weights from a graph."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnx_ir as ir
from numpy.typing import NDArray
from onnx import numpy_helper
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxscript import GraphBuilder

from spacy_srl.core.ragged import FloatArray
from spacy_srl.learning.export.quantization import (
    ActivationStatistics,
    quantize_layers,
    quantize_rows,
)

FLOAT, INT64 = ir.DataType.FLOAT, ir.DataType.INT64
CONTRIB_DOMAIN = "com.microsoft"
"""The domain of ONNX Runtime's fused operators."""
CUSTOM_ROLESET_INDICES_NAME = "places"
"""The stored name of `Network.custom_roleset_indices`, which is derived from the lexicon."""
_CONSTANT_NAME = re.compile(rf"c\d+|{CUSTOM_ROLESET_INDICES_NAME}")
"""The names of initializers that are not weights."""

# A quantized weight's scales are stored under its name, followed by these suffixes.
_ROW_SCALES_SUFFIX = ".rows"
_OUTPUT_SCALES_SUFFIX = ".outputs"
_INPUT_SCALES_SUFFIX = ".inputs"
_INPUT_STEP_SUFFIX = ".step"

_UNSMOOTHED_LAYERS = re.compile(
    r".*(output\.dense|\.gates)|boundary_projection|role_hidden|parser\.f_label\.3"
)
"""Layers whose input channels are similar enough to share one scale, which saves an operator."""

type Value = Any
"""An onnxscript value, the name of a graph input, a constant, or None for an omitted operand."""


class QuantizedOperands(NamedTuple):
    """The operands of an int8 matrix product."""

    input: Value
    zero_point: Value
    weight: Value
    weight_scale: Value


class OnnxGraphBuilder:
    """Build one ONNX graph from a network's weights.

    Layers that have `statistics` are stored in int8, and other matrices in float16. If
    `statistics` is empty, all weights are stored in float32.

    Args:
        weights: The network's state dict, as arrays.
        statistics: The input statistics of the layers to quantize, by layer name.
        get_stored_name: Maps a key of `weights` to its initializer name. The default is the key.
        **input_types: The name and type of each graph input.
    """

    def __init__(
        self,
        weights: Mapping[str, FloatArray],
        statistics: Mapping[str, ActivationStatistics],
        get_stored_name: Callable[[str], str] = str,
        /,
        **input_types: ir.DataType,
    ) -> None:
        self.weights = weights
        self.statistics = statistics
        self._get_stored_name = get_stored_name
        opsets = {"": 17, CONTRIB_DOMAIN: 1}
        self._graph = ir.Graph([], [], nodes=[], opset_imports=opsets, name="srl")
        self._root_builder = GraphBuilder(self._graph)
        self._operators = self._root_builder.op
        self._inputs = {
            name: self._root_builder.input(name, dtype) for name, dtype in input_types.items()
        }

    def add_initializer(self, array: NDArray[Any], stored_name: str) -> Value:
        """Add `array` as the initializer `stored_name`, unless the graph already has that name."""
        existing = self._graph.initializers.get(stored_name)
        return existing or self._root_builder.initializer(ir.tensor(array), stored_name)

    def _resolve_operand(self, value: Value) -> Value:
        """Convert an input name or a constant to a graph value.

        onnxscript would cast a Python number at run time if it cannot infer the operator's type.
        """
        if value is None or isinstance(value, str | ir.Value):
            return self._inputs[value] if isinstance(value, str) else value
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        return self.add_initializer(array, f"c{len(self._graph.initializers)}")

    def add_node(self, operator: str, *inputs: Value, **attributes: Any) -> Value:
        """Add a node of type `operator`, and return its output or outputs."""
        return getattr(self._operators, operator)(*map(self._resolve_operand, inputs), **attributes)

    def add_scan(
        self, add_step: Callable[..., list[Value]], sequences: Value, state_count: int, width: int
    ) -> Value:
        """Add a recurrence over `sequences` [step_count, batch_size, input_width].

        The states start at zero, and `add_step(*states, step_input)` returns the next states.
        Return the first state after each step: [step_count, batch_size, width].
        """

        def build_body(body_operators: Any, *inputs: Value) -> list[Value]:
            self._operators = body_operators
            next_states = add_step(*inputs)
            self._operators = self._root_builder.op
            return [*next_states, body_operators.Identity(next_states[0])]

        batch_size = self.add_node("Shape", sequences, start=1, end=2)
        state_shape = self.add_node("Concat", batch_size, [width], axis=0)
        initial_states = [self.add_node("ConstantOfShape", state_shape)] * state_count
        value_count = state_count + 1
        # The value names are stored in the graph, so they affect a model's checksum.
        inputs = [ir.val(f"taken{index}", FLOAT) for index in range(value_count)]
        outputs = [ir.val(f"given{index}", FLOAT, ["batch", width]) for index in range(value_count)]
        body = self._root_builder.subgraph(build_body, inputs, outputs, name="step")
        return self.add_node(
            "Scan", *initial_states, sequences, body=body, num_scan_inputs=1, _outputs=value_count
        )[-1]

    def slice_columns(self, value: Value, start: int, end: int) -> Value:
        """Add `value[..., start:end]`."""
        return self.add_node("Slice", value, [start], [end], [-1])

    def add_weight(self, name: str) -> Value:
        """Add `weights[name]` as a float32 value. A quantized graph stores a matrix in float16."""
        array, stored_name = self.weights[name], self._get_stored_name(name)
        if not self.statistics or array.ndim < 2:
            return self.add_initializer(array, stored_name)
        initializer = self.add_initializer(array.astype(np.float16), stored_name)
        return self.add_node("Cast", initializer, to=FLOAT)

    def add_embedding(self, layer: str, ids: Value) -> Value:
        """Look up `ids` in the embedding `layer`, which is large enough to be stored in int8."""
        name = f"{layer}.weight"
        if not self.statistics:
            return self.add_node("Gather", self.add_weight(name), ids)
        matrix, scales = quantize_rows(self.weights[name])
        stored_name = self._get_stored_name(name)
        rows = self.add_node("Gather", self.add_initializer(matrix, stored_name), ids)
        rows = self.add_node("Cast", rows, to=FLOAT)
        row_scales = self.add_initializer(scales, stored_name + _ROW_SCALES_SUFFIX)
        return self.add_node("Mul", rows, self.add_node("Gather", row_scales, ids))

    def add_quantized_operands(self, value: Value, *layers: str) -> QuantizedOperands:
        """Quantize `value` and the concatenated weights of the `layers` that take it as input."""
        use_smoothing = not _UNSMOOTHED_LAYERS.fullmatch(layers[0])
        names = [f"{layer}.weight" for layer in layers]
        stored_names = list(map(self._get_stored_name, names))
        quantized = quantize_layers(
            [self.weights[name] for name in names],
            self.statistics[layers[0]],
            use_smoothing=use_smoothing,
        )
        weights, scales = [], []
        for stored_name, matrix, output_scales in zip(
            stored_names, quantized.matrices, quantized.output_scales, strict=True
        ):
            weights.append(self.add_initializer(matrix, stored_name))
            scales.append(self.add_initializer(output_scales, stored_name + _OUTPUT_SCALES_SUFFIX))
        if use_smoothing:
            input_scales = self.add_initializer(
                quantized.input_scales, stored_names[0] + _INPUT_SCALES_SUFFIX
            )
            value, step = self.add_node("Mul", value, input_scales), self._resolve_operand(1.0)
        else:
            step = self.add_initializer(
                np.array(1 / quantized.input_scales[0]), stored_names[0] + _INPUT_STEP_SUFFIX
            )
        zero_point = self._resolve_operand(np.array(quantized.zero_point, np.uint8))
        return QuantizedOperands(
            self.add_node("QuantizeLinear", value, step, zero_point),
            zero_point,
            self.add_node("Concat", *weights, axis=1) if len(layers) > 1 else weights[0],
            self.add_node("Concat", *scales, axis=0) if len(layers) > 1 else scales[0],
        )

    def add_linear(self, layer: str, value: Value, *, use_bias: bool = True) -> Value:
        """Apply the linear `layer` to `value`, in int8 if the layer has statistics."""
        has_bias = use_bias and f"{layer}.bias" in self.weights
        bias = self.add_weight(f"{layer}.bias") if has_bias else None
        if layer in self.statistics:
            inputs, zero_point, weight, weight_scale = self.add_quantized_operands(value, layer)
            operands = (inputs, weight, 1.0, weight_scale, zero_point, None, bias)
            return self.add_node("MatMulIntegerToFloat", *operands, _domain=CONTRIB_DOMAIN)
        weight = self.add_node("Transpose", self.add_weight(f"{layer}.weight"))
        product = self.add_node("MatMul", value, weight)
        return self.add_node("Add", product, bias) if has_bias else product

    def add_layer_norm(self, layer: str, value: Value, epsilon: float = 1e-5) -> Value:
        """Apply the layer normalization `layer` to `value`."""
        scale, bias = self.add_weight(f"{layer}.weight"), self.add_weight(f"{layer}.bias")
        return self.add_node("LayerNormalization", value, scale, bias, epsilon=epsilon)

    def serialize_graph(self, **outputs: tuple[Value, ir.DataType]) -> bytes:
        """Declare the named and typed `outputs`, and return the contents of the `.onnx` file."""
        for name, (value, dtype) in outputs.items():
            value.dtype, value.shape = dtype, None
            self._root_builder.add_output(value, name)
        model = ir.Model(self._graph, ir_version=8)
        ClearMetadataAndDocStringPass()(model)
        serialized_graph: bytes = ir.to_proto(model).SerializeToString()
        return serialized_graph


def read_weights(serialized_graph: bytes) -> dict[str, FloatArray]:
    """Return the dequantized weights of `serialized_graph`, under their stored names."""
    initializers = {
        tensor.name: numpy_helper.to_array(tensor)
        for tensor in onnx.load_from_string(serialized_graph).graph.initializer
        if not _CONSTANT_NAME.fullmatch(tensor.name)
    }
    weights = {}
    input_scales = np.ones(1, np.float32)
    # Input scales are written after all of the layers that share them, so iterate in reverse.
    for name in reversed(initializers):
        array = initializers[name].astype(np.float32)
        if name.endswith(_INPUT_SCALES_SUFFIX):
            input_scales = array
        elif name.endswith(_INPUT_STEP_SUFFIX):
            input_scales = np.reciprocal(array)
        elif name + _OUTPUT_SCALES_SUFFIX in initializers:
            weights[name] = (array * initializers[name + _OUTPUT_SCALES_SUFFIX]).T * input_scales
        elif not name.endswith((_OUTPUT_SCALES_SUFFIX, _ROW_SCALES_SUFFIX)):
            weights[name] = array * initializers.get(name + _ROW_SCALES_SUFFIX, 1)
    return weights
