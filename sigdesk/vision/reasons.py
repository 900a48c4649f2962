"""Why a band was held down, in words for the operator."""

REASONS = {
    "copy": "This looks like a copy of a specimen: no one signs twice exactly alike.",
    "buried": "Most of the signature lies under a stamp, so the score cannot be trusted.",
    "no-signature": "There is no signature in the box.",
    "too-small": "The box holds too few pixels to judge a signature.",
    "no-specimen": "There is no usable specimen to compare with.",
}
