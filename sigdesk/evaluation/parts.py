"""The parts of an evaluation, apart from their code, so that the command's help loads nothing."""

PARTS = {
    "pairs": "a pair list as it stands",
    "others": "other people, one specimen",
    "skilled": "skilled forgers",
    "setups": "the five setups of Engin et al.",
    "bands": "what falls in each band",
    "validation": "the bands' errors against their limits, by channel and set",
    "poisoning": "forgeries that match once forgeries are among the past signatures",
    "cleaner": "pen ink kept, stamp ink gone, ink added",
    "copies": "pasted specimens and past signatures flagged",
    "control": "scoring by paper shade, ink shade or pen width alone",
    "drift": "the score under another box, resolution, turn, paper or pen",
}
