import pymupdf
import pytest
from PIL import Image

from sigdesk.documents import open_document

NUMBER = pymupdf.Rect(88, 88, 160, 104)
SIGNATURE = pymupdf.Rect(20, 230, 92, 266)
WHITE, BLACK = (1, 1, 1), (0, 0, 0)


def order(edit=lambda page: None, lines=0, **style):
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=300, height=300)
        page.insert_text((20, 100), "Account")
        page.insert_text((90, 100), "0012345678", **style)
        for line in range(lines):
            page.insert_text((20, 130 + 14 * line), "Please pay the sum below from our account.")
        edit(page)
        return open_document(pdf.tobytes())


def words(document):
    return " ".join(phrase.text for phrase in document.text(0)).split()


def retyped(page):
    page.draw_rect(NUMBER, color=None, fill=WHITE)
    page.insert_text((90, 100), "0012345679")


def under_a_note(page):
    note = page.add_rect_annot(NUMBER)
    note.set_colors(stroke=WHITE, fill=WHITE)
    note.update()


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    "edit",
    [
        lambda page: page.draw_rect(NUMBER, color=None, fill=WHITE),
        lambda page: page.draw_rect(NUMBER, fill=BLACK),
        lambda page: page.draw_rect(NUMBER, fill=BLACK, overlay=False),
        lambda page: page.draw_rect((139, 88, 160, 104), color=None, fill=WHITE),
        lambda page: page.insert_image(NUMBER, stream=b"P5 9 2 255 " + b"\xf0" * 18),
        lambda page: page.add_strikeout_annot(NUMBER),
        lambda page: page.draw_line((88, 96), (160, 96), width=0.5),
        lambda page: page.draw_line((120, 96), (134, 96), width=0.5),
        lambda page: page.add_ink_annot([[(85, 101), (120, 95), (160, 92)]]),
        under_a_note,
    ],
)
def test_a_number_that_is_covered_or_struck_out_is_no_text(edit, turn):
    assert words(order(lambda page: (edit(page), page.set_rotation(turn)))) == ["Account"]


@pytest.mark.parametrize("style", [{"color": WHITE}, {"fill_opacity": 0.02}, {"fontsize": 1}])
def test_text_that_cannot_be_seen_is_no_text(style):
    assert words(order(**style)) == ["Account"]


def test_a_number_typed_over_another_is_the_only_one():
    assert words(order(retyped)) == ["Account", "0012345679"]


@pytest.mark.parametrize(
    ("edit", "style"),
    [
        (lambda page: page.add_highlight_annot(NUMBER), {}),
        (lambda page: page.draw_line((88, 101.5), (160, 101.5)), {}),
        (lambda page: page.draw_rect(NUMBER), {}),
        (lambda page: page.draw_rect(NUMBER, fill=BLACK, overlay=False), {"color": WHITE}),
        (lambda page: page.draw_rect(page.rect, color=None, fill=BLACK, fill_opacity=0.2), {}),
        (lambda page: page.set_cropbox((10, 40, 280, 280)), {"fontname": "cour", "fontsize": 6}),
        (lambda page: page.set_rotation(270), {"color": (0.6, 0.6, 0.6)}),
    ],
)
def test_marked_or_shaded_text_is_still_text(edit, style):
    assert words(order(edit, **style)) == ["Account", "0012345678"]


@pytest.fixture
def paste(make):
    def paste(page, area=SIGNATURE, mode="RGBA", **options):
        picture = make.save(Image.new(mode, (40, 20), "white"), "PNG")
        page.insert_image(area, stream=picture, keep_proportion=False, **options)

    return paste


def pasted(document):
    return [tuple(round(side * 72 / 200) for side in area) for area in document.pasted_pictures(0)]


def test_a_picture_in_a_digital_pdf_is_pasted(paste, make):
    assert pasted(order(paste)) == [tuple(SIGNATURE)]
    assert pasted(order(lambda page: (paste(page), page.set_rotation(90)))) == [(34, 20, 70, 92)]
    on_a_letterhead = order(lambda page: (paste(page, page.rect, overlay=False), paste(page)), lines=4)
    assert pasted(on_a_letterhead) == [tuple(SIGNATURE)]
    assert pasted(order()) == pasted(open_document(make.noise("PNG"))) == []


def test_a_whole_page_that_is_cropped_to_its_signature_is_pasted(paste):
    def crop(page):
        paste(page, page.rect)
        last = page.get_contents()[-1]
        page.parent.update_stream(last, b"q 20 34 72 36 re W n " + page.parent.xref_stream(last) + b" Q")

    assert pasted(order(crop)) == [tuple(SIGNATURE)]


def test_a_scan_s_layers_are_not_pasted(paste):
    def layers(page):
        paste(page, page.rect, "RGB")
        paste(page, mode="1")
        page.insert_text((20, 290), "Scanned with a phone")

    assert pasted(order(layers, lines=4)) == []  # the text lies under the scan, as OCR's does
