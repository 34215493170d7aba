"""Reads a log while another process appends to it."""

from pathlib import Path


class LogReader:
    """Returns each line once. It never empties the file, which could lose a line."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._offset = 0

    def take(self) -> list[str]:
        """The complete lines that were added since the last call."""
        with self._file.open("a+b") as file:
            file.seek(self._offset)
            lines = [line for line in file if line.endswith(b"\n")]
        self._offset += sum(map(len, lines))
        return [line.decode() for line in lines]
