"""Makes and reads the copies of locked files that open with no password.

An Outlook message or a signed e-mail cannot be rewritten. So the copy of any wrapper is a ZIP archive
that holds it as it was, and beside it the unlocked form of each locked thing in it.
"""

import hashlib
import io
import zipfile
from collections.abc import Mapping

from sigdesk.documents.wrappers import Member

_ORIGINAL = "sigdesk-locked-original"


def key_of(locked: bytes) -> str:
    return hashlib.sha256(locked).hexdigest()


def write_copy(original: bytes, unlocked: Mapping[str, bytes]) -> bytes:
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for name, data in {_ORIGINAL: original, **unlocked}.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return result.getvalue()


def is_copy(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04") and head[30:].startswith(_ORIGINAL.encode())


def read_copy(members: list[Member]) -> tuple[bytes, dict[str, bytes]]:
    return members[0].data, {member.name: member.data for member in members[1:]}
