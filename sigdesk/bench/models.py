"""The models from Python, and the paper's two networks on the same CPU."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from sigdesk.bench import paper
from sigdesk.bench.harness import Figure, latency, rate, time_each, timed
from sigdesk.bench.inputs import Inputs, sample_order, specimens
from sigdesk.vision.image import Image, resize
from sigdesk.vision.verifier import Verifier


def measure(inputs: Inputs) -> Iterator[Figure]:
    orders = [sample_order(number) for number in range(inputs.size(24, 2))]
    pages, crops = [order.image for order in orders], [order.boxes[0].cut(order.image) for order in orders]
    verifier = Verifier(device="cpu")
    yield latency("Load the models", [timed(verifier.warm_up)])
    yield latency("Locate the signature on a page", time_each(verifier.locate, pages), 100)
    yield latency("Locate on a 600 dpi page", time_each(verifier.locate, map(_at_600_dpi, pages[:6])))
    yield latency("Clean a crop", time_each(verifier.clean, crops))
    yield latency(
        "Describe a crop, without cleaning", time_each(partial(verifier.describe, clean=False), crops)
    )
    known = verifier.describe_many(specimens())
    score = partial(verifier.compare, specimens=known)
    yield latency("Compare features with three specimens", time_each(score, verifier.describe_many(crops)))
    yield latency("Clean, describe and compare a 600 dpi crop", time_each(score, map(_at_600_dpi, crops[:6])))
    explain = partial(verifier.explain, specimen=specimens()[0])
    yield latency("Explain a score", time_each(explain, crops[:6]))
    yield _batched("Clean and describe crops in batches", verifier, crops)

    # Our runs and the paper's take turns, so that a busy moment slows both.
    networks, ours, theirs = (paper.generator(), paper.vgg16()), [], []
    for _ in range(inputs.size(5, 1)):
        ours += time_each(score, crops)
        theirs += [sum(map(timed, networks)) for _ in range(inputs.size(3, 1))]
    yield latency("Clean, describe and compare one crop", ours)
    yield latency("The paper's generator and VGG-16 on one crop", theirs)
    yield Figure(
        "Faster than the paper's networks", median(theirs) / median(ours), "times", 20, "of the medians"
    )

    on_gpu = Verifier()
    on_gpu.warm_up()
    if any(device.name == "CUDA" for device in on_gpu.devices().values()):
        yield latency(
            "Clean, describe and compare, with CUDA",
            time_each(partial(on_gpu.compare, specimens=known), crops),
        )
        yield _batched("Clean and describe in batches, with CUDA", on_gpu, crops)


def _batched(name: str, verifier: Verifier, crops: list[Image]) -> Figure:
    return rate(name, 4 * len(crops), timed(lambda: verifier.describe_many(4 * crops)))


def _at_600_dpi(image: Image) -> Image:
    return resize(image, 3 * image.shape[1], 3 * image.shape[0])
