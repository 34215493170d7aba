"""The sidecar's log, for a person or for a collector."""

import datetime as dt
import json
import logging
import sys
from enum import StrEnum

from selu_bridge.cli.terminal import printable


class LogFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Indented, so that a container's output cannot pass for a line of our own.
        return printable(super().format(record)).replace("\n", "\n    ")


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = dt.datetime.fromtimestamp(record.created, dt.UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "message": super().format(record)}
        return json.dumps(line | getattr(record, "fields", {}))


def start_logging(wanted: LogFormat | None) -> None:
    is_text = wanted is LogFormat.TEXT if wanted else sys.stderr.isatty()
    handler = logging.StreamHandler()
    handler.setFormatter(_Text("%(asctime)s %(levelname)s %(message)s") if is_text else _Json())
    # No line shows these, and each call's line would look them up.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.getLogger("watchfiles").setLevel(logging.WARNING)
