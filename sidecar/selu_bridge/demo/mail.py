"""Reads the demo site's mail, which goes to a file with one JSON object on each line."""

import json
from dataclasses import dataclass

from selu_bridge.demo.site import Site


@dataclass(frozen=True)
class Mail:
    to: str
    subject: str
    text: str


class Mailbox:
    """Has the mail that the site sends from now on."""

    def __init__(self, site: Site) -> None:
        self._file = site.mail_log
        self._file.touch()
        self._offset = self._file.stat().st_size

    def take(self) -> list[Mail]:
        with self._file.open("rb") as file:
            file.seek(self._offset)
            lines = [line for line in file if line.endswith(b"\n")]
        self._offset += sum(map(len, lines))
        return [_parse(line) for line in lines]


def _parse(line: bytes) -> Mail:
    sent = json.loads(line)
    to = sent["to"] if isinstance(sent["to"], str) else ", ".join(sent["to"])
    return Mail(to, sent["subject"], sent["message"])
