"""Checks a PDF's digital signatures offline, against the bank's own certificates and no others."""

import io
import logging
from collections.abc import Sequence
from typing import Any

from asn1crypto import pem, x509
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.diff_analysis import (
    DEFAULT_DIFF_POLICY,
    DiffResult,
    FormUpdatingRule,
    SigFieldCreationRule,
    SigFieldModificationRule,
    StandardDiffPolicy,
)
from pyhanko.sign.fields import enumerate_sig_fields
from pyhanko.sign.validation import (
    EmbeddedPdfSignature,
    KeyUsageConstraints,
    SignatureCoverageLevel,
    validate_pdf_signature,
)
from pyhanko_certvalidator import ValidationContext

from sigdesk.documents.document import DigitalSignature, Part
from sigdesk.documents.wrappers import failing_as
from sigdesk.language import tr

# They log a traceback for every signature that is not trusted.
for _name in ("pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)

_MAY_SIGN = KeyUsageConstraints(
    key_usage={"non_repudiation", "digital_signature"}, match_all_key_usages=False
)
# Further signatures may follow, and nothing else: a field that is filled in afterwards could be the amount.
_ONLY_SIGNATURES = StandardDiffPolicy(
    DEFAULT_DIFF_POLICY.global_rules, FormUpdatingRule([SigFieldCreationRule(), SigFieldModificationRule()])
)


def read_certificates(data: bytes) -> list[x509.Certificate]:
    """Reads one certificate in DER, or any number in PEM."""
    with failing_as(tr("a trusted certificate cannot be read: it must be in PEM or DER form")):
        found = [der for _, _, der in pem.unarmor(data, multiple=True)] if pem.detect(data) else [data]
        certificates = [x509.Certificate.load(der, strict=True) for der in found]
        for certificate in certificates:
            name_in(certificate)  # loading is lazy, and this shows that it is a certificate
        return certificates


def check_signatures(
    pdf: bytes, password: str | None, part: Part, trusted: Sequence[bytes]
) -> list[DigitalSignature]:
    roots = [certificate for data in trusted for certificate in read_certificates(data)]
    try:
        reader = PdfFileReader(io.BytesIO(pdf), strict=False)
        if reader.encrypted:
            reader.decrypt(password or "")
        signed = [
            (name, field)
            for name, value, field in enumerate_sig_fields(reader, filled_status=True)
            if value.get_object().get("/Type") != "/DocTimeStamp"
        ]
    except Exception:  # MuPDF opens files that pyHanko cannot
        return [DigitalSignature(part)]
    return [_check(reader, name, field, part, roots) for name, field in signed]


def _check(
    reader: PdfFileReader, name: str, field: Any, part: Part, roots: list[x509.Certificate]
) -> DigitalSignature:
    try:
        status = validate_pdf_signature(
            EmbeddedPdfSignature(reader, field, name),
            # An empty list of roots trusts nobody. Only None would bring in the system's.
            ValidationContext(trust_roots=roots, allow_fetching=False),
            diff_policy=_ONLY_SIGNATURES,
            key_usage_settings=_MAY_SIGN,
        )
        is_covered = status.coverage == SignatureCoverageLevel.ENTIRE_FILE or isinstance(
            status.diff_result, DiffResult
        )
        changed = not (status.intact and status.valid and is_covered)
        return DigitalSignature(
            part, name_in(status.signing_cert), status.signer_reported_dt, changed, status.trusted
        )
    except Exception:  # pyHanko and its parsers raise many types
        return DigitalSignature(part)


def name_in(certificate: x509.Certificate) -> str:
    subject = certificate.subject.native
    names = (subject.get(key) for key in ("common_name", "organization_name"))
    name = ", ".join(dict.fromkeys(name for name in names if isinstance(name, str)))
    return "".join(filter(str.isprintable, name or certificate.subject.human_friendly))[:200]
