"""A network goes out to ONNX, and its weights come back, so that a bank can adapt a shipped file."""

import copy
import io
import warnings
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from sigdesk.errors import ModelError

_HALF = ".half"
_WORTH_HALVING = 4096  # weights


def export(
    network: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    path: Path,
    dynamic: Mapping[str, Sequence[int]] | None = None,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """`dynamic` lists each input's axes that may vary: by default its first.

    Large weights are stored in half precision, which halves the file, and widened when it is loaded.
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
    helper.set_model_props(model, dict(metadata or {}))
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)


def load_weights(network: torch.nn.Module, path: Path, optional: Collection[str] = ()) -> None:
    """Fills `network` from the file that `export` made of one like it, which may lack those in `optional`."""
    stored = {
        weights.name.removesuffix(_HALF): torch.from_numpy(numpy_helper.to_array(weights).copy())
        for weights in onnx.load(path).graph.initializer
    }
    missing = [
        key for key in network.state_dict() if key not in (*stored, *optional) and "tracked" not in key
    ]
    if missing:
        raise ModelError(f"{path} is not a network of this recipe: it lacks {missing[0]}")
    network.load_state_dict(stored, strict=False)
