import contextlib

import numpy as np
import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigdesk import DocumentError
from sigdesk.documents import PasswordError, open_document, wrappers
from sigdesk.documents.limits import MAX_NESTING
from sigdesk.documents.renderer import Renderer
from tests.documents import wrapping
from tests.documents.wrapping import archive, mail, portfolio

LOCK = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "sesame", "owner_pw": "owner"}
WRAPPERS = {
    "e-mail": lambda *files: mail(*files).as_bytes(),
    "forwarded": lambda *files: mail(("first.eml", mail(*files))).as_bytes(),
    "forwarded in base64": lambda *files: wrapping.forwarded_in_base64(mail(), mail(*files)),
    "zip": lambda *files: archive(*files, ("__MACOSX/._a.pdf", b"notes"), ("folder/", b"")),
    "zip in an e-mail": lambda *files: mail(("orders.zip", archive(*files))).as_bytes(),
    "msg": wrapping.outlook_message,
    "msg in a msg": lambda *files: wrapping.outlook_message(("Order", list(files))),
    "winmail": lambda *files: mail(("winmail.dat", wrapping.winmail(*files))).as_bytes(),
    "opaque S/MIME": lambda *files: wrapping.opaque_signed(mail(*files).as_bytes()),
    "clear S/MIME": lambda *files: wrapping.clear_signed(mail(*files)),
}
each_wrapper = pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)


@pytest.fixture(scope="module")
def renderer():
    with Renderer() as started:
        yield started


def parts(document):
    return [(part.name.rpartition("/")[2], part.pages) for part in document.parts]


def widths(data):
    with open_document(data) as document:
        return [document.page(index).shape[1] for index in range(len(document))]


@each_wrapper
def test_a_wrapper_opens_as_its_parts_and_names_what_it_cannot_show(wrap, make):
    files = [("a.pdf", make.pdf(2)), ("terms.docx", b"words"), ("locked.pdf", make.pdf(**LOCK))]
    document = open_document(wrap(*files, ("März.png", make.save(make.picture(), "PNG"))))
    assert parts(document) == [("a.pdf", range(2)), ("März.png", range(2, 3))]
    assert document.text(1)[0].text == "Page 2" and document.page(2).shape == (400, 300)
    terms, locked = document.warnings
    assert (
        "terms.docx is not shown" in terms and "locked.pdf is not shown: the PDF needs a password" in locked
    )
    if document.mail:
        assert "zoe@example.com" in document.mail.sender and document.mail.body == "Please pay."


@each_wrapper
def test_an_unlocked_copy_has_the_same_pages_and_no_password(wrap, make, renderer):
    data = wrap(("locked.pdf", make.pdf(2, **LOCK)), ("b.pdf", make.pdf()))
    copy = renderer.unlocked(data, "sesame")
    original, unlocked = open_document(data, "sesame"), renderer.open(copy)
    assert (unlocked.parts, unlocked.mail, unlocked.warnings) == (original.parts, original.mail, ())
    for index in range(3):
        assert np.array_equal(unlocked.page(index), original.page(index))
        assert unlocked.text(index) == original.text(index) != []
    assert b"sesame" not in copy and renderer.unlocked(copy, "sesame") is None


def test_a_locked_pdf_portfolio_or_archive_is_unlocked(make, renderer):
    locked = make.pdf(**LOCK)
    assert renderer.unlocked(locked, "sesame").startswith(b"%PDF-")
    assert renderer.unlocked(make.pdf(), "sesame") is None
    for data, count in (
        (locked, 1),
        (portfolio(make.pdf(), ("a.pdf", locked), **LOCK), 2),
        (wrapping.locked_archive("a.pdf", locked, "sesame"), 1),
        (mail(("a.pdf", locked)).as_bytes(), 1),
    ):
        for password in None, "guess":
            with pytest.raises(PasswordError):
                renderer.unlocked(data, password)
        assert widths(renderer.unlocked(data, "sesame")) == [400] * count


def test_a_blanked_copy_keeps_only_the_pages_asked_for(make, renderer):
    data = mail(("a.pdf", make.pdf(3))).as_bytes()
    copy = open_document(renderer.blanked(data, {1}))
    assert np.array_equal(copy.page(1), open_document(data).page(1))
    assert len(copy) == 3 and copy.page(0).min() == copy.page(2).min() == 255


def test_a_portfolio_gives_its_cover_and_then_its_entries(make):
    document = open_document(portfolio(make.pdf(), ("a.pdf", make.pdf(2)), ("sums.xml", b"<a/>")))
    assert parts(document) == [("", range(1)), ("a.pdf", range(1, 3))]
    assert "sums.xml is not shown" in document.warnings[0]


def test_what_is_attached_directly_keeps_the_page_numbers_that_desks_have_stored(make):
    def picture(width, kind="PNG"):
        return make.save(make.picture(width, 500), kind)

    message = mail(
        ("orders.zip", archive(("a.png", picture(11)))),
        ("folio.pdf", portfolio(make.pdf(), ("b.png", picture(12)))),
        ("c.gif", picture(13, "GIF")),
        ("cut.jpg", make.noise("JPEG")[:-3000]),
        ("d.png", picture(14)),
        inline=[("logo.png", picture(100)), ("photo.png", picture(450)), ("scan.png", picture(900))],
        html=wrapping.pasted(picture(460)),
    )
    data = wrapping.forwarded_in_base64(message, mail(("e.png", picture(15))))
    assert widths(data) == [900, 400, 850, 14, 460, 450, 11, 12, 13, 15]
    only_a_logo = mail(inline=[("logo.png", picture(100))])
    assert widths(wrapping.forwarded_in_base64(only_a_logo, mail(("e.png", picture(15))))) == [100, 15]


def test_a_logo_is_no_warning_but_another_file_in_the_text_is(make):
    inline = [("logo.png", make.save(make.picture(900, 200), "PNG")), ("order2.docx", b"words")]
    document = open_document(mail(("a.pdf", make.pdf()), inline=inline).as_bytes())
    assert len(document) == 1 and [warning.split()[0] for warning in document.warnings] == ["order2.docx"]


def test_a_broken_picture_is_a_blank_page_that_says_so_beside_other_parts(make):
    cut = ("cut.jpg", make.noise("JPEG")[:-3000])
    document = open_document(archive(cut, ("a.pdf", make.pdf())))
    assert document.page(0).min() == 255 and "cut.jpg: the JPEG picture is truncated" in document.damage(0)
    assert document.damage(1) == ""
    with pytest.raises(DocumentError, match=r"cut\.jpg: .*truncated"):
        open_document(archive(cut))


def test_an_xfa_form_is_refused_or_named(make):
    form = make.pdf(
        edit=lambda page: page.parent.xref_set_key(page.parent.pdf_catalog(), "NeedsRendering", "true")
    )
    with pytest.raises(DocumentError, match="only Acrobat draws"):
        open_document(form)
    document = open_document(mail(("form.pdf", form), ("a.pdf", make.pdf())).as_bytes())
    assert document.parts[1].pages == range(1, 2) and "form.pdf is not shown" in document.warnings[0]


def test_an_e_mail_without_its_end_marker_opens_with_a_warning(make):
    data = mail(("a.pdf", make.pdf())).as_bytes()
    document = open_document(data[: data.rindex(b"\n--")])
    assert len(document) == 1 and "end marker" in document.warnings[0]


def test_the_limits_on_wrappers(make, monkeypatch):
    data = make.pdf()
    for _ in range(MAX_NESTING):
        data = archive(("inner", data))
    assert len(open_document(data)) == 1
    with pytest.raises(DocumentError, match="wrapped too many times"):
        open_document(archive(("inner", data)))
    monkeypatch.setattr(wrappers, "MAX_EXPANDED_BYTES", 100_000)
    monkeypatch.setattr(wrappers, "MAX_MEMBERS", 5)
    with pytest.raises(DocumentError, match="too large once unpacked"):
        open_document(archive(("a.pdf", make.pdf()), ("zeros", bytes(100_000))))
    with pytest.raises(DocumentError, match="too many files"):
        open_document(archive(*((f"{number}.pdf", make.pdf()) for number in range(6))))
    assert "too large once" in open_document(portfolio(make.pdf(), ("zeros", bytes(100_001)))).warnings[0]


@pytest.fixture(scope="module")
def wrapped(make):
    return [wrap(("a.pdf", make.pdf())) for wrap in WRAPPERS.values()]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.data())
def test_a_damaged_wrapper_gives_a_page_or_a_document_error(wrapped, drawn):
    data = bytearray(drawn.draw(st.sampled_from(wrapped)))
    for place in drawn.draw(st.lists(st.integers(0, len(data) - 1), max_size=4)):
        data[place] = drawn.draw(st.integers(0, 255))
    with contextlib.suppress(DocumentError), open_document(bytes(data)) as document:
        assert document.page(0, longest=50).size


def test_the_text_is_all_that_a_mail_program_shows_of_the_sender_s_own(make):
    message = mail(("a.pdf", make.pdf()), ("earlier", mail(html="Not this.")))
    message.add_attachment("Our bank has changed.", disposition="inline")
    document = open_document(message.as_bytes())
    assert document.mail.body == "Please pay.\nOur bank has changed."
    assert document.warnings == ("earlier is not shown: it holds no PDF or picture.",)
