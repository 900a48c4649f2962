"""Makes an exported network convolve in eight bits, which nearly halves its time on a CPU."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

Inputs = Mapping[str, np.ndarray]

_BETWEEN_CONVOLUTIONS = ("Relu", "Add", "MaxPool", "Resize")
_NARROWEST = 8  # outputs; a narrower convolution gives the answer itself, which eight bits would coarsen


class Samples(CalibrationDataReader):
    """Typical inputs, from which the range of each layer's values is taken."""

    def __init__(self, samples: Iterable[Inputs]) -> None:
        self._samples = iter(samples)

    def get_next(self) -> Inputs | None:
        return next(self._samples, None)


def folded(model: onnx.ModelProto) -> onnx.ModelProto:
    """The model with each bias and batch normalisation folded into its convolution."""
    with TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(Path(folder, "folded.onnx"))
        onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        return onnx.load(options.optimized_model_filepath)


def quantised(model: onnx.ModelProto, samples: Iterable[Inputs]) -> onnx.ModelProto:
    """The model with its convolutions in eight bits. Every device can run it."""
    model = folded(model)
    with TemporaryDirectory() as folder:
        result = Path(folder, "quantised.onnx")
        logging.disable(logging.WARNING)  # The quantiser advises the folding that has just been done.
        try:
            quantize_static(
                model,
                result,
                Samples(samples),
                per_channel=True,
                # Weights of seven bits cannot overflow on a CPU without VNNI, so every CPU gives one answer.
                reduce_range=True,
                activation_type=QuantType.QUInt8,
                op_types_to_quantize=["Conv", *_BETWEEN_CONVOLUTIONS],
                nodes_to_quantize=_convolutional_nodes(model.graph),
                calibration_providers=["CPUExecutionProvider"],
            )
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(result)


def _convolutional_nodes(graph: onnx.GraphProto) -> list[str]:
    """The wide convolutions, and the nodes that work on nothing but their outputs."""
    shapes = {weights.name: weights.dims for weights in graph.initializer}
    names = []
    features: set[str] = set()
    for node in graph.node:
        inputs = node.input if node.op_type == "Add" else node.input[:1]
        if (node.op_type == "Conv" and shapes[node.input[1]][0] > _NARROWEST) or (
            node.op_type in _BETWEEN_CONVOLUTIONS and features.issuperset(inputs)
        ):
            names.append(node.name)
            features.update(node.output)
    return names
