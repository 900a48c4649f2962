"""The locator's network, and its loss. Each cell near a signature's middle gives a box and how good it is."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from sigdesk.vision.looking import STRIDE

NO_TURN = -1  # in place of a scene's turn, where it has none
_MOMENTUM = 0.02  # A batch on a CPU is small, so its statistics are averaged over many.


def _conv(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs, momentum=_MOMENTUM), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        second = nn.Conv2d(width, width, 3, padding=dilation, dilation=dilation, bias=False)
        self.body = nn.Sequential(_conv(width, width), second, nn.BatchNorm2d(width, momentum=_MOMENTUM))

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.body(features))


def _cell_centres(cells: Tensor) -> Tensor:
    """2 x H x W: the x and y of each cell's middle, in pixels."""
    ones = torch.ones_like(cells[0, 0], dtype=torch.float32)
    return (torch.stack([ones.cumsum(1), ones.cumsum(0)]) - 0.5) * STRIDE


class Locator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to_8 = nn.Sequential(_conv(1, 32, 4, size=8), _conv(32, 32), _conv(32, 64, 2), _Residual(64))
        # The first layer sees grey. Colour comes in beside it, and adds nothing on a grey page.
        self.colour = nn.Conv2d(2, 32, 4, 2, 1, bias=False)
        nn.init.zeros_(self.colour.weight)
        self.to_16 = nn.Sequential(_conv(64, 96, 2), _Residual(96), _Residual(96))
        self.to_32 = nn.Sequential(_conv(96, 160, 2), _Residual(160, 2), _Residual(160, 3))
        self.from_32 = _conv(160, 96, size=1)
        self.at_16 = _conv(96, 96)
        self.from_16 = _conv(96, 64, size=1)
        self.at_8 = _conv(64, 64)
        self.boxes = nn.Conv2d(64, 5, 1)
        self.turns = nn.Sequential(_conv(96, 48, size=1), nn.Conv2d(48, 5, 1))
        with torch.no_grad():
            self.boxes.weight.mul_(0.1)
            # Few cells lie on a signature, and a signature is wider than it is high.
            self.boxes.bias.copy_(torch.tensor([-5.5, 2, 1, 2, 1]))  # type: ignore[union-attr]

    def logits(self, ink: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """From B x 3 x H x W ink: the cells' confidences and corners, the turns, and the cells' features."""
        red, green, blue = ink.split(1, dim=1)
        hues = torch.cat([red - blue, 2 * green - red - blue], dim=1)
        first = cast(nn.Sequential, self.to_8[0])
        grey = first[0](0.299 * red + 0.587 * green + 0.114 * blue)
        eighth = self.to_8[1:](first[1:](grey + self.colour(2 * functional.avg_pool2d(hues, 2))))
        sixteenth = self.to_16(eighth)
        wide = functional.interpolate(self.from_32(self.to_32(sixteenth)), scale_factor=2.0)
        sixteenth = self.at_16(sixteenth + wide)
        eighth = self.at_8(eighth + functional.interpolate(self.from_16(sixteenth), scale_factor=2.0))
        cells, votes = self.boxes(eighth).float(), self.turns(sixteenth).float().flatten(2)
        reach, centres = STRIDE * cells[:, 1:].clamp(max=5).exp(), _cell_centres(cells)
        corners = torch.cat([centres - reach[:, :2], centres + reach[:, 2:]], dim=1)
        # The fifth channel weighs the votes, so that blank paper has no say.
        return cells[:, 0], corners, (votes[:, :4] * votes[:, 4:].softmax(dim=2)).sum(dim=2), eighth

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        confidences, corners, turns, _ = self.logits(ink)
        return confidences.sigmoid(), corners, turns.softmax(dim=1)


class Tracer(nn.Module):
    """Draws the signatures' strokes from the locator's features. It is used in training alone.

    A box says little about which ink under a stamp is the pen's, and this says it for every pixel.
    """

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(_conv(64, 48, size=1), nn.Conv2d(48, 16, 1), nn.PixelShuffle(4))
        nn.init.constant_(cast(Tensor, self.layers[1].bias), -4)

    def forward(self, features: Tensor, strokes: Tensor) -> Tensor:
        """The loss, given the strokes as bytes at half the scene's size."""
        true = (strokes / 110).clamp(max=1)
        errors = functional.binary_cross_entropy_with_logits(self.layers(features)[:, 0].float(), true)
        return 0.5 * errors / (true.mean() + 0.004)


def _overlaps(found: Tensor, true: Tensor) -> tuple[Tensor, Tensor]:
    """Intersection over union, plain and generalised, of corners that lie along dimension 1."""

    def area(low: Tensor, high: Tensor) -> Tensor:
        sides = (high - low).clamp(min=0)
        return sides[:, 0] * sides[:, 1]

    (found_low, found_high), (true_low, true_high) = found.chunk(2, dim=1), true.chunk(2, dim=1)
    shared = area(found_low.maximum(true_low), found_high.minimum(true_high))
    union = area(found_low, found_high) + area(true_low, true_high) - shared + 1e-3
    hull = area(found_low.minimum(true_low), found_high.maximum(true_high)) + 1e-3
    return shared / union, shared / union - (hull - union) / hull


def losses(
    logits: Tensor, corners: Tensor, turn_logits: Tensor, boxes: Tensor, turns: Tensor
) -> dict[str, Tensor]:
    """The losses of a batch. `boxes` is B x N x 5: four corners and a kind.

    The kind is 1 for a signature, -1 for one that the edge cuts, and 0 for padding.
    """
    low, high, kind = boxes[..., :2, None, None], boxes[..., 2:4, None, None], boxes[..., 4, None, None]
    # 0 at a box's middle and 1 at its edge.
    off_centre = (
        (_cell_centres(logits[:, None]) - (low + high) / 2) / ((high - low) / 2).clamp(min=12)
    ).abs()
    distance, nearest = off_centre.square().sum(dim=2).masked_fill(kind != 1, 1e4).min(dim=1)
    central = (distance < 0.3).float()
    ignored = ((off_centre.amax(dim=2) < 1) & (kind == -1)).any(dim=1) & (central == 0)
    true = boxes[..., :4].gather(1, nearest.flatten(1)[..., None].expand(-1, -1, 4))
    overlap, generalised = _overlaps(corners, true.transpose(1, 2).reshape(corners.shape))

    # Quality focal loss: the confidence learns the box's overlap, so the best box comes first.
    target = central * overlap.detach()
    entropy = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
    focal = entropy * (logits.sigmoid() - target).square() * ~ignored
    # Cells off the middle learn the box too, so that their late votes agree.
    weight = (-2 * distance).exp() * (distance < 1)
    turn = functional.cross_entropy(
        turn_logits, turns, ignore_index=NO_TURN, reduction="none", label_smoothing=0.02
    )
    return {
        "confidence": 2 * focal.sum() / central.sum().clamp(min=30),
        "box": 2 * (weight * (1 - generalised)).sum() / weight.sum().clamp(min=1),
        "turn": 0.4 * turn.mean(),
    }
