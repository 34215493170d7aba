"""Checks values against a schema as the sidecar does, in the test's own process."""

import json
from contextlib import closing
from pathlib import Path

from selu_bridge.calls.request import CallRequest
from selu_bridge.calls.schema_checks import SchemaChecks
from selu_bridge.core.jsontext import encode
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.capability import Tool
from selu_bridge.schemas.admission import Admission
from selu_bridge.schemas.validation import Validator
from selu_bridge.schemas.worker import SchemaWorker


def complaints(tool, arguments):
    return Validator(json.loads(tool.arguments.text)).complaints(arguments, "arguments")


def admitted(schema):
    with closing(SchemaWorker(Limits())) as worker:
        return Admission(worker, Limits(), "max_manifest_bytes").admit(schema)


def workers_of(pid):
    """The ids of a process's children that are schema workers."""
    found = []
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        try:
            commands = {
                n: Path(f"/proc/{n}/cmdline").read_bytes() for n in children.read_text().split()
            }
        except (FileNotFoundError, ProcessLookupError):
            return workers_of(pid)
        found += [int(n) for n, command in commands.items() if b"worker_main" in command]
    return found  # fmt: skip


class Checked:
    """SchemaChecks for one tool, whose arguments and result have the same schema."""

    def __init__(self, schema, **limits):
        rules = admitted(schema)
        self.tool = Tool(None, "a/b", "a__b", "", {}, {}, rules, rules)
        self.checks = SchemaChecks(Limits(**limits))

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.checks.close()

    async def arguments(self, value, tenant="t", user="1", **more):
        """Returns the arguments as the tool would get them."""
        request = CallRequest(arguments=value, user=user, **more)
        request, encoded = await self.checks.arguments(tenant, request, self.tool, encode(value))
        assert encode(request.arguments) == encoded
        return encoded.decode()

    @classmethod
    async def once(cls, schema, value, **limits):
        async with cls(schema, **limits) as checked:
            return await checked.arguments(value)
