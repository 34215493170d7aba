"""Reads the demo site's mail, which goes to a file with one JSON object on each line."""

import json
from dataclasses import dataclass

from selu_bridge.demo.log_reader import LogReader
from selu_bridge.demo.site import Site


@dataclass(frozen=True)
class Mail:
    to: str
    subject: str
    text: str


class Mailbox:
    """Has the mail that the site sends from now on."""

    def __init__(self, site: Site) -> None:
        self._log = LogReader(site.mail_log)
        self._log.take()

    def take(self) -> list[Mail]:
        return [_parse(line) for line in self._log.take()]


def _parse(line: str) -> Mail:
    sent = json.loads(line)
    to = sent["to"] if isinstance(sent["to"], str) else ", ".join(sent["to"])
    return Mail(to, sent["subject"], sent["message"])
