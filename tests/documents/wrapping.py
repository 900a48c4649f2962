"""Writers of the wrappers that orders come in."""

import base64
import io
import struct
import zipfile
import zlib
from email.message import EmailMessage

import pymupdf
from asn1crypto import cms


def mail(*attachments, inline=(), html="<p>Please pay.</p>"):
    """Attachments and inline pictures are pairs of a name and bytes, or of a name and a message."""
    message = EmailMessage()
    message["From"], message["Subject"] = "zoe@example.com", "Order"
    message.set_content(html, subtype="html")
    for name, data in inline:
        message.add_related(data, "image", "png", cid=f"<{name}>", filename=name, disposition="inline")
    for name, data in attachments:
        kind = ("application", "octet-stream") if isinstance(data, bytes) else ()
        message.add_attachment(data, *kind, filename=name)
    return message


def forwarded_in_base64(message, forwarded):
    message.add_attachment(forwarded.as_bytes(), "message", "stand-in", filename="second.eml")
    return message.as_bytes().replace(b"message/stand-in", b"message/rfc822")


def pasted(picture):
    return f'<p>Please pay.</p><img src="data:image/png;base64,{base64.b64encode(picture).decode()}">'


def archive(*members):
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as file:
        for name, data in members:
            file.writestr(name, data)
    return result.getvalue()


def locked_archive(name, data, password):
    """With the traditional ZIP cipher, which Python only reads."""
    keys = [0x12345678, 0x23456789, 0x34567890]

    def crc(key, byte):
        return zlib.crc32(bytes([byte]), key ^ 0xFFFFFFFF) ^ 0xFFFFFFFF

    def encrypt(byte):
        mask = ((keys[2] | 2) * ((keys[2] | 2) ^ 1) >> 8) & 255
        keys[0] = crc(keys[0], byte)
        keys[1] = ((keys[1] + (keys[0] & 255)) * 134775813 + 1) & 0xFFFFFFFF
        keys[2] = crc(keys[2], keys[1] >> 24)
        return byte ^ mask

    plain = password.encode() + bytes(11) + bytes([zlib.crc32(data) >> 24]) + data
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w") as file:
        file.writestr(name, bytes(map(encrypt, plain))[len(password) :])
        (entry,) = file.infolist()
        entry.flag_bits, entry.CRC, entry.file_size = 1, zlib.crc32(data), len(data)
    return result.getvalue()


def portfolio(cover, *entries, **options):
    with pymupdf.open(stream=cover) as pdf:
        for name, data in entries:
            pdf.embfile_add(name, data)
        pdf.xref_set_key(pdf.pdf_catalog(), "Collection", "<</View/D>>")
        return pdf.tobytes(**options)


def opaque_signed(content):
    signed = {
        "version": "v1",
        "digest_algorithms": [],
        "encap_content_info": {"content_type": "data", "content": content},
        "signer_infos": [],
    }
    message = EmailMessage()
    message["From"], message["Subject"] = "zoe@example.com", "Order"
    data = cms.ContentInfo({"content_type": "signed_data", "content": signed}).dump()
    message.set_content(data, "application", "pkcs7-mime", filename="smime.p7m")
    return message.as_bytes()


def clear_signed(message):
    message.add_attachment(b"signature", "application", "pkcs7-signature", filename="smime.p7s")
    return message.as_bytes().replace(b"multipart/mixed", b"multipart/signed")


def winmail(*attachments):
    def attribute(level, name, data):
        return struct.pack("<BHHI", level, name, 6, len(data)) + data + struct.pack("<H", sum(data) % 65536)

    result = b"\x78\x9f\x3e\x22\1\0" + attribute(1, 0x800C, b"Please pay." + b" " * 1024)
    for name, data in attachments:
        result += attribute(2, 0x9002, bytes(14)) + attribute(2, 0x8010, name.encode("cp1252") + b"\0")
        result += attribute(2, 0x800F, data)
    return result


def outlook_message(*attachments):
    """An attachment's data may be a list of pairs: a forwarded message with those attachments."""

    def properties(header_bytes, values):
        streams, table = {}, bytes(header_bytes)
        for number, value in values.items():
            kind, data = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
            streams[f"__substg1.0_{number:04X}{kind:04X}"] = data
            table += struct.pack("<HHIQ", kind, number, 6, len(data))
        return streams | {"__properties_version1.0": table}

    def message(header_bytes, attached):
        storage = properties(header_bytes, {0x37: "Order", 0xC1F: "zoe@example.com", 0x1000: "Please pay."})
        for place, (name, data) in enumerate(attached):
            if isinstance(data, bytes):
                inner = properties(8, {0x3707: name, 0x3701: data})
            else:
                inner = properties(8, {0x3001: name}) | {"__substg1.0_3701000D": message(24, data)}
            storage[f"__attach_version1.0_#{place:08X}"] = inner
        return storage

    return _compound_file(message(32, attachments))


def _compound_file(root):
    """With sectors of 4096 bytes, and every stream in the mini stream."""
    none, end = 0xFFFFFFFF, 0xFFFFFFFE
    entries, small, small_table = [], bytearray(), []

    def chain(table, size, unit):
        start, count = len(table), -(-size // unit)
        table += [*range(start + 1, start + count), end]
        return start

    def add(name, value, sibling):
        child, start, size = none, 0, 0
        if isinstance(value, dict):
            for inner in sorted(value, key=lambda key: (len(key), key.upper()), reverse=True):
                child = add(inner, value[inner], child)
        else:
            assert 0 < len(value) < 4096
            start, size = chain(small_table, len(value), 64), len(value)
            small.extend(value + bytes(-size % 64))
        entries.append([name, 1 if isinstance(value, dict) else 2, sibling, child, start, size])
        return len(entries)

    def entry(name, kind, sibling, child, start, size):
        text = name.encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", text, len(text) + 2, kind, 1, none, sibling, child, start, size)

    def numbers(table):
        return struct.pack(f"<{len(table)}I", *table).ljust(4096, b"\xff")

    add("Root Entry", root, none)
    first_child = entries.pop()[3]
    directory = entry("Root Entry", 5, none, first_child, 2, len(small)) + b"".join(
        entry(*one) for one in entries
    )
    table = [0xFFFFFFFD, end]
    chain(table, len(small), 4096)
    directory_start = chain(table, len(directory), 4096)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 62, 4, 0xFFFE, 12, 6, 0, 1, directory_start, 0, 4096, 1, 1, end, 0, 0
    )
    sectors = header.ljust(512, b"\xff"), numbers(table), numbers(small_table), bytes(small), directory
    return b"".join(data + bytes(-len(data) % 4096) for data in sectors)
