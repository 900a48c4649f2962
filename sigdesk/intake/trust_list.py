"""The certificates that the bank trusts, against which a PDF's digital signatures are checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sigdesk.desk.actions.administer import set_trust_list
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk_files import is_desk_file
from sigdesk.documents.document import naming
from sigdesk.language import tr

_MAX_BYTES = 2_000_000


@dataclass(frozen=True)
class Certificate:
    name: str
    expires: str  # the day
    fingerprint: str  # SHA-256. Anyone can make a certificate in any name, so only this tells them apart.
    pem: str

    def __str__(self) -> str:
        return tr("{}, until {}, SHA-256 {}").format(self.name, self.expires, self.fingerprint)


def certificates_in(files: Iterable[bytes]) -> list[Certificate]:
    """Reads the certificates in files, each of which holds one in DER or any number in PEM."""
    from asn1crypto import pem  # these are slow to load, and seldom needed

    from sigdesk.documents.signing import name_in, read_certificates

    return [
        Certificate(
            name_in(found),
            f"{found.not_valid_after:%Y-%m-%d}",
            found.sha256.hex(),
            pem.armor("CERTIFICATE", found.dump()).decode(),
        )
        for data in files
        for found in read_certificates(data)
    ]


def read_certificate_file(path: Path) -> list[Certificate]:
    if is_desk_file(path) or path.stat().st_size > _MAX_BYTES:
        raise DeskError(tr("{} is no file of certificates, which has at most 2 MB").format(path.name))
    with naming(path.name):
        return certificates_in([path.read_bytes()])


def trusted(desk: Desk) -> list[Certificate]:
    stored = desk.settings.get("trust_list")
    return certificates_in(text.encode() for text in stored) if stored else []


def change_trust(desk: Desk, add: Sequence[Certificate] = (), remove: Sequence[Certificate] = ()) -> bool:
    """Adds and removes certificates. Returns False if the change waits for a second person."""
    with desk.write(Permission.ADMINISTER):
        before = trusted(desk)
        after = [certificate for certificate in dict.fromkeys([*before, *add]) if certificate not in remove]
        return after == before or set_trust_list(
            desk, [certificate.pem for certificate in after], [certificate.name for certificate in after]
        )
