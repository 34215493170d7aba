"""Unpacks tar.gz and zip files. No entry is trusted, nor any size that one declares."""

import io
import stat
import zipfile
from contextlib import suppress
from pathlib import Path

from selu_bridge.catalog import tarballs
from selu_bridge.errors import BridgeError
from selu_bridge.limits import MIB, Limits
from selu_bridge.packages import tree
from selu_bridge.packages.tree import TreeWriter, refusal

_SPECIAL = "is a device, a pipe or a socket"
# What a header and padding, or a line of a zip's index, may take on average.
_BYTES_PER_ENTRY = 2048
_DAMAGE = (*tarballs.DAMAGE, zipfile.BadZipFile, NotImplementedError)
_UTF8_FLAG = 0x800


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
    most = limits.max_package_mb * MIB + tree.MAX_ENTRIES * _BYTES_PER_ENTRY
    for entry, content in tarballs.entries(archive, most, tree.too_large(limits)):
        if entry.isdir():
            writer.add_folder(entry.name)
        elif entry.issym():
            writer.add_link(entry.name, entry.linkname)
        elif entry.islnk():
            writer.add_copy(entry.name, entry.linkname, entry.mode)
        elif content:
            writer.add_file(entry.name, content, entry.mode)
        else:
            raise refusal(entry.name, _SPECIAL)


class _BoundedZip(io.FileIO):
    """zipfile reads its whole index at once, before anyone can count the entries."""

    def read(self, size: int | None = -1) -> bytes:
        if (size or 0) > tree.MAX_ENTRIES * _BYTES_PER_ENTRY // 4:
            raise tree.too_many_entries()
        return super().read(size)


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Some Windows tools write backslashes, and macOS writes UTF-8 without saying so."""
    name = entry.filename.replace("\\", "/")
    with suppress(UnicodeError):
        return name if entry.flag_bits & _UTF8_FLAG else name.encode("cp437").decode()
    return name


def _unpack_zip(archive: Path, writer: TreeWriter) -> None:
    with _BoundedZip(archive) as file, zipfile.ZipFile(file) as zipped:
        for entry in zipped.infolist():
            name, mode = _name_of(entry), entry.external_attr >> 16
            is_encrypted = entry.flag_bits & 1
            # zipfile puts no bound on one step of any other method.
            if is_encrypted or entry.compress_type not in (
                zipfile.ZIP_STORED,
                zipfile.ZIP_DEFLATED,
            ):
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
                    raise refusal(name, _SPECIAL)
