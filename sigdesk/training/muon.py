"""The Muon optimiser (Jordan et al., 2024), which learns more from each step than Adam does.

torch has its own, but that takes no convolution kernels, and always works in bfloat16, which most CPUs lack.
"""

from collections.abc import Iterable
from typing import Any

import torch

from sigdesk.training.loop import mixed_precision

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_ADAM_STEP = 0.2  # The steps are scaled to the usual size of Adam's, so that one rate suits both.
_NARROWEST = 16  # outputs; a narrower layer gives predictions and not features


class Muon(torch.optim.AdamW):
    """Orthogonalises the steps of the hidden layers' kernels. AdamW trains all the other weights."""

    def __init__(self, weights: Iterable[torch.nn.Parameter], rate: float, decay: float) -> None:
        kernels: list[torch.nn.Parameter] = []
        others: list[torch.nn.Parameter] = []
        for weight in weights:
            (kernels if weight.ndim > 1 and len(weight) > _NARROWEST else others).append(weight)
        groups = [{"params": kernels, "weight_decay": decay}, {"params": others, "weight_decay": 0}]
        super().__init__(groups, rate, betas=(0.9, 0.98))

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        kernels = self.param_groups[0]
        for weight in kernels["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            self.state[weight].setdefault("step", torch.zeros(()))  # AdamW expects one in a checkpoint.
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            direction = orthogonalised(weight.grad.lerp(momentum, _MOMENTUM).flatten(1))
            size = kernels["lr"] * _ADAM_STEP * max(direction.shape) ** 0.5
            weight.mul_(1 - kernels["lr"] * kernels["weight_decay"])
            weight.sub_(direction.reshape(weight.shape), alpha=size)
            weight.grad = None  # AdamW then leaves it alone.
        return super().step(closure)


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """The matrix with all its singular values brought near to 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    with mixed_precision():
        for _ in range(5):
            gram = matrix @ matrix.T
            matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix
