"""Reads the tar of a package or a backup, within bounds that tarfile does not keep."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

DAMAGE = (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, OverflowError)

Entry = tuple[tarfile.TarInfo, IO[bytes] | None]

_HEADER_BYTES = 64 * 1024
# tarfile copies these for each entry.
_MAX_GLOBAL_FIELDS = 100


def is_tar(archive: Path) -> bool:
    """Also a plain one, as some browsers leave of a download."""
    with archive.open("rb") as file:
        start = file.read(tarfile.BLOCKSIZE)
    return start[:2] == b"\x1f\x8b" or start[257:262] == b"ustar"


def entries(archive: Path, max_bytes: int, too_large: Exception) -> Iterator[Entry]:
    """Each with its content, if it is a file. Raises one of DAMAGE."""
    with archive.open("rb") as file:
        is_gzip = file.peek(2).startswith(b"\x1f\x8b")
        stream = _Bounded(gzip.GzipFile(fileobj=file) if is_gzip else file, max_bytes, too_large)
        with tarfile.open(fileobj=cast(IO[bytes], stream), mode="r:") as tar:
            while entry := tar.next():
                if entry.size < 0 or len(tar.pax_headers) > _MAX_GLOBAL_FIELDS:
                    raise tarfile.ReadError("an entry's header cannot be right")
                stream.header_left = None
                yield entry, tar.extractfile(entry) if entry.isreg() else None
                # It would keep every header.
                tar.members.clear()  # type: ignore[attr-defined]
                stream.header_left = _HEADER_BYTES
        stream.header_left = None
        # tarfile takes a bad header for the end, and gzip's own checksum comes last.
        while rest := stream.read(_HEADER_BYTES):
            if rest.count(0) < len(rest):
                raise tarfile.ReadError("an entry's header cannot be read")


class _Bounded:
    """tarfile holds a header in memory, however long it says it is."""

    def __init__(self, source: io.BufferedIOBase, max_bytes: int, too_large: Exception) -> None:
        self._source = source
        self._max_bytes = max_bytes
        self._too_large = too_large
        self.header_left: int | None = _HEADER_BYTES
        self.tell = source.tell
        self.seekable = source.seekable

    def read(self, size: int) -> bytes:
        if self.header_left is not None:
            self.header_left -= size
            if size < 0 or self.header_left < 0:
                raise tarfile.ReadError(f"an entry's header is over {_HEADER_BYTES:,} bytes")
        if self.tell() > self._max_bytes:
            raise self._too_large
        return self._source.read(size)

    def seek(self, position: int) -> int:
        if position > self._max_bytes:
            raise self._too_large
        return self._source.seek(position)
