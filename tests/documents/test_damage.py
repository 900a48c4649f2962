import io

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw

from sigdesk.documents import open_document


@pytest.fixture(scope="module")
def letter():
    picture = Image.new("L", (600, 400), 255)
    for line in range(30):
        ImageDraw.Draw(picture).text(
            (10, 13 * line), f"Line {line}: please pay the sum below from our account."
        )
    return picture


def test_a_damaged_page_of_a_fax_says_so(make, letter):
    page = letter.convert("1", dither=Image.Dither.NONE)
    fax = bytearray(make.save(page, "TIFF", compression="group4", save_all=True, append_images=[page]))
    with Image.open(io.BytesIO(fax)) as second:
        second.seek(1)
        middle = second.tag_v2[273][0] + second.tag_v2[279][0] // 2
    fax[middle : middle + 20] = bytes(20)
    document = open_document(bytes(fax))
    assert document.damage(0) == "" and document.damage(1).startswith("Page 2: the fax is damaged")


@pytest.mark.parametrize("in_a_pdf", [False, True])
def test_a_jpeg_with_a_piece_missing_says_so(make, letter, in_a_pdf):
    def damage(jpeg):
        pdf = make.pdf(edit=lambda page: page.insert_image((0, 130, 144, 216), stream=jpeg))
        return open_document(pdf if in_a_pdf else jpeg).damage(0)

    whole = make.save(letter, "JPEG")
    assert damage(whole) == "" and "damaged" in damage(whole[:5000] + whole[-5000:])


def test_a_picture_that_a_pdf_cannot_unpack_says_so(make, letter):
    pdf = make.pdf(edit=lambda page: page.insert_image((0, 130, 144, 216), stream=make.save(letter, "JPEG")))
    assert "damaged" in open_document(pdf.replace(b"\xff\xd8\xff", b"\0\0\0")).damage(0)


def test_a_file_that_is_pinned_to_a_page_is_told_of(make):
    pdf = make.pdf(edit=lambda page: page.add_file_annot(pymupdf.Point(90, 90), b"words", "second.docx"))
    assert "pinned" in open_document(pdf).damage(0)


def test_a_file_that_lacks_only_its_end_marker_opens(make, letter):
    for whole, marker in (make.save(letter, "JPEG"), 2), (make.save(letter, "PNG"), 12), (make.pdf(), 6):
        assert np.array_equal(open_document(whole[:-marker]).page(0), open_document(whole).page(0))


def test_a_picture_whose_data_is_gone_is_damage():
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=50, height=50)
        page.insert_text((5, 20), "Pay")
        picture = pdf.get_new_xref()
        pdf.update_object(picture, "<</Subtype/Image/Filter/DCTDecode/Width 1/Height 1>>")
        resources = int(pdf.xref_get_key(page.xref, "Resources")[1].split()[0])
        pdf.xref_set_key(resources, "XObject", f"<</Lost {picture} 0 R>>")
        assert "damaged" in open_document(pdf.tobytes()).damage(0)
