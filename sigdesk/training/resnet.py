"""ResNet, with the names under which its ImageNet weights are published."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn

from sigdesk.errors import ModelError

IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
RESNET18 = "timm/resnet18.tv_in1k"


def published_weights(name: str) -> dict[str, torch.Tensor]:
    """Loads weights from Hugging Face by name, or from a .safetensors file."""
    try:
        weights = load_file(name if Path(name).is_file() else hf_hub_download(name, "model.safetensors"))
    except OSError as error:
        raise ModelError(f"the ImageNet weights {name} cannot be had: {error}") from error
    return {key: value.float() for key, value in weights.items()}


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> None:
        """A `dilation` of 2 in place of that stride computes the same, at four times as many places."""
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, dilation, dilation, bias=False)
        self.bn1, self.bn2 = nn.BatchNorm2d(outputs), nn.BatchNorm2d(outputs)
        self.downsample: nn.Module = nn.Identity()
        if stride > 1 or inputs != outputs:
            shortcut = nn.Conv2d(inputs, outputs, 1, stride, bias=False)
            self.downsample = nn.Sequential(shortcut, nn.BatchNorm2d(outputs))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.downsample(x)).relu()


class ResNet18(nn.Module):
    """Its first `stages` stages, whose outputs it returns: 64, 128, 256 and 512 wide, at strides 4 to 32."""

    def __init__(self, stages: int = 4, channels: int = 3) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(channels, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self._stages = [f"layer{stage + 1}" for stage in range(stages)]
        for stage, name in enumerate(self._stages):
            width = 64 << stage
            first = Block(width // 2, width, 2) if stage else Block(width, width)
            self.add_module(name, nn.Sequential(first, Block(width, width)))

    def load_imagenet(self, name: str = RESNET18) -> None:
        """Loads ImageNet weights. Unless there are three channels, only the first is used: darkness."""
        weights = published_weights(name)
        if self.conv1.in_channels != 3:
            mean, spread = (torch.tensor(values).view(3, 1, 1) for values in (IMAGENET_MEAN, IMAGENET_SPREAD))
            colour = weights["conv1.weight"]
            weights["bn1.running_mean"] -= (colour * (1 - mean) / spread).sum((1, 2, 3))
            weights["conv1.weight"] = torch.zeros(self.conv1.weight.shape)
            weights["conv1.weight"][:, 0] = -(colour / spread).sum(1)
        self.load_state_dict(weights, strict=False)

    def forward(self, x: torch.Tensor) -> list[torch.Tensor]:
        outputs = [nn.functional.max_pool2d(self.bn1(self.conv1(x)).relu(), 3, 2, 1)]
        for name in self._stages:
            outputs.append(getattr(self, name)(outputs[-1]))
        return outputs[1:]
