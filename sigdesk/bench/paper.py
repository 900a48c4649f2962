"""The two networks of Engin et al., layer for layer, for timing only: their weights are constants."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper


class _Chain:
    """An ONNX graph built a layer at a time, each reading the one before."""

    def __init__(self, side: int) -> None:
        self.shape = [1, 3, side, side]
        self.nodes: list[Any] = []
        self.last, self.channels = "image", 3

    def add(self, operator: str, *others: str, **attributes: Any) -> str:
        self.last = self._node(operator, [self.last, *others], **attributes)
        return self.last

    def weights(self, *shape: int) -> str:
        # A value of its own, or the runtime would let equal layers share their memory.
        value = np.array([(1 + len(self.nodes) / 1000) / math.prod(shape[1:])], np.float32)
        return self._node("ConstantOfShape", [self._integers(shape)], value=numpy_helper.from_array(value))

    def convolve(self, channels: int, size: int, stride: int = 1, mirror: bool = False) -> None:
        margin = size // 2
        if mirror:
            self.add("Pad", self._integers((0, 0, margin, margin) * 2), mode="reflect")
        kernel = self.weights(channels, self.channels, size, size)
        pads = [0 if mirror else margin] * 4
        self.add("Conv", kernel, self.weights(channels), strides=[stride] * 2, pads=pads)
        self.channels = channels

    def enlarge(self, channels: int) -> None:
        kernel = self.weights(self.channels, channels, 3, 3)
        self.add("ConvTranspose", kernel, strides=[2, 2], pads=[1] * 4, output_padding=[1, 1])
        self.channels = channels

    def normalise(self, activate: bool = True) -> None:
        self.add("InstanceNormalization", self.weights(self.channels), self.weights(self.channels))
        if activate:
            self.add("Relu")

    def start(self) -> Callable[[], object]:
        from sigdesk.vision.runtime import onnxruntime

        image = helper.make_tensor_value_info("image", TensorProto.FLOAT, self.shape)
        result = helper.make_tensor_value_info(self.last, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "paper", [image], [result])
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # or one slows the other
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        pixels = np.random.default_rng(0).random(self.shape, np.float32)
        return lambda: session.run(None, {"image": pixels})[0]

    def _integers(self, values: tuple[int, ...]) -> str:
        return self._node("Constant", [], value=numpy_helper.from_array(np.array(values, np.int64)))

    def _node(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name


def generator() -> Callable[[], object]:
    """Runs CycleGAN's nine-block generator on one 256 x 256 image."""
    chain = _Chain(256)
    for channels, size, stride in (64, 7, 1), (128, 3, 2), (256, 3, 2):
        chain.convolve(channels, size, stride, mirror=stride == 1)
        chain.normalise()
    for _ in range(9):
        skipped = chain.last
        for activate in True, False:
            chain.convolve(256, 3, mirror=True)
            chain.normalise(activate)
        chain.add("Add", skipped)
    for channels in 128, 64:
        chain.enlarge(channels)
        chain.normalise()
    chain.convolve(3, 7, mirror=True)
    chain.add("Tanh")
    return chain.start()


def vgg16() -> Callable[[], object]:
    """Runs VGG-16 up to its first fully connected layer on one 224 x 224 image."""
    chain = _Chain(224)
    for channels, layers in (64, 2), (128, 2), (256, 3), (512, 3), (512, 3):
        for _ in range(layers):
            chain.convolve(channels, 3)
            chain.add("Relu")
        chain.add("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    chain.add("Flatten")
    chain.add("Gemm", chain.weights(4096, 512 * 7 * 7), chain.weights(4096), transB=1)
    return chain.start()
