"""The features of images on the desk, described when they are first needed."""

from collections.abc import Sequence
from contextlib import suppress

from sigdesk.desk.desk import Desk
from sigdesk.store.errors import StoreError
from sigdesk.vision.features import Features


def features_of(desk: Desk, images: Sequence[str]) -> list[Features]:
    """Returns the features of the images with these hashes, and caches any that had to be described."""
    verifier = desk.verifier
    known = desk.features.known(images, verifier.features_version)
    if missing := [image for image in dict.fromkeys(images) if image not in known]:
        known |= zip(missing, verifier.describe_many([desk.image(image) for image in missing]), strict=True)
        with suppress(StoreError), desk.store.transaction() as tx:  # a full disk only costs time
            for image in missing:
                desk.features.remember(tx, image, known[image])
    return [known[image] for image in images]
