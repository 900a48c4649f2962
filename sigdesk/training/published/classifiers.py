"""The verifiers of Engin et al.: an ImageNet network fine-tuned to name the writer, then used by cosine."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import torch
from torch.nn import functional
from tqdm import tqdm

from sigdesk.errors import SigdeskError
from sigdesk.training.export import export
from sigdesk.training.loop import (
    DEVICE,
    Losses,
    Schedule,
    Validation,
    descend,
    fit,
    mixed_precision,
    spare_cores,
)
from sigdesk.training.material import Material, Writer
from sigdesk.training.published.backbones import Classifier
from sigdesk.training.published.batching import run_all, shuffled
from sigdesk.training.resnet import published_weights
from sigdesk.training.scenes import ORDER, make_scene
from sigdesk.vision.comparing import vector_input
from sigdesk.vision.image import Image, resize, to_rgb

_VALIDATION = 0.15  # of each writer's signatures
_FILTERS = 5


@dataclass(frozen=True)
class Size:
    shape: tuple[int, int] = (224, 224)
    writers: int | None = None  # None takes all
    examples: int = 80  # of each writer, with the augmented ones
    frozen: bool = False


PAPER = Size()
REDUCED = Size(shape=(64, 128), writers=70, examples=14, frozen=True)


def augmented(crop: Image, rng: np.random.Generator) -> Image:
    """The image, thickened, rotated and distorted, each by chance."""
    height, width = crop.shape[:2]
    if rng.random() < 0.4:
        crop = cv2.erode(crop, np.ones((rng.integers(2, 4),) * 2, np.uint8))
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 4), 1)
    places = cv2.transform(cv2.merge([*np.indices((height, width), np.float32)[::-1]]), turn)
    places += resize(rng.normal(0, 0.012 * width, (3, 5, 2)).astype(np.float32), width, height)
    paper = np.median(to_rgb(crop)[::8, ::8], axis=(0, 1)).tolist()
    return cv2.remap(crop, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderValue=paper)


def train_classifier(
    kind: type[Classifier],
    material: Material,
    folder: Path,
    schedule: Schedule,
    size: Size = PAPER,
    clean: Callable[[Image], Image] | None = None,
    invert: bool = False,
    imagenet: str | None = None,
) -> tuple[Classifier, list[Losses]]:
    """Writes verifier.onnx and response-maps.png. With no `imagenet` weights, it starts from chance."""
    torch.manual_seed(schedule.seed)
    images, labels, held_out = _examples(material, size, clean, np.random.default_rng(schedule.seed))
    network = kind(int(labels.max()) + 1, size.shape, invert)
    if imagenet:
        network.load_imagenet(published_weights(imagenet))
    network.eval().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.trunk.requires_grad_(not size.frozen)
    inputs = run_all(network.trunk, images) if size.frozen else images
    optimiser = torch.optim.SGD([w for w in network.parameters() if w.requires_grad], kind.RATE, momentum=0.9)
    training = torch.where(~held_out)[0]

    def logits(batch: torch.Tensor) -> torch.Tensor:
        with mixed_precision():
            return network.classify(batch if size.frozen else network.trunk(batch)).float()

    def step(places: torch.Tensor) -> dict[str, torch.Tensor]:
        network.train()
        chosen = training[places]
        loss = functional.cross_entropy(logits(inputs[chosen].to(DEVICE)), labels[chosen].to(DEVICE))
        descend(optimiser, loss, clip=np.inf)
        return {"writer": loss}

    def error() -> float:
        network.eval()
        return functional.cross_entropy(run_all(logits, inputs[held_out]), labels[held_out]).item()

    epoch = Validation(error, every=max(len(training) // kind.BATCH, 1))
    batches = partial(shuffled, len(training), kind.BATCH)
    parts: dict = {"network": network, "optimiser": optimiser}
    history = fit(kind.__name__.lower(), parts, batches, step, schedule, epoch)
    export(network.eval(), {"image": images[:1]}, ["cells"], folder / "verifier.onnx")
    shown = images[held_out][:: int(held_out.sum()) // 3 + 1].numpy()
    PIL.Image.fromarray(response_maps(network, shown)).save(folder / "response-maps.png")
    return network, history


def response_maps(network: Classifier, images: Sequence[Image] | np.ndarray) -> Image:
    """A row for each image: itself, then under each of the last convolution's most active filters."""
    rows = []
    for image in images:
        image = resize(image, 256, 128)
        maps = run_all(network.responses, torch.from_numpy(image[None]))[0]
        row = [image]
        for response in maps[maps.square().sum((1, 2)).topk(_FILTERS).indices].numpy():
            heat = cv2.convertScaleAbs(resize(response, 256, 128), alpha=255 / max(response.max(), 1e-9))
            colours = cv2.applyColorMap(heat, cv2.COLORMAP_TURBO)[..., ::-1]
            row.append(image // 2 + colours // 2)
        rows.append(np.hstack(row))
    return np.vstack(rows)


def _examples(
    material: Material, size: Size, clean: Callable[[Image], Image] | None, rng: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Images, their writers, and which are for early stopping: none of those is made from a trained one."""
    usable = [writer for writer in material.writers if len(writer.crops or writer.genuine) > 1]
    # Crops from real pages are scarce and nearest to the task, so a smaller sample keeps those first.
    chosen = sorted((usable[place] for place in rng.permutation(len(usable))), key=lambda one: not one.crops)
    if len(chosen) < 2:
        raise SigdeskError("a writer classifier needs two writers or more, with two signatures each")

    def examples_of(label: int, writer: Writer, rng: np.random.Generator) -> list[tuple[Image, int, bool]]:
        crops = writer.crops[: size.examples] or [
            make_scene(ink, material, ORDER, rng).crop() for ink in writer.genuine[: size.examples]
        ]
        crops = [clean(crop) for crop in crops] if clean else crops
        kept_out = max(round(_VALIDATION * len(crops)), 1)
        more = rng.integers(kept_out, len(crops), size.examples - len(crops))
        crops += [augmented(crops[source], rng) for source in more]
        return [
            (vector_input(crop, *size.shape, "crop"), label, place < kept_out)
            for place, crop in enumerate(crops)
        ]

    chosen = chosen[: size.writers]
    with ThreadPoolExecutor(max(spare_cores(), 1)) as threads:
        made = threads.map(examples_of, range(len(chosen)), chosen, rng.spawn(len(chosen)))
        examples = [one for own in tqdm(made, "examples", len(chosen), delay=2, mininterval=2) for one in own]
    images, labels, held_out = (torch.from_numpy(np.array(column)) for column in zip(*examples, strict=True))
    return images, labels, held_out
