"""Builds resources/ocr/recogniser.onnx from the PP-OCR recogniser in rapidocr's wheel.

The result reads only Latin letters, takes lines of any height, and runs its convolutions on 8-bit integers.
Their ranges are fixed here and not found at run time, so that rounding is the same on every CPU.
"""

import logging

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import quantization

from sigdesk.intake.reading.ocr_models import RECOGNISER, rapidocr_model
from sigdesk.intake.reading.recognising import CAREFUL, QUICK, line_input
from sigdesk.intake.reading.segmenting import find_strips
from sigdesk.samples import pages, people
from sigdesk.training.quantising import Samples, folded

_SYMBOLS = "€₺₹’–—№"  # These are read besides the Latin alphabets.
_GELU_SLOPE = 1.702  # x * sigmoid(1.702 x) is within 0.02 of GELU.
_ONE_ROW = "one_row"  # The convolutions end at this tensor. The small transformer after it stays in floats.


def keep_latin(model):
    """Drops some 18,000 other characters from the last layer, and returns those that stay."""
    characters = next(entry.value for entry in model.metadata_props if entry.key == "character")
    alphabet = ["", *characters.rstrip("\n").split("\n"), " "]
    kept = [index for index, letter in enumerate(alphabet) if letter < "\u0180" or letter in _SYMBOLS]
    for weights in model.graph.initializer:
        if weights.dims[-1:] == [len(alphabet)]:
            weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights)[..., kept], weights.name))
    return "".join(alphabet[index] for index in kept)


def allow_any_height(graph):
    """Replaces the pooling over a fixed number of rows with a mean over all of them."""
    index, pool = next(
        (index, node) for index, node in enumerate(graph.node) if node.op_type == "AveragePool"
    )
    over_height = helper.make_node("ReduceMean", pool.input, [_ONE_ROW], axes=[2])
    pool.CopyFrom(
        helper.make_node("AveragePool", [_ONE_ROW], pool.output, kernel_shape=[1, 2], strides=[1, 2])
    )
    graph.node.insert(index, over_height)
    graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
    graph.output[0].type.tensor_type.ClearField("shape")
    del graph.value_info[:]


def use_integer_operations(graph):
    """Replaces GELU, and the mean over a picture, with operations that ONNX Runtime has for integers."""
    weights = {tensor.name: tensor for tensor in graph.initializer}
    maker = {name: node for node in graph.node for name in node.output}
    user = {name: node for node in graph.node for name in node.input}

    def scale(names, factor):
        for name in names:
            values = numpy_helper.to_array(weights[name]) * np.float32(factor)
            weights[name].CopyFrom(numpy_helper.from_array(values, name))

    for erf in [node for node in graph.node if node.op_type == "Erf"]:
        # GELU is written out as x * (erf(x / sqrt 2) + 1) * 0.5, between two convolutions.
        divide, add = maker[erf.input[0]], user[erf.output[0]]
        product = user[add.output[0]]
        halve, source = user[product.output[0]], divide.input[0]
        scale(maker[source].input[1:], _GELU_SLOPE)
        scale(user[halve.output[0]].input[1:2], 1 / _GELU_SLOPE)
        erf.CopyFrom(helper.make_node("Sigmoid", [source], erf.output, erf.name))
        halve.CopyFrom(helper.make_node("Mul", [source, erf.output[0]], halve.output, halve.name))
        for node in divide, add, product:
            graph.node.remove(node)
    for node in convolutional_part(graph):
        if node.op_type == "ReduceMean":
            node.CopyFrom(helper.make_node("GlobalAveragePool", node.input, node.output, node.name))


def convolutional_part(graph):
    return graph.node[: next(index for index, node in enumerate(graph.node) if _ONE_ROW in node.output)]


def sample_lines():
    """Lines of generated orders, as the recogniser takes them."""
    rng = np.random.default_rng(0)
    for channel in ("colour", "fax", "grey") * 2:
        payment = people.make_payment(rng, people.make_customer(rng), people.make_customer(rng))
        strips = find_strips(pages.make_order(payment, rng, channel=channel).image)[0]
        lines = [strip.ink for strip in strips if strip.length > 3]
        for index, ink in enumerate(lines[::3]):
            yield {"x": line_input(ink, (QUICK, CAREFUL)[index % 2])}


def main():
    logging.disable(logging.WARNING)  # The quantiser advises steps that `folded` has taken.
    model = onnx.load_from_string(rapidocr_model("rec"))
    alphabet = keep_latin(model)
    allow_any_height(model.graph)
    model = onnx.version_converter.convert_version(folded(model), 13)  # Older opsets lack scales by channel.
    use_integer_operations(model.graph)
    helper.set_model_props(model, {"alphabet": alphabet})
    quantization.quantize_static(
        model,
        RECOGNISER,
        Samples(sample_lines()),
        quant_format=quantization.QuantFormat.QOperator,
        per_channel=True,
        reduce_range=True,  # Weights of eight bits could overflow, and only on a CPU without VNNI.
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType.QInt8,
        nodes_to_quantize=[node.name for node in convolutional_part(model.graph)],
    )


if __name__ == "__main__":
    main()
