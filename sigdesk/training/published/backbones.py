"""VGG-16 and ResNet-50 as writer classifiers. Each has a trunk, which a short run freezes, and a top."""

from abc import ABC, abstractmethod

import torch
from torch import nn
from torch.nn import functional

from sigdesk.training.resnet import IMAGENET_MEAN, IMAGENET_SPREAD


class Normalise(nn.Module):
    """From RGB bytes (N x H x W x 3) to what ImageNet networks take."""

    def __init__(self, invert: bool) -> None:
        super().__init__()
        self.invert = invert

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        x = images.float() / 255
        mean, spread = (x.new_tensor(values) for values in (IMAGENET_MEAN, IMAGENET_SPREAD))
        return (((1 - x if self.invert else x) - mean) / spread).permute(0, 3, 1, 2)


class Classifier(nn.Module, ABC):
    IMAGENET: str
    BATCH: int
    RATE: float
    trunk: nn.Sequential

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.describe(self.trunk(images))

    @abstractmethod
    def describe(self, maps: torch.Tensor) -> torch.Tensor:
        """From the trunk's output to the features."""

    @abstractmethod
    def classify(self, maps: torch.Tensor) -> torch.Tensor:
        """From the trunk's output to each writer's logit."""

    @abstractmethod
    def responses(self, images: torch.Tensor) -> torch.Tensor:
        """The last convolution's maps, for images of any size."""

    @abstractmethod
    def load_imagenet(self, weights: dict[str, torch.Tensor]) -> None: ...


class Vgg16(Classifier):
    """Its features are the first fully connected layer's 4,096."""

    IMAGENET, BATCH, RATE = "timm/vgg16.tv_in1k", 64, 1e-3

    def __init__(self, writers: int, shape: tuple[int, int], invert: bool) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        inputs = 3
        for width, count in (64, 2), (128, 2), (256, 3), (512, 3), (512, 3):
            for _ in range(count):
                convolution = nn.Conv2d(inputs, width, 3, padding=1)
                nn.init.kaiming_normal_(convolution.weight)
                layers, inputs = [*layers, convolution, nn.ReLU()], width
            layers.append(nn.MaxPool2d(2))
        self.features = nn.Sequential(*layers)
        self.trunk = nn.Sequential(Normalise(invert), self.features)
        self._grid = shape[0] // 32, shape[1] // 32
        self.fc1, self.fc2 = nn.Linear(512 * self._grid[0] * self._grid[1], 4096), nn.Linear(4096, 4096)
        self.writers = nn.Linear(4096, writers)

    def describe(self, maps: torch.Tensor) -> torch.Tensor:
        return self.fc1(maps.flatten(1)).relu()

    def classify(self, maps: torch.Tensor) -> torch.Tensor:
        x = self.fc2(functional.dropout(self.describe(maps), 0.5, self.training)).relu()
        return self.writers(functional.dropout(x, 0.5, self.training))

    def responses(self, images: torch.Tensor) -> torch.Tensor:
        return self.features[:-1](self.trunk[0](images))

    def load_imagenet(self, weights: dict[str, torch.Tensor]) -> None:
        # Stretching a smaller grid to 7 x 7 is linear, so it is folded into the layer's weights.
        cells = self._grid[0] * self._grid[1]
        stretch = functional.adaptive_avg_pool2d(torch.eye(cells).view(cells, *self._grid), 7).flatten(1)
        top = {
            "fc1.weight": (weights["pre_logits.fc1.weight"].flatten(2) @ stretch.T).flatten(1),
            "fc2.weight": weights["pre_logits.fc2.weight"].flatten(1),
            **{f"{layer}.bias": weights[f"pre_logits.{layer}.bias"] for layer in ("fc1", "fc2")},
        }
        self.load_state_dict(weights | top, strict=False)


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(inputs, width, 1, bias=False), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = nn.Conv2d(width, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width)
        self.conv3, self.bn3 = nn.Conv2d(width, 4 * width, 1, bias=False), nn.BatchNorm2d(4 * width)
        self.downsample: nn.Module = nn.Identity()
        if inputs != 4 * width:
            shortcut = nn.Conv2d(inputs, 4 * width, 1, stride, bias=False)
            self.downsample = nn.Sequential(shortcut, nn.BatchNorm2d(4 * width))

    def middle(self, x: torch.Tensor) -> torch.Tensor:
        return self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())).relu()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (self.bn3(self.conv3(self.middle(x))) + self.downsample(x)).relu()


class ResNet50(Classifier):
    """Its features are the second-last convolution's: 25,088 of an image of 224 x 224."""

    # At the paper's rate of 1e-3, these weights stay near chance for two epochs and more.
    IMAGENET, BATCH, RATE = "timm/resnet50.a1_in1k", 32, 2e-2

    def __init__(self, writers: int, shape: tuple[int, int], invert: bool) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        blocks, inputs = [], 64
        for stage, count in enumerate((3, 4, 6, 3)):
            for place in range(count):
                blocks.append(_Bottleneck(inputs, 64 << stage, 2 if stage and not place else 1))
                inputs = 256 << stage
            self.add_module(f"layer{stage + 1}", nn.Sequential(*blocks[-count:]))
        self.last = blocks.pop()
        stem = Normalise(invert), self.conv1, self.bn1, nn.ReLU(), nn.MaxPool2d(3, 2, 1)
        self.trunk = nn.Sequential(*stem, *blocks)
        self.writers = nn.Linear(2048, writers)

    def describe(self, maps: torch.Tensor) -> torch.Tensor:
        return self.last.middle(maps).flatten(1)

    def classify(self, maps: torch.Tensor) -> torch.Tensor:
        return self.writers(self.last(maps).mean((2, 3)))

    def responses(self, images: torch.Tensor) -> torch.Tensor:
        return self.last(self.trunk(images))

    def load_imagenet(self, weights: dict[str, torch.Tensor]) -> None:
        self.load_state_dict(weights, strict=False)
