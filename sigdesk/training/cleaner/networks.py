"""The CycleGAN's networks. Images are darkness here: 0 on paper, 1 on black."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import nn

from sigdesk.training.resnet import Block


def _convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class UNet(nn.Module):
    """A U-Net that works at half resolution, for a quarter of the cost, and answers for every pixel."""

    def __init__(self, inputs: int, outputs: int, widths: Sequence[int], blocks: Sequence[int]) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(
                _convolution(before, width, 3 if level else 6, 2),
                *(Block(width, width) for _ in range(count)),
            )
            for level, (before, width, count) in enumerate(
                zip((inputs, *widths), widths, blocks, strict=False)
            )
        )
        rising = list(pairwise(reversed(widths)))
        self.narrow = nn.ModuleList(_convolution(deep, width, 1) for deep, width in rising)
        self.up = nn.ModuleList(Block(width, width) for _, width in rising)
        self.out = nn.Sequential(nn.Conv2d(widths[0], 4 * outputs, 3, padding=1), nn.PixelShuffle(2))

    def forward(self, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Logits for each pixel, and the deepest features."""
        levels = []
        for down in self.down:
            x = down(x)
            levels.append(x)
        deepest = levels.pop()
        for narrow, up in zip(self.narrow, self.up, strict=True):
            x = up(nn.functional.interpolate(narrow(x), scale_factor=2.0) + levels.pop())
        return self.out(x), deepest


def as_darkness(patches: torch.Tensor) -> torch.Tensor:
    return patches.permute(0, 3, 1, 2).float() / 255


class Cleaner(nn.Module):
    """The generator from stamped to clean. It only says how much of each pixel's ink to keep."""

    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet(3, 2, widths=(32, 48, 80, 128, 160), blocks=(0, 1, 2, 2, 2))
        self.signed = nn.Linear(160, 1)

    def logits(self, darkness: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of each pixel's shares of pen and other ink, and of there being any handwriting."""
        shares, deepest = self.unet(darkness)
        return shares.float(), self.signed(deepest.mean((2, 3)))[:, 0].float()

    def forward(self, patches: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        shares, signed = self.logits(as_darkness(patches))
        return (shares.sigmoid() * 255 + 0.5).to(torch.uint8), signed.sigmoid()


class Stamper(nn.Module):
    """The generator from clean to stamped. It adapts ink that was removed from another crop to this one."""

    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet(6, 3, widths=(16, 32), blocks=(0, 1))

    def forward(self, clean: torch.Tensor, removed: torch.Tensor) -> torch.Tensor:
        """The layer of ink to lay over the clean crop."""
        change = self.unet(torch.cat([clean, removed], 1))[0].float()
        return (torch.logit(removed, eps=0.005) + 0.3 * change).sigmoid()


def discriminator() -> nn.Sequential:
    """Judges each patch of about 70 pixels."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise((3, 32, 64, 128)):
        layers += [nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Conv2d(128, 128, 4, 1, 1), nn.LeakyReLU(0.2), nn.Conv2d(128, 1, 4, 1, 1))
