"""Finds out whether a manifest's schemas are valid, without compiling a costly one here."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass

from selu_bridge.core.jsontext import JsonObject, encode
from selu_bridge.core.limits import Limits, variable
from selu_bridge.schemas import plain
from selu_bridge.schemas.errors import SchemaError
from selu_bridge.schemas.size_budget import SizeBudget
from selu_bridge.schemas.worker import Answer, SchemaWorker, WorkerError

# All of a capability's schemas together may take this many times as long as one.
_DEADLINES_PER_CAPABILITY = 5
_MAX_REMEMBERED = 10_000
_WHOLE_FLOAT = re.compile(rb"\.0[,\]}]")

# By the schema's hash and the limits, because every sync loads the manifests again.
_remembered: dict[tuple[bytes, Limits], Answer] = {}


@dataclass(frozen=True, slots=True)
class Schema:
    """A valid schema, as JSON."""

    text: bytes
    # None unless it is plain.
    plain_size: int | None

    def accepts_at_once(self, value: object, length: int) -> bool:
        """Whether the value, of this length as JSON, is valid. False also if a worker must say."""
        is_small = self.plain_size is not None and self.plain_size * length <= plain.MAX_WORK
        return is_small and plain.plain_validator(self.text).is_valid(value)

    def may_convert(self, valid: bytes) -> bool:
        """Whether valid arguments may hold a 2.0 that stands for an integer."""
        return _WHOLE_FLOAT.search(valid) is not None and b'"integer"' in self.text


class Admission:
    """Admits one capability's schemas, within its budgets of size and time."""

    def __init__(self, worker: SchemaWorker, limits: Limits, size_limit: str) -> None:
        self.budget = SizeBudget(getattr(limits, size_limit), variable(size_limit))
        self._worker = worker
        self._limits = limits
        self._seconds = limits.check_seconds * _DEADLINES_PER_CAPABILITY

    def admit(self, schema: JsonObject) -> Schema:
        """Raises SchemaError if the schema is invalid, or compiling it takes too much."""
        self.budget.spend(0)
        text = encode(schema)
        admitted = Schema(text, plain.plain_size(schema, text))
        if admitted.plain_size is not None:
            return admitted
        remedy = f"Simplify their patterns and references, or raise {variable('check_seconds')}."
        if self._seconds <= 0:
            raise SchemaError(f"This capability's schemas take too long to compile. {remedy}")
        answer = self._compile(text)
        self._seconds -= answer.seconds
        if answer.complaints is None:
            most = self._limits.describe("check_seconds", "s")
            raise SchemaError(
                f"Compiling the schema takes over {most}, or too much memory. Simplify its "
                "patterns and references; maxLength costs less than a repeat."
            )
        if answer.complaints:
            raise SchemaError(answer.complaints[0], tuple(answer.location))
        return admitted

    def _compile(self, text: bytes) -> Answer:
        key = (hashlib.sha256(text).digest(), self._limits)
        with suppress(KeyError):
            return _remembered[key]
        try:
            answer = self._worker.ask(text)
        except WorkerError as error:
            self._seconds -= self._limits.check_seconds
            raise SchemaError(f"{error} Sync again.") from error
        if len(_remembered) >= _MAX_REMEMBERED:
            _remembered.clear()
        _remembered[key] = answer
        return answer
