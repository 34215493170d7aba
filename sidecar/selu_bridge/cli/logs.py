"""Formats the sidecar's log as text or as JSON lines."""

import datetime as dt
import json
import logging
import sys
from typing import Literal

from selu_bridge.cli.terminal import printable

LogFormat = Literal["text", "json"]


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Further lines are indented, so that a container's output cannot imitate a log line.
        return printable(super().format(record)).replace("\n", "\n    ")


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = dt.datetime.fromtimestamp(record.created, dt.UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "message": super().format(record)}
        return json.dumps(line | getattr(record, "fields", {}))


def start_logging(wanted: LogFormat | None) -> None:
    is_text = wanted == "text" if wanted else sys.stderr.isatty()
    handler = logging.StreamHandler()
    handler.setFormatter(_Text("%(asctime)s %(levelname)s %(message)s") if is_text else _Json())
    # Neither format shows these fields, and collecting them would slow down every call.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.getLogger("watchfiles").setLevel(logging.WARNING)
