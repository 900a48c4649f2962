import cv2
import numpy as np
import onnxruntime
import pytest

from sigdesk.documents import open_document
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.intake.reading.ocr_models import RECOGNISER
from sigdesk.intake.reading.recognising import QUICK, line_input
from sigdesk.intake.reading.segmenting import find_strips
from tests.intake.reading.layouts import print_pdf
from tests.intake.reading.trial import read, through

PROSE = "We were glad to meet you in spring, and we hope that your new warehouse serves you well. " * 8


@pytest.fixture(scope="module")
def ocr():
    return Ocr()


def scan(text):
    rng = np.random.default_rng(0)
    return through("scan", print_pdf(text, rng), rng)


def test_prose_that_speaks_of_no_payment_is_only_skimmed(ocr):
    lines = ocr.lines(open_document(scan(f"Dear Ada\n{PROSE}")).page(0), skim=True)
    assert [line.text for line in lines if len(line.text) > 30] == []
    assert lines[0].text == "Dear Ada" and lines[0].doubts == set(range(8))


@pytest.mark.parametrize(
    ("text", "amounts", "marks"),
    [
        (f"{PROSE} Please send £2,691.01 to Quay Ltd, as we agreed when we last spoke.", ["2691.01"], ()),
        (f"VOID\n{PROSE}", [], ("cancelled",)),
        (
            f"Amount: EUR 250.00\n===\n{PROSE} We agreed on the sum of nine hundred euros.",
            ["250.00", "900.00"],
            (),
        ),
    ],
    ids=["an amount in the prose", "a mark", "words on a later page"],
)
def test_skimming_loses_no_amount_and_no_mark(ocr, text, amounts, marks):
    reading = read(scan(text), lambda accounts: {}, ocr)
    assert [fact.value for fact in reading.facts if fact.name == "amount"] == amounts
    assert reading.marks == marks


@pytest.mark.parametrize("shape", [(1, 1), (3, 5000), (5000, 3), (400, 300)])
@pytest.mark.parametrize("shade", [0, 255])
def test_a_blank_page_of_any_shape_has_no_text(ocr, shape, shade):
    page = np.full(shape, shade, np.uint8)
    assert (ocr.lines(page, skim=True), ocr.stamps(page)) == ([], [])


def test_the_recogniser_gives_the_same_through_other_kernels():
    """Each level of optimisation picks other kernels, as another CPU would."""
    page = cv2.GaussianBlur(open_document(scan(PROSE[:300])).page(0), (0, 0), 1.2)
    lines = [line_input(strip.ink, QUICK) for strip in find_strips(page)[0]]
    results = []
    for level in "ORT_DISABLE_ALL", "ORT_ENABLE_ALL":
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, level)
        session = onnxruntime.InferenceSession(RECOGNISER, options, ["CPUExecutionProvider"])
        results.append(np.concatenate([session.run(None, {"x": line})[0][0] for line in lines]))
    assert np.abs(results[0] - results[1]).max() < 1e-3
