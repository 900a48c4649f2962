import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from sigdesk.cli.main import main
from sigdesk.documents import read_image
from sigdesk.samples import files, pages, people
from sigdesk.vision.image import encode_png


@pytest.fixture(scope="module")
def order(customers, tmp_path_factory):
    """A PDF that is signed on its second page, and the true box."""
    rng = np.random.default_rng(2)
    payment = people.make_payment(rng, customers[0])
    unsigned, signed = (pages.make_order(payment, rng, signatures=inks, layout="slip") for inks in ([], None))
    path = tmp_path_factory.mktemp("verify") / "order.pdf"
    path.write_bytes(files.scanned_pdf([unsigned.image, signed.image]))
    box = signed.boxes[0]
    return path, f"{box.x},{box.y},{box.width},{box.height}"


@pytest.fixture
def verify(capsys):
    def verify(order, specimens, *words):
        status = main(["verify", str(order), *(f"--specimen={path}" for path in specimens), *words])
        out, error = capsys.readouterr()
        return status, json.loads(out) if "--json" in words and not status else out + error

    return verify


def test_the_signature_is_found_and_is_most_like_its_own_specimens(verify, order, specimen_files):
    (status, own), (other_status, other) = (verify(order[0], paths, "--json") for paths in specimen_files)
    assert (status, other_status, own["page"], len(own["specimens"])) == (0, 0, 2, 3)
    assert own["score"] > other["score"] and other["band"] != "match"


def test_a_negative_order_and_a_negative_specimen_score_as_positives_do(verify, specimen_files, put):
    order, specimen = specimen_files[0][:2]
    negatives = [
        put(f"negative-{path.name}", encode_png(255 - read_image(path))) for path in (order, specimen)
    ]
    positive, negative = (
        verify(order, [specimen], "--json")[1],
        verify(negatives[0], negatives[1:], "--json")[1],
    )
    assert negative["score"] == pytest.approx(positive["score"], abs=0.01)
    assert (positive["correction"], negative["correction"]) == (None, {"negative": True})


def test_an_attachment_that_does_not_open_is_named(verify, order, specimen_files, customers, put):
    payment = people.make_payment(np.random.default_rng(3), customers[0])
    mail = put("order.eml", files.email(payment, {"order.pdf": order[0].read_bytes(), "terms.pdf": b""}))
    assert "warning: terms.pdf is not shown" in verify(mail, specimen_files[0])[1]
    report = verify(mail, specimen_files[0], "--json")[1]
    assert (report["page"], report["warnings"]) == (2, ["terms.pdf is not shown: the file is empty."])


def test_a_box_is_taken_as_given(verify, order, specimen_files):
    status, said = verify(order[0], specimen_files[0], "--page", "2", "--box", order[1])
    assert status == 0 and f"page 2, box {order[1]}" in said and "unscorable" not in said


def test_a_crop_and_a_declaration_will_do(verify, specimen_files, customers, put):
    card = pages.make_declaration(customers[0], np.random.default_rng(1))
    _, result = verify(specimen_files[0][0], [put("card.jpg", files.jpeg(card.image))], "--json")
    assert result["score"] is not None and len(result["specimens"]) == 3


@pytest.mark.parametrize("wrapper", ["zip", "tif"])
def test_every_picture_in_one_specimen_file_counts(verify, specimen_files, tmp_path, wrapper):
    order, *specimens = specimen_files[0]
    together = tmp_path / f"specimens.{wrapper}"
    if wrapper == "zip":
        with zipfile.ZipFile(together, "w") as archive:
            for path in specimens:
                archive.write(path, path.name)
    else:
        first, *rest = map(Image.open, specimens)
        first.save(together, save_all=True, append_images=rest)
    apart, joined = (verify(order, paths, "--json")[1] for paths in (specimens, [together]))
    assert (len(joined["specimens"]), joined["score"]) == (2, apart["score"])


@pytest.mark.parametrize("words", [["--page", "1"], ["--box", "0,0,90,60"]])
def test_no_signature_is_a_band_and_no_error(verify, order, specimen_files, words):
    status, result = verify(order[0], specimen_files[0], "--json", *words)
    assert (status, result["band"], result["score"]) == (0, "unscorable", None)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--page", "0"], "there is no page 0"),
        (["--page", "3"], "has 2 pages"),
        (["--box", "1600,900,400,100"], "off the page"),
        (["--specimen", "missing.png"], "missing.png: the file does not exist"),
    ],
)
def test_bad_input_names_its_cause(verify, order, specimen_files, words, cause):
    status, said = verify(order[0], specimen_files[0], *words)
    assert status == 1 and cause in said
