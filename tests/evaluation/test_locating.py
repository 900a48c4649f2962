import pytest

from sigdesk.errors import SigdeskError
from sigdesk.evaluation.locating import LocatorFigures, locator_figures, read_boxed_pages
from sigdesk.vision.box import Box


def box(x, confidence=1.0):
    return Box(x, 0, 100, 50, confidence)


def test_a_worked_example():
    found = [[box(5, 0.9), box(0, 0.5)], [box(300, 0.8), box(0, 0.7)], [box(0, 0.4)], [], []]
    true = [[box(0)], [box(0)], [], [], [box(0)]]
    # By confidence: right, wrong, right, a repeat, wrong. Precision is 1 and 2/3 at the two that are right.
    assert locator_figures(found, true) == LocatorFigures(3, 1, 2, 1, 3, 2, 3, pytest.approx((1 + 2 / 3) / 3))


def test_finding_nothing_scores_nothing():
    assert locator_figures([[]], [[box(0)]]) == LocatorFigures(1, 0, 0, 0, 1, 0, 0, 0.0)


def test_pages_are_read_by_split(tmp_path):
    (tmp_path / "pages.csv").write_text("File;Split\na.tif;Test\nb.tif;test\nc.tif;train\n")
    (tmp_path / "boxes.csv").write_text("file,x,y,width,height\na.tif,0,0,100,50\n")
    assert read_boxed_pages(tmp_path, "test") == {tmp_path / "a.tif": [box(0)], tmp_path / "b.tif": []}
    (tmp_path / "boxes.csv").write_text("file,x,y,width,height\na.tif,0,0,wide,50\n")
    with pytest.raises(SigdeskError, match="row 2"):
        read_boxed_pages(tmp_path, "test")
