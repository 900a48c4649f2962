"""Why a signature is "unsure" or "unscorable" whatever its score, in words for the operator."""

from sigdesk.language import tr

REASONS = {
    "copy": tr("This looks like a copy of a signature on file: no one signs twice exactly alike."),
    "buried": tr("Most of the signature lies under a stamp, so the score cannot be trusted."),
    "poor": tr("The picture is too faint or too coarse, so the score cannot be trusted."),
    "no-signature": tr("There is no signature in the box."),
    "too-small": tr("The box holds too few pixels to judge a signature."),
    "no-specimen": tr("There is no usable specimen to compare with."),
}
