"""The cleaner of Engin et al.: a plain CycleGAN, trained on stamped and on clean signatures with no pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from sigdesk.training.cleaner.networks import as_darkness
from sigdesk.training.export import export
from sigdesk.training.loop import DEVICE, Losses, Schedule, descend, fit, stream
from sigdesk.vision.image import Image
from sigdesk.vision.ink import SHAPES, lay_out

_CYCLE = 10
_HISTORY = 50  # generated images that the discriminators may see again
_GRAIN = 0.01  # on the blank paper of a fax, instance normalisation would have infinite gradients
_RANGE = 0.8  # paper at -1 would saturate the last tanh on nine pixels in ten


@dataclass(frozen=True)
class Size:
    width: int = 64  # filters in the first layer
    blocks: int = 9
    shrink: int = 1  # 2 works at half the resolution
    patch: tuple[int, int] = (128, 320)  # what a step sees of a patch, before shrinking


PAPER = Size()
REDUCED = Size(width=16, blocks=4, shrink=2, patch=(128, 160))


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, padding_mode="reflect")
    return [convolution, nn.InstanceNorm2d(outputs), nn.ReLU()]


class _Residual(nn.Sequential):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return input + super().forward(input)


def generator(size: Size) -> nn.Sequential:
    widths = [size.width, 2 * size.width, 4 * size.width]
    layers = _layer(3, widths[0], 7)
    for inputs, outputs in pairwise(widths):
        layers += _layer(inputs, outputs, stride=2)
    deep = widths[-1]
    layers += [_Residual(*_layer(deep, deep), *_layer(deep, deep)[:2]) for _ in range(size.blocks)]
    for inputs, outputs in pairwise(reversed(widths)):
        layers += [nn.ConvTranspose2d(inputs, outputs, 3, 2, 1, 1), nn.InstanceNorm2d(outputs), nn.ReLU()]
    return nn.Sequential(*layers, _layer(widths[0], 3, 7)[0], nn.Tanh())


def discriminator(size: Size) -> nn.Sequential:
    """The 70-pixel PatchGAN."""
    layers: list[nn.Module] = [nn.Conv2d(3, size.width, 4, 2, 1), nn.LeakyReLU(0.2)]
    for level, stride in enumerate((2, 2, 1)):
        width = size.width << level
        layers += [nn.Conv2d(width, 2 * width, 4, stride, 1), nn.InstanceNorm2d(2 * width), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Conv2d(8 * size.width, 1, 4, 1, 1))


def _centred(patches: torch.Tensor, shrink: int) -> torch.Tensor:
    return (functional.avg_pool2d(as_darkness(patches), shrink) * 2 - 1) * _RANGE


class AsCleaner(nn.Module):
    """The generator behind a cleaner's interface: where it would draw ink, the crop is left as it was."""

    def __init__(self, network: nn.Module, shrink: int) -> None:
        super().__init__()
        self.network, self.shrink = network, shrink

    def forward(self, patches: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        given = _centred(patches, self.shrink)
        before, after = ((x.amax(1, keepdim=True) / _RANGE + 1) / 2 for x in (given, self.network(given)))
        keep = ((after + 0.05) / (before + 0.05)).clamp(0, 1)
        keep = functional.interpolate(keep, scale_factor=float(self.shrink), mode="bilinear")
        return (torch.cat([keep, 1 - keep], 1) * 255 + 0.5).to(torch.uint8), torch.ones_like(keep[:, 0, 0, 0])


def _patches(domains: dict[str, list[Image]], size: Size, rng: np.random.Generator) -> Iterator[dict]:
    def patch(patches: list[Image]) -> Image:
        patch = patches[rng.integers(len(patches))]
        top, left = rng.integers(np.subtract(patch.shape[:2], size.patch) + 1)
        return patch[top : top + size.patch[0], left : left + size.patch[1]]

    while True:
        yield {name: patch(patches)[None].copy() for name, patches in domains.items()}


def train_cyclegan(
    stamped: Sequence[Image], clean: Sequence[Image], folder: Path, schedule: Schedule, size: Size = PAPER
) -> tuple[nn.Module, list[Losses]]:
    """Writes `folder`/cleaner.onnx."""
    torch.manual_seed(schedule.seed)
    other = {"stamped": "clean", "clean": "stamped"}
    into = nn.ModuleDict({name: generator(size) for name in other}).to(DEVICE)
    judges = nn.ModuleDict({name: discriminator(size) for name in other}).to(DEVICE)
    generators, discriminators = (
        torch.optim.Adam(n.parameters(), 2e-4, (0.5, 0.999)) for n in (into, judges)
    )
    earlier: list[dict[str, torch.Tensor]] = []

    def judged(images: dict[str, torch.Tensor], as_real: float) -> torch.Tensor:
        return torch.stack([(judges[name](x) - as_real).square().mean() for name, x in images.items()]).sum()

    def step(batch: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        real = {name: _centred(patches.to(DEVICE), size.shrink) for name, patches in batch.items()}
        real = {name: x + _GRAIN * torch.randn_like(x) for name, x in real.items()}
        made = {name: into[name](real[other[name]]) for name in other}
        cycles = [functional.l1_loss(into[name](made[other[name]]), real[name]) for name in other]
        losses = {"adversarial": judged(made, 1), "cycle": torch.stack(cycles).sum()}
        descend(generators, losses["adversarial"] + _CYCLE * losses["cycle"], clip=np.inf)
        earlier[:] = [*earlier[-_HISTORY:], {name: x.detach() for name, x in made.items()}]
        shown = earlier[int(torch.randint(len(earlier), ())) if torch.rand(()) < 0.5 else -1]
        losses["discriminators"] = (judged(real, 1) + judged(shown, 0)) / 2
        descend(discriminators, losses["discriminators"], clip=np.inf)
        return losses

    crops = {"stamped": stamped, "clean": clean}
    domains = {name: [lay_out(crop).darkness for crop in given] for name, given in crops.items()}
    parts: dict = {"into": into, "judges": judges, "generators": generators, "discriminators": discriminators}
    history = fit("cyclegan", parts, partial(stream, partial(_patches, domains, size)), step, schedule)
    cleaner = AsCleaner(into["clean"], size.shrink).eval()
    patches = {"darkness": torch.zeros(1, *SHAPES[0], 3, dtype=torch.uint8)}
    export(cleaner, patches, ["maps", "signed"], folder / "cleaner.onnx", {"darkness": (0, 1, 2)})
    return cleaner, history
