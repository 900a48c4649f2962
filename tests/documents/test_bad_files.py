import contextlib
import struct
import zlib
from email.message import EmailMessage

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigdesk import DocumentError
from sigdesk.documents import open_document
from sigdesk.documents.limits import MAX_FILE_BYTES, MAX_PAGES

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")


def mail_with(data=None, name="order.pdf"):
    message = EmailMessage()
    message["From"] = "payer@example.com"
    message.set_content("See the attachment.")
    if data is not None:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


@pytest.fixture(scope="module")
def whole_files(make):
    return [
        make.noise("PDF", 3),
        make.noise("TIFF", 3),
        make.noise("TIFF", 3, compression="tiff_lzw"),
        make.noise("JPEG"),
        make.noise("PNG"),
        mail_with(make.noise("PDF")),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"Dear Sir, please pay.", "not supported"),
        (b"PK\x03\x04 and so on", "ZIP archive"),
        (b"\xd0\xcf\x11\xe0 and so on", "Outlook"),
        (b"%PDF-1.7 and nothing else", "damaged"),
        (mail_with(), "no PDF or picture attached"),
        (mail_with(b"words", "order.docx"), "order.docx: this type of file is not supported"),
        (mail_with(b""), "order.pdf: the file is empty"),
    ],
)
def test_the_error_names_the_file_and_the_cause(tmp_path, data, cause):
    (tmp_path / "given.pdf").write_bytes(data)
    with pytest.raises(DocumentError, match=f"^given.pdf: .*{cause}"):
        open_document(tmp_path / "given.pdf")


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(DocumentError, match="does not exist"):
        open_document(tmp_path / "missing.pdf")
    with pytest.raises(DocumentError, match="a folder"):
        open_document(tmp_path)


@pytest.mark.parametrize("share", [0.02, 0.2, 0.34, 0.5, 0.67, 0.8, 0.98])
def test_a_file_cut_short_never_opens_with_pages_missing_or_blank(whole_files, share):
    for data in whole_files:
        with pytest.raises(DocumentError, match="truncated"):
            open_document(data[: int(len(data) * share)])


def test_a_photo_cut_short_is_not_shown_with_black_tiles(public_data):
    with pytest.raises(DocumentError, match="truncated"):
        open_document((public_data / "formats" / "arrow.heic").read_bytes()[:-5000])


def test_a_malformed_sender_does_not_cost_the_order(make):
    assert open_document(mail_with(make.pdf()).replace(b"payer@example.com", b"payer@")).mail.sender


def test_a_pdf_cut_inside_a_later_signature_is_refused(make, tmp_path):
    path = tmp_path / "order.pdf"
    path.write_bytes(make.pdf())
    with pymupdf.open(path) as pdf:
        pdf[0].add_ink_annot([[(20, 180), (120, 200)]])
        pdf.saveIncr()
    with pytest.raises(DocumentError, match="truncated"):
        open_document(path.read_bytes()[:-400])
    assert len(open_document(path.read_bytes() + b"\0" * 3000)) == 1


def test_a_scan_that_cannot_be_unpacked_is_not_shown_as_a_blank_page(make):
    with pytest.raises(DocumentError, match="damaged"):
        open_document(make.noise("PDF").replace(b"\xff\xd8\xff", b"\0\0\0")).page(0)


def test_limits(make, tmp_path):
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(DocumentError, match="too large"):
        open_document(tmp_path / "huge.pdf")
    with pymupdf.open(stream=make.pdf()) as pdf, pytest.raises(DocumentError, match="too many pages"):
        for _ in range(MAX_PAGES):
            pdf.fullcopy_page(0)
        open_document(pdf.tobytes())
    small = make.noise("PNG")
    header = b"IHDR" + struct.pack(">II", 90_000, 90_000) + small[24:29]
    with pytest.raises(DocumentError, match="90000 x 90000 pixels is too large"):
        open_document(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:])


def test_a_page_that_is_not_there(make):
    with open_document(make.pdf(2)) as document:
        for index in (-1, 2):
            with pytest.raises(DocumentError, match="has 2 pages"):
                document.page(index)
    with pytest.raises(DocumentError, match="closed"):
        document.page(0)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, 5), st.lists(st.tuples(st.integers(-400, 400), st.integers(0, 255)), max_size=4))
def test_damage_gives_a_page_or_a_document_error(whole_files, which, changes):
    data = bytearray(whole_files[which])
    for place, byte in changes:
        data[place] = byte
    with contextlib.suppress(DocumentError), open_document(bytes(data)) as document:
        assert document.page(len(document) - 1, longest=100).size


@pytest.mark.parametrize(
    "date", [b"1 Jan 2027 10:00 +99999999999999999999", b"31 Dec 9999 23:59 -2300", b"soon"]
)
def test_an_absurd_date_does_not_cost_the_order(make, date):
    mail = open_document(b"Date: " + date + b"\nReply-By: " + date + b"\n" + mail_with(make.pdf())).mail
    assert mail.sent is mail.due is None


def test_an_endless_subject_is_cut(make):
    subject = b"Received: by the bank\nSubject:" + b" =?utf-8?q?Zahlung_=C3=A4?=\n" * 20_000
    mail = open_document(subject + mail_with(make.pdf())).mail
    assert mail.subject.startswith("Zahlung ä") and len(mail.subject) < 4_000
