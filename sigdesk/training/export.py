"""Writes a network as ONNX, and reads its weights back, so that a bank can adapt a shipped file."""

import copy
import io
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from sigdesk.errors import ModelError
from sigdesk.training.quantising import Inputs, quantised

_HALF, _SPARE = ".half", "trained."
_WORTH_HALVING = 4096  # weights


def export(
    network: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    path: Path,
    dynamic: Mapping[str, Sequence[int]] | None = None,
    metadata: Mapping[str, str] | None = None,
    samples: Iterable[Inputs] | None = None,
) -> None:
    """Writes the network as ONNX. `dynamic` lists each input's axes that may vary: by default its first.

    Given `samples` of its inputs, the network runs in eight bits. The file still holds the trained weights,
    for `load_weights`. Large ones are stored in half precision, which halves their size.
    """
    axes = {name: {axis: f"{name}_{axis}" for axis in (dynamic or {}).get(name, (0,))} for name in inputs}
    traced = io.BytesIO()
    with warnings.catch_warnings():
        # Only the tracing exporter keeps every weight under its own name, and it warns of its age.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            copy.deepcopy(network).cpu().eval(),
            tuple(tensor.cpu() for tensor in inputs.values()),
            traced,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=18,
            dynamo=False,
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
        )
    model = onnx.load_from_string(traced.getvalue())
    graph = model.graph
    del graph.input[len(inputs) :]
    for stored in graph.initializer:
        weights = numpy_helper.to_array(stored)
        if weights.dtype == np.float32 and weights.size >= _WORTH_HALVING:
            widen = helper.make_node("Cast", [stored.name + _HALF], [stored.name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
            stored.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), stored.name + _HALF))
    if samples is not None:
        trained = [_spare(weights) for weights in graph.initializer]
        model = quantised(model, samples)
        model.graph.initializer.extend(trained)
    helper.set_model_props(model, dict(metadata or {}))
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)


def _spare(weights: onnx.TensorProto) -> onnx.TensorProto:
    """A copy under a name that no node uses, so that ONNX Runtime ignores it."""
    return numpy_helper.from_array(numpy_helper.to_array(weights), _SPARE + weights.name)


def load_weights(network: torch.nn.Module, path: Path, optional: Collection[str] = ()) -> None:
    """Loads the weights of a file that `export` wrote. The file may lack those named in `optional`."""
    graph = onnx.load(path).graph
    spare = [weights for weights in graph.initializer if weights.name.startswith(_SPARE)]
    stored = {
        weights.name.removeprefix(_SPARE).removesuffix(_HALF): torch.tensor(numpy_helper.to_array(weights))
        for weights in spare or graph.initializer
    }
    missing = [
        key for key in network.state_dict() if key not in (*stored, *optional) and "tracked" not in key
    ]
    if missing:
        raise ModelError(f"{path} is not a network of this recipe: it lacks {missing[0]}")
    network.load_state_dict(stored, strict=False)
