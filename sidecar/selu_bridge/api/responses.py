"""Outcomes as HTTP responses."""

from starlette.responses import Response

from selu_bridge.calls.outcome import Outcome
from selu_bridge.errors import CallError


class Reply(Response):
    def __init__(self, outcome: Outcome) -> None:
        self.status_code, self.body, self.background = outcome.status, outcome.body, None
        self.raw_headers = [
            (b"content-type", b"application/json"),
            (b"content-length", b"%d" % len(outcome.body)),
        ]
        if outcome.retry_after:
            self.raw_headers.append((b"retry-after", b"%d" % outcome.retry_after))
        if outcome.status == 401:
            self.raw_headers.append((b"www-authenticate", b"Bearer"))


def refusal(error: CallError) -> Response:
    return Reply(Outcome.failure(error))
