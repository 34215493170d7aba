"""Unpacks tar.gz and zip files, trusting neither their entries nor the sizes they declare."""

import io
import stat
import zipfile
from contextlib import suppress
from pathlib import Path

from selu_bridge.core import tarballs
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.packages import tree
from selu_bridge.packages.tree import IS_SPECIAL, TreeWriter, refusal

# The average allowance per entry for a tar's header and padding, or for a zip's index record.
_BYTES_PER_ENTRY = 2048
_DAMAGE = (*tarballs.DAMAGE, zipfile.BadZipFile, NotImplementedError)
_UTF8_FLAG = 0x800
# For the other methods, zipfile does not limit how much one read may decompress.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def unpack(archive: Path, writer: TreeWriter, limits: Limits) -> None:
    with archive.open("rb") as file:
        magic = file.read(2)
    try:
        if tarballs.is_tar(archive):
            _unpack_tar(archive, writer, limits)
        elif magic == b"PK":
            _unpack_zip(archive, writer)
        else:
            raise BridgeError("This is not a tar.gz or zip archive. Name one, or a folder.")
    except _DAMAGE as error:
        raise BridgeError(f"The archive is damaged: {error}. Get it again.") from error


def _unpack_tar(archive: Path, writer: TreeWriter, limits: Limits) -> None:
    max_bytes = limits.max_package_mb * MIB + tree.MAX_ENTRIES * _BYTES_PER_ENTRY
    for entry, content in tarballs.entries(archive, max_bytes, tree.too_large(limits)):
        if entry.isdir():
            writer.add_folder(entry.name)
        elif entry.issym():
            writer.add_link(entry.name, entry.linkname)
        elif entry.islnk():
            writer.add_hard_link(entry.name, entry.linkname, entry.mode)
        elif content:
            writer.add_file(entry.name, content, entry.mode)
        else:
            raise refusal(entry.name, IS_SPECIAL)


class _BoundedZip(io.FileIO):
    """Refuses an oversized index, which zipfile reads whole before entries can be counted."""

    def read(self, size: int | None = -1) -> bytes:
        if (size or 0) > tree.MAX_ENTRIES * _BYTES_PER_ENTRY // 4:
            raise tree.too_many_entries()
        return super().read(size)


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Repairs a name: some Windows tools write backslashes, and macOS omits the UTF-8 flag."""
    name = entry.filename.replace("\\", "/")
    with suppress(UnicodeError):
        return name if entry.flag_bits & _UTF8_FLAG else name.encode("cp437").decode()
    return name


def _unpack_zip(archive: Path, writer: TreeWriter) -> None:
    with _BoundedZip(archive) as file, zipfile.ZipFile(file) as zipped:
        for entry in zipped.infolist():
            name, mode = _name_of(entry), entry.external_attr >> 16
            is_encrypted = entry.flag_bits & 1
            if is_encrypted or entry.compress_type not in _BOUNDED_METHODS:
                raise refusal(name, "is encrypted, or compressed by another method than deflate")
            if entry.header_offset < 0:
                raise zipfile.BadZipFile("its index points outside the file")
            if name.endswith("/"):
                writer.add_folder(name)
                continue
            with zipped.open(entry) as content:
                if stat.S_ISLNK(mode):
                    writer.add_link(name, content.read(tree.MAX_PATH + 1).decode())
                elif stat.S_IFMT(mode) in (0, stat.S_IFREG):
                    writer.add_file(name, content, mode)
                else:
                    raise refusal(name, IS_SPECIAL)
