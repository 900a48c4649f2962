import csv
from email.message import EmailMessage

import numpy as np
import pymupdf
import pytest
from PIL import Image

import sigdesk
from sigdesk.documents import PasswordError, open_document, read_image
from sigdesk.documents.limits import MAX_PAGE_PIXELS


def is_upright(page):
    height, width = page.shape[:2]
    return page[: height // 5, : width // 5].mean() < 40 and page[-height // 5 :].mean() > 200


def test_public_files_open_as_a_person_sees_them(public_data):
    with (public_data / "formats" / "expected.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            with sigdesk.open_document(
                public_data / "formats" / row["file"], row["password"] or None
            ) as document:
                page = document.page(0)
                assert len(document) == int(row["pages"]), row["file"]
            assert page.shape[1] / page.shape[0] == pytest.approx(float(row["aspect"]), rel=0.005), row[
                "file"
            ]
            assert page.dtype == np.uint8 and page.min() < 128 < page.max(), row["file"]


def test_a_pdf_is_drawn_at_200_dpi_and_turned_as_it_says(make):
    assert read_image(make.pdf()).shape == (600, 400)
    turned = read_image(make.pdf(edit=lambda page: page.set_rotation(90)))
    assert is_upright(np.rot90(turned))


def test_a_signature_that_is_an_annotation_is_drawn(make):
    signed = read_image(make.pdf(edit=lambda page: page.add_ink_annot([[(20, 180), (120, 200)]])))
    assert signed[490:].min() < 128


def test_a_password_is_asked_for_and_checked(make):
    locked = make.pdf(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sésame", owner_pw="owner")
    with pytest.raises(PasswordError, match="needs a password"):
        open_document(locked)
    with pytest.raises(PasswordError, match="password is wrong"):
        open_document(locked, "guess")
    assert is_upright(open_document(locked, "sésame").page(0))


def test_text_has_its_place_and_leaves_out_what_is_not_shown(make):
    hidden = make.pdf(edit=lambda page: page.insert_text((20, 160), "Payer 123", render_mode=3))
    (phrase,) = open_document(hidden).text(0)
    assert phrase.text == "Page 1"
    assert phrase.left == pytest.approx(20 * 200 / 72, abs=1) and phrase.top < 120 * 200 / 72 < phrase.bottom
    scan = make.save(make.picture(), "PNG")
    assert open_document(make.pdf(edit=lambda page: page.insert_image(page.rect, stream=scan))).text(0) == []


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize(("orientation", "stored"), [(3, 180), (6, 90), (8, 270)])
def test_a_picture_is_turned_as_its_tag_says(make, kind, orientation, stored):
    exif = Image.Exif()
    exif[274] = orientation
    page = read_image(make.save(make.picture().rotate(stored, expand=True), kind, exif=exif))
    assert page.shape == (400, 300) and is_upright(page)


def test_each_page_of_a_fax_gets_square_pixels(make):
    first, second = (make.picture(408, 196).convert("1") for _ in range(2))
    options = {"compression": "group4", "dpi": (204, 98), "save_all": True, "append_images": [second]}
    document = open_document(make.save(first, "TIFF", **options))
    assert [document.page(index).shape for index in range(len(document))] == [(408, 408)] * 2
    assert set(np.unique(document.page(1))) == {0, 255}


def test_a_turned_fax_is_stretched_along_its_own_lines(make):
    stored = make.picture(196, 408).convert("1").rotate(90, expand=True)
    page = read_image(make.save(stored, "TIFF", compression="group4", dpi=(204, 98), tiffinfo={274: 6}))
    assert page.shape == (408, 408) and is_upright(page)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_transparent_is_white(make, mode):
    ink = Image.new("RGBA", (300, 400))
    ink.putalpha(make.picture().point(lambda level: 255 - level))
    assert is_upright(read_image(make.save(ink.convert(mode), "PNG")))


def test_sixteen_bits_are_scaled_and_not_clipped(make):
    levels = np.array([[0, 30_000, 65_535]], np.uint16)
    assert read_image(make.save(Image.fromarray(levels), "PNG")).tolist() == [[0, 116, 255]]


def test_an_oversized_page_is_scaled_down(make):
    scan = make.save(make.picture(4960, 7016), "JPEG")
    poster = make.pdf(edit=lambda page: page.parent.xref_set_key(page.xref, "UserUnit", "100"))
    assert read_image(scan).shape == (3508, 2480)
    assert read_image(poster).size == pytest.approx(MAX_PAGE_PIXELS, rel=0.01)
    assert max(open_document(scan).page(0, longest=200).shape) == 200


def test_an_e_mail_gives_its_attachments_in_order_without_its_logo(make):
    forwarded = EmailMessage()
    forwarded.add_attachment(make.save(make.picture(50, 60), "PNG"), "image", "png", filename="last.png")
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.com>", "Order"
    message["Reply-By"] = "Fri, 15 Jan 2027 14:00:00 +0100"
    message.set_content("<p>Amount: 5&nbsp;EUR</p><img src='cid:logo'>", subtype="html")
    message.add_related(make.save(make.picture(), "PNG"), "image", "png", cid="<logo>")
    message.add_attachment(make.pdf(2), "application", "octet-stream", filename="order")
    message.add_attachment(b"PK\x03\x04", "application", "zip", filename="notes.docx")
    message.add_attachment(forwarded)
    document = open_document(message.as_bytes())
    assert [document.page(index).shape for index in range(len(document))] == [(600, 400)] * 2 + [(60, 50)]
    assert document.mail.sender == "Zoë <zoe@example.com>"
    assert document.mail.due.isoformat() == "2027-01-15T14:00:00+01:00"
    assert document.mail.body.split() == ["Amount:", "5", "EUR"]
    assert [warning.split()[0] for warning in document.warnings] == ["notes.docx"]


def test_the_content_decides_the_type_and_not_the_name(make, tmp_path):
    path = tmp_path / "Auftrag Müller.PDF"
    path.write_bytes(make.save(make.picture(), "JPEG"))
    assert is_upright(read_image(path))
