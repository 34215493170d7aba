"""Starts a capability under the real restrictions, and checks that it follows the protocol."""

import asyncio
import json
import re
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import IPv4Network

from selu_bridge.authoring.hook_check import UNKNOWN, try_hooks
from selu_bridge.authoring.view_check import try_view
from selu_bridge.calls.checks import site_values
from selu_bridge.calls.request import Caller, CallRequest
from selu_bridge.core.errors import CallError
from selu_bridge.core.findings import Finding, verdict
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.manifests.capability import Capability
from selu_bridge.manifests.settings import as_config
from selu_bridge.pool.readiness import await_ready
from selu_bridge.protocols.base import ClientError, Invocation, Reply, ToolClient
from selu_bridge.protocols.factory import create_client
from selu_bridge.protocols.results import Result, read_result
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker import engine
from selu_bridge.runtimes.docker.container import Container
from selu_bridge.runtimes.docker.runtime import DockerRuntime
from selu_bridge.runtimes.launch import Launch, Owner

_REFUSED_WRITE = re.compile(r".*(?:read-only file system|EROFS|permission denied|EACCES).*", re.I)
_SLOW_SECONDS = 5
_CALL_SECONDS = 10
_FULL_SHARE = 0.8
_TO_START = {
    "grpc": "Serve gRPC on port 50051 of all addresses, and answer Healthcheck with ready.",
    "mcp": "Serve MCP on standard input and output. Give credentials with --config.",
}


async def try_out(
    capability: Capability, config: Mapping[str, str], subnet: IPv4Network, limits: Limits
) -> list[Finding]:
    name = f"trial-{secrets.token_hex(4)}"
    runtime = DockerRuntime(name, subnet)
    image = await runtime.image_id(capability) or ""
    administrator = CallRequest(caller=Caller(id=1, roles=["administrator"], staff=True))
    defaults = as_config(capability.settings.values({}))
    config = defaults | dict(config) | site_values(capability, administrator, None)
    launch = Launch(
        capability, Owner(name, name, name), image, config=capability.in_environment(config)
    )
    try:
        container = await runtime.start(launch)
        client = create_client(capability, container, limits)
        try:
            return await _Trial(capability, container, client, config, limits).findings()
        finally:
            await client.close()
            await container.stop()
    finally:
        for volume in launch.volumes:
            await runtime.remove_volume(volume.name)
        await runtime.close()


@dataclass
class _Trial:
    capability: Capability
    container: Container
    client: ToolClient
    config: Mapping[str, str]
    limits: Limits

    async def findings(self) -> list[Finding]:
        began = time.monotonic()
        try:
            await await_ready("It", self.container, self.client, self.limits.start_seconds)
        except RuntimeFault as fault:
            output = await self.container.log_tail()
            remedy = _TO_START[self.capability.manifest.bridge.protocol]
            said = f"\nIts output:\n{output.rstrip()}" if output.strip() else ""
            return [Finding("fault", str(fault), remedy + said), *_refused_writes(output)]
        findings = [Finding("ok", "It reports itself healthy"), _start(time.monotonic() - began)]
        await self.container.settle()
        by_protocol = (
            self._recorded_tools if self.capability.manifest.is_mcp else self._unknown_tool
        )
        findings += [await asyncio.to_thread(self._memory), await by_protocol()]
        # Call each reading tool that needs no arguments, to find writes outside the mounts.
        for name, tool in self.capability.tools.items():
            if tool.spec.bridge.read_only and not tool.spec.input_schema.get("required"):
                findings += _refused_writes(await self._error_of(name) or "")
        findings += [await try_view(view, self._invoke) for view in self.capability.views]
        findings += [finding async for finding in try_hooks(self.capability, self._invoke)]
        findings += _refused_writes(await self.container.log_tail())
        if not any("outside its mounts" in finding.text for finding in findings):
            findings.append(Finding("ok", "No write outside its mounts was seen"))
        if ending := await self.container.ending():
            findings.append(Finding("fault", f"It {ending}", "No call may end the program."))
        return list(dict.fromkeys(findings))

    def _memory(self) -> Finding:
        with engine.connect() as api, engine.engine_faults():
            used = api.stats(self.container.name, stream=False, one_shot=True)["memory_stats"]
        parts = used.get("stats", {})
        # The page cache is left out, as the kernel frees it when memory is short.
        idle = parts.get("anon", parts.get("total_rss", used.get("usage", 0))) / MIB
        limit = self.capability.manifest.resources.max_memory_mb
        text = f"At idle it takes {idle:.0f} of its {limit} MB"
        remedy = "A call has little left. Raise resources.max_memory_mb."
        return verdict(idle < limit * _FULL_SHARE, text, text, remedy)

    async def _unknown_tool(self) -> Finding:
        return verdict(
            await self._error_of(UNKNOWN),
            "An unknown tool gets an error",
            "An unknown tool gets no error in the answer",
            "Answer Invoke normally, with a message in its field `error`.",
        )

    async def _recorded_tools(self) -> Finding:
        reply = await self.client.list_tools(self._invocation(""), _CALL_SECONDS)
        listed = {tool["name"]: tool["bridge"]["digest"] for tool in json.loads(reply.result)}
        changed = [
            name
            for name, tool in self.capability.tools.items()
            if name not in listed or tool.spec.bridge.digest not in (None, listed[name])
        ]
        return verdict(
            not changed,
            "It lists the manifest's tools",
            f"It has changed or dropped {', '.join(changed)}",
            "Wrap it again, or edit the manifest.",
        )

    def _invocation(self, tool: str, arguments: JsonObject | None = None) -> Invocation:
        given = json.dumps(arguments or {}).encode()
        return Invocation(self.capability.id, tool, given, self.config, "trial", "", "trial")

    async def _send(self, tool: str, arguments: JsonObject | None = None) -> Reply:
        return await self.client.invoke(self._invocation(tool, arguments), _CALL_SECONDS)

    async def _invoke(self, tool: str, arguments: JsonObject | None = None) -> Result:
        try:
            return read_result(await self._send(tool, arguments), self.limits)
        except ClientError as error:
            raise CallError("container_failed", str(error) or "It gave no answer.") from error

    async def _error_of(self, tool: str) -> str | None:
        try:
            result, error, *_ = await self._send(tool)
        except ClientError:
            return None
        return error or (result.decode(errors="replace") if b'"error"' in result else None)


def _start(seconds: float) -> Finding:
    text = f"It is ready {seconds:.1f} s after its start"
    if seconds < _SLOW_SECONDS:
        return Finding("ok", text)
    return Finding("warning", text, "A first call waits that long. Load less before listening.")


def _refused_writes(output: str) -> list[Finding]:
    remedy = "Write only to /tmp, or to storage, a cache or a workspace that the manifest asks for."
    lines = _REFUSED_WRITE.findall(output)[:3]
    return [Finding("fault", f"It reaches outside its mounts: {x.strip()}", remedy) for x in lines]
