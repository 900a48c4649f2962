"""The parts of an evaluation, apart from their code, so that the command's help loads nothing."""

PARTS = {
    "pairs": "a pair list as it stands",
    "others": "other people, one specimen",
    "skilled": "skilled forgers",
    "setups": "the five setups of Engin et al.",
    "bands": "what falls in each band",
    "cleaner": "pen ink kept, stamp ink gone, ink added",
    "copies": "pasted specimens flagged",
    "control": "scoring by paper shade, ink shade or pen width alone",
    "drift": "the score under another box, resolution, turn, paper or pen",
}
