"""The sizes at which a study keeps and shows its images."""

from sigdesk.vision.image import Image, resize

LONGEST_SIDE = 1600  # pixels


def scale_to_width(image: Image, width: int) -> Image:
    """Scales an image to that width, or less if a side would be longer than LONGEST_SIDE."""
    scale = min(width / image.shape[1], LONGEST_SIDE / max(image.shape[:2]))
    return resize(image, *(max(round(side * scale), 1) for side in image.shape[1::-1]))
