"""Measures a folder's disk usage. Also runs as a stand-alone script inside a container."""

import contextlib
import os
import sys

_BLOCK_BYTES = 512
# An empty file takes no block, but a million of them still fill a disk.
_MIN_FILE_BYTES = 4096


def measure(folder: str) -> int:
    """Returns the bytes used. Follows no link, even one that replaces a folder during the walk."""
    total = 0
    with contextlib.suppress(FileNotFoundError):
        try:
            for _, folders, files, descriptor in os.fwalk(folder):
                for name in folders + files:
                    with contextlib.suppress(FileNotFoundError):
                        blocks = os.lstat(name, dir_fd=descriptor).st_blocks
                        total += max(blocks * _BLOCK_BYTES, _MIN_FILE_BYTES)
        except RecursionError:
            # A tree that is too deep to measure counts as over any limit.
            return sys.maxsize
    return total


if __name__ == "__main__":
    print(measure(sys.argv[1]))
