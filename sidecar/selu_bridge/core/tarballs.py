"""Reads the tar file of a package or a backup, with size limits that tarfile lacks."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

# What reading a damaged archive can raise.
DAMAGE = (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, OverflowError)

Entry = tuple[tarfile.TarInfo, IO[bytes] | None]

_HEADER_BYTES = 64 * 1024
# tarfile copies these for each entry.
_MAX_GLOBAL_FIELDS = 100


def is_tar(archive: Path) -> bool:
    """Whether it is a tar file, gzipped or not: some browsers decompress a download."""
    with archive.open("rb") as file:
        start = file.read(tarfile.BLOCKSIZE)
    return start[:2] == b"\x1f\x8b" or start[257:262] == b"ustar"


def entries(archive: Path, max_bytes: int, too_large: Exception) -> Iterator[Entry]:
    """Yields each entry, with its content if it is a regular file."""
    with archive.open("rb") as file:
        is_gzip = file.peek(2).startswith(b"\x1f\x8b")
        stream = _LimitedReader(
            gzip.GzipFile(fileobj=file) if is_gzip else file, max_bytes, too_large
        )
        with tarfile.open(fileobj=cast(IO[bytes], stream), mode="r:") as tar:
            while entry := tar.next():
                if entry.size < 0 or len(tar.pax_headers) > _MAX_GLOBAL_FIELDS:
                    raise tarfile.ReadError("an entry's header cannot be right")
                stream.header_left = None
                yield entry, tar.extractfile(entry) if entry.isreg() else None
                # tarfile would keep every header in memory.
                tar.members.clear()  # type: ignore[attr-defined]
                stream.header_left = _HEADER_BYTES
        stream.header_left = None
        # Read to the end: tarfile stops silently at a bad header, and gzip's checksum comes last.
        while rest := stream.read(_HEADER_BYTES):
            if rest.count(0) < len(rest):
                raise tarfile.ReadError("an entry's header cannot be read")


class _LimitedReader:
    """Limits the archive's size and each header's, which tarfile reads into memory whole."""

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
