"""The adapter for ONNX Runtime, which no other module of the library imports."""

import os
from typing import Any

from numpy.typing import NDArray

# Without this, the import stores a device ID in the home directory and starts an uploader.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

# The variable affects neither Windows event tracing nor a runtime that was already imported.
if os.environ["ORT_DISABLE_TELEMETRY"] == "1":
    onnxruntime.disable_telemetry_events()


class OnnxSession:
    """An inference session that runs an exported graph on `thread_count` threads.

    By default it uses only the calling thread, so it survives a fork and can be called from many
    threads at once. With more, it must be deleted before a fork.
    """

    def __init__(self, serialized_graph: bytes, *, thread_count: int = 1) -> None:
        self.thread_count = thread_count
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = thread_count, 1
        # Otherwise the additional threads busy-wait between runs, and not only between operators.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # The graphs are exported with their operators already fused.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        # A memory pattern is cached for each input shape, and shapes rarely repeat.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            serialized_graph, options, ["CPUExecutionProvider"]
        )
        self._input_names = [node.name for node in self._session.get_inputs()]
        self.output_names = [node.name for node in self._session.get_outputs()]

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        """Run the graph, and return its outputs in the order of `output_names`.

        The keywords are the input names stored in the graph. Any other keyword is ignored.
        """
        feed = {name: inputs[name] for name in self._input_names}
        outputs: list[NDArray[Any]] = self._session.run(self.output_names, feed)
        return outputs
