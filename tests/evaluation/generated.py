"""Generated labelled signatures, laid out as the public data is."""

import numpy as np
import PIL.Image

from sigdesk.samples.composite import signed_crop
from sigdesk.samples.handwriting import Hand
from sigdesk.samples.stamps import made_up_words


def write_signatures(folder, splits, genuine, forged):
    """One writer for each of `splits`. As in CEDAR, the genuine signatures are on darker paper."""
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True)
    lines = ["file,set,writer,kind,split"]
    for writer, split in enumerate(splits):
        hand = Hand(made_up_words(rng, 2), writer)
        for number, kind in enumerate(["genuine"] * genuine + ["forged"] * forged):
            ink = hand.sign(rng) if kind == "genuine" else hand.forge(rng)
            crop = signed_crop(ink, rng, "grey") * (0.85 if kind == "genuine" else 1)
            PIL.Image.fromarray(crop.astype(np.uint8)).save(folder / f"{writer}-{number}.jpg", quality=90)
            lines.append(f"{writer}-{number}.jpg,made,{writer},{kind},{split}")
    (folder / "index.csv").write_text("\n".join(lines))
    return folder / "index.csv"
