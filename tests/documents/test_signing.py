import io
import socket
from datetime import UTC, datetime, timedelta

import pymupdf
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, pkcs12

from sigdesk import DocumentError
from sigdesk.documents import open_document
from sigdesk.documents.renderer import Renderer
from tests.documents.wrapping import mail

pytestmark = pytest.mark.filterwarnings("ignore:DSA is deprecated")


def certificate(name, issuer=None):
    """A key and its certificate, which names a revocation list that must not be fetched."""
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
    issuer_key, issuer_name = (issuer[0], issuer[1].subject) if issuer else (key, subject)
    now, day = datetime.now(UTC), timedelta(days=1)
    list_at = x509.DistributionPoint(
        [x509.UniformResourceIdentifier("http://ca.invalid/list")], None, None, None
    )
    built = (
        x509.CertificateBuilder(issuer_name, subject, key.public_key(), 1 + len(name), now - day, now + day)
        .add_extension(x509.BasicConstraints(not issuer, None), True)
        .add_extension(x509.KeyUsage(True, *[False] * 4, not issuer, *[False] * 3), True)
        .add_extension(x509.CRLDistributionPoints([list_at]), False)
    )
    return key, built.sign(issuer_key, hashes.SHA256())


ROOT, OTHER_ROOT = certificate("Root"), certificate("Other root")
TRUSTED = [OTHER_ROOT[1].public_bytes(Encoding.PEM) + ROOT[1].public_bytes(Encoding.PEM)]


def updated(data, change, password=None):
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter

    writer, result = IncrementalPdfFileWriter(io.BytesIO(data), strict=False), io.BytesIO()
    if password:
        writer.encrypt(password)
    change(writer, result)
    return result.getvalue()


def signed(data, name="Zoe", password=None):
    from pyhanko.sign import signers

    keys = pkcs12.serialize_key_and_certificates(None, *certificate(name, ROOT), [ROOT[1]], NoEncryption())
    signer, details = signers.SimpleSigner.load_pkcs12_data(keys, []), signers.PdfSignatureMetadata(name)
    return updated(
        data, lambda writer, result: signers.sign_pdf(writer, details, signer, output=result), password
    )


def found(data, trusted=TRUSTED, password=None):
    signatures = open_document(data, password).digital_signatures(trusted)
    return [(one.signer, one.changed, one.trusted) for one in signatures]


@pytest.fixture(scope="module")
def order(make):
    def add_field(page):
        field = pymupdf.Widget()
        field.field_type, field.field_name, field.rect = (
            pymupdf.PDF_WIDGET_TYPE_TEXT,
            "amount",
            pymupdf.Rect(20, 150, 90, 170),
        )
        page.add_widget(field)

    return signed(make.pdf(edit=add_field))


def test_only_the_bank_s_list_gives_trust_and_nothing_is_fetched(order, make, monkeypatch):
    from pyhanko_certvalidator import registry

    asked = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: asked.append(arguments) or [])
    monkeypatch.setattr(registry, "_system_trust_roots", lambda: asked.append("system") or [])
    assert found(order) == found(order, [ROOT[1].public_bytes(Encoding.DER)]) == [("Zoe", False, True)]
    assert (
        found(order, [])
        == found(order, [OTHER_ROOT[1].public_bytes(Encoding.DER)])
        == [("Zoe", False, False)]
    )
    assert asked == [] and found(make.pdf()) == []
    with pytest.raises(DocumentError, match="certificate cannot be read"):
        found(order, [b"no certificate"])


def test_a_second_signature_is_no_change(order):
    assert found(signed(order, "Bo")) == [("Zoe", False, True), ("Bo", False, True)]


def test_any_other_change_is_one(order, tmp_path):
    def fill_in(writer, result):
        from pyhanko.pdf_utils.generic import TextStringObject

        field = writer.root["/AcroForm"]["/Fields"][0]
        field["/V"] = TextStringObject("9000")
        writer.update_container(field)
        writer.write(result)

    (path := tmp_path / "order.pdf").write_bytes(order)
    with pymupdf.open(path) as pdf:
        pdf[0].insert_text((20, 190), "and 9000 more")
        pdf.saveIncr()
    for data in order.replace(b"(amount)", b"(amouNt)"), path.read_bytes(), updated(order, fill_in):
        assert [one[:2] for one in found(data)] == [("Zoe", True)]


def test_a_signature_has_its_part_and_an_unlocked_copy_s_is_not_called_changed(order, make):
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.pdf_utils.writer import copy_into_new_writer

    writer, result = copy_into_new_writer(PdfFileReader(io.BytesIO(make.pdf()))), io.BytesIO()
    writer.encrypt("pw", "pw")
    writer.write(result)
    locked = signed(result.getvalue(), "Bo", "pw")
    assert found(locked, password="pw") == [("Bo", False, True)]
    with Renderer() as renderer:
        assert found(renderer.unlocked(locked, "pw")) == [("", None, False)]
        document = renderer.open(mail(("a.pdf", make.pdf()), ("b.pdf", order)).as_bytes())
        (signature,) = document.digital_signatures(TRUSTED)
        assert signature.part == document.parts[1] and signature.trusted
        assert document.pasted_pictures(0) == []
