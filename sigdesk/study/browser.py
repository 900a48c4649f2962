"""A rater's booklet as one HTML file, to be rated offline in a browser with nothing to install.

Its script, resources/reports/rating.js, writes the answers file that `package.read_answers` reads.
"""

import base64
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import cv2

from sigdesk.language import tr
from sigdesk.reports.page import render_page
from sigdesk.study.booklet import Booklet, Trial
from sigdesk.study.images import scale_to_width
from sigdesk.study.package import FORMAT
from sigdesk.study.records import CONFIDENCES, EXPERIENCES
from sigdesk.vision.image import decode_png

WIDTH = 1000  # of every image, so that the file tells no more of their sizes than the window does
_MARK = b'<meta name="generator" content="sigdesk rating">'


def write_rating_page(path: Path, booklet: Booklet) -> None:
    address = cache(_data_address)

    def listed(trial: Trial) -> dict[str, Any]:
        images = {"specimen": trial.specimen, "questioned": trial.questioned, "cleaned": trial.cleaned}
        entry = {"alias": trial.alias} | {role: address(image) for role, image in images.items() if image}
        return entry | ({"score": asdict(trial.score)} if trial.score else {})

    contents = {
        "format": FORMAT,
        "code": booklet.code,
        "assisted": booklet.assisted,
        "asksConsent": bool(booklet.consent),
        "participant": asdict(booklet.participant),
        "answered": sorted(booklet.answered),
        "practice": [listed(trial) for trial in booklet.practice],
        "trials": [listed(trial) for trial in booklet.trials],
    }
    page = render_page("rating.html", booklet=booklet, contents=contents, words=_words())
    path.write_text(page, encoding="utf-8")


def is_rating_page(path: Path) -> bool:
    with path.open("rb") as file:
        return _MARK in file.read(1024)


def _data_address(png: bytes) -> str:
    """An image as a data URL, in JPEG of high quality, since PNG would be too large to e-mail."""
    image = scale_to_width(decode_png(png), WIDTH)
    stored = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    jpeg = cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, 92])[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"


def _words() -> dict[str, Any]:
    return {
        "title": tr("Signature study"),
        "needsScript": tr("This page needs JavaScript. Save the file, and open it in a web browser."),
        "consent": tr("Your consent"),
        "agree": tr("I have read this, and I agree to take part"),
        "continue": tr("Continue"),
        "whatToDo": tr("What to do"),
        "welcomeBack": tr("Welcome back"),
        "kept": tr(
            "This browser keeps your answers, so you can close the page and open the same file in it later. "
            "A private window forgets them. At the end you get a small file to send to the evaluator."
        ),
        "notKept": tr(
            "This browser does not let the page keep your answers. Before you close it, press Esc and save "
            "them to a file."
        ),
        "experience": tr("Your experience of checking signatures"),
        "experiences": {"": tr("Not given"), **EXPERIENCES},
        "start": tr("Start"),
        "startPractice": tr("Start the practice"),
        "practiceOver": tr("The practice is over"),
        "answersCount": tr("From here on, your answers count."),
        "practicePlace": tr("Practice {} of {}"),
        "place": tr("Pair {} of {}"),
        "progress": tr("Progress"),
        "specimen": tr("Specimen"),
        "questioned": tr("Questioned signature"),
        "cleaned": tr("Questioned signature, cleaned"),
        "swap": tr("Swap"),
        "damaged": tr("an image of this pair is damaged: tell the evaluator"),
        "bands": {
            "mismatch": tr("Mismatch"),
            "unsure": tr("Unsure"),
            "match": tr("Match"),
            "unscorable": tr("Unscorable"),
        },
        "confidences": CONFIDENCES,
        "howSure": tr("How sure? (optional)"),
        "same": tr("Same writer"),
        "different": tr("Different writers"),
        "zoomIn": tr("Zoom in"),
        "zoomOut": tr("Zoom out"),
        "takeBreak": tr("Take a break"),
        "break": tr("A break"),
        "clockStopped": tr("The clock is stopped."),
        "carryOn": tr("Carry on"),
        "saveAnswers": tr("Save my answers to a file"),
        "thanks": tr("Thank you"),
        "send": tr(
            "You have rated every pair. Please save your answers, and send this file to the evaluator:"
        ),
    }
