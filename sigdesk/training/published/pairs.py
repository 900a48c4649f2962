"""The task of Singh and Sun: pairs of one writer's signatures, genuine with genuine or with a forgery."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from sigdesk.errors import SigdeskError
from sigdesk.evaluation.labels import LabelledSignature
from sigdesk.evaluation.rates import equal_error, share_interval
from sigdesk.reports.writers import write_table
from sigdesk.training.export import export
from sigdesk.vision.comparing import vector_input
from sigdesk.vision.manifest import Preprocessing
from sigdesk.vision.runtime import Model

PAPER_SHAPE = (256, 512)


@dataclass(frozen=True)
class Pairs:
    signatures: Sequence[LabelledSignature]
    images: torch.Tensor  # of the signatures: grey bytes, cut to the ink
    places: torch.Tensor  # N x 2, into both
    same: torch.Tensor

    def sides(self, chosen: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.images[self.places[chosen, 0]], self.images[self.places[chosen, 1]]


@dataclass(frozen=True)
class Splits:
    train: Pairs
    val: Pairs
    test: Pairs


def load_splits(
    signatures: Sequence[LabelledSignature],
    shape: tuple[int, int],
    preprocessing: Preprocessing,
    sample: int | None = None,
    seed: int = 0,
) -> Splits:
    """The pairs of each split. `sample` limits the training pairs, and None takes them all."""
    rng = np.random.default_rng(seed)

    def pairs(split: str) -> Pairs:
        chosen = [signature for signature in signatures if signature.split == split]
        writers = np.array([signature.writer for signature in chosen])
        genuine = np.array([signature.kind != "forged" for signature in chosen], bool)
        places = np.argwhere(
            (writers[:, None] == writers) & genuine[:, None] & ~np.eye(len(chosen), dtype=bool)
        )
        if split == "train":
            places = rng.permutation(places)[:sample]
        same = genuine[places[:, 1]]
        if same.all() or not same.any():
            raise SigdeskError(f"the {split} split needs writers with two genuine signatures and a forgery")
        images = torch.from_numpy(
            np.stack([vector_input(one.read(), *shape, preprocessing) for one in chosen])
        )
        return Pairs(chosen, images[..., 1].contiguous(), torch.from_numpy(places), torch.from_numpy(same))

    return Splits(pairs("train"), pairs("val"), pairs("test"))


def squared_difference(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    return ((first.float() - second.float()) / 255).square()


def export_and_score(network: torch.nn.Module, pairs: Pairs, path: Path, batch: int = 32) -> np.ndarray:
    """Exports a network that takes both images of a pair, and scores with the written file."""
    first, second = pairs.sides(torch.arange(2))
    export(network, {"first": first, "second": second}, ["score"], path)
    model = Model(path.stem, path.read_bytes())
    sides = map(pairs.sides, torch.arange(len(pairs.same)).split(batch))
    return np.concatenate(
        [model.run(first=first.numpy(), second=second.numpy())[0] for first, second in sides]
    )


def accuracy(pairs: Pairs, accepted: torch.Tensor) -> float:
    return (accepted == pairs.same).float().mean().item()


def judge(pairs: Pairs, scores: np.ndarray, threshold: float, folder: Path) -> dict[str, Any]:
    """The paper's figures. The pairs and their scores go to a pair list, for other models to be run on."""
    same, accepted = pairs.same.numpy(), scores >= threshold
    files = [
        [pairs.signatures[place].file.resolve().as_posix() for place in two] for two in pairs.places.tolist()
    ]
    rows = zip(
        *zip(*files, strict=True),
        same.tolist(),
        np.where(same, "genuine", "forged"),
        scores.tolist(),
        strict=True,
    )
    write_table(folder / "test-pairs.csv", ("a", "b", "same", "kind", "score"), rows)

    def confusion(chosen: np.ndarray) -> dict[str, int]:
        return {
            f"{kind}_{answer}": int(np.sum(chosen & of_kind & answered))
            for kind, of_kind in (("genuine", same), ("forged", ~same))
            for answer, answered in (("accepted", accepted), ("rejected", ~accepted))
        }

    writers = np.array([pairs.signatures[place].writer for place in pairs.places[:, 0]])
    return {
        "pairs": len(same),
        "accuracy": accuracy(pairs, torch.from_numpy(accepted)),
        "interval": share_interval(accepted == same, [(writer, writer) for writer in writers]),
        "f1": float(2 * np.sum(accepted & same) / (accepted.sum() + same.sum())),
        "eer": equal_error(scores[same], scores[~same]).rate,
        "confusion": confusion(np.ones_like(same)),
        "by_writer": {str(writer): confusion(writers == writer) for writer in np.unique(writers)},
    }
