"""The `ToolClient` for an MCP server, in the revisions with a handshake and the stateless one."""

import asyncio
import re
from collections.abc import AsyncIterator

from selu_bridge.core import jsontext
from selu_bridge.core.environment import VERSION
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import Limits
from selu_bridge.core.names import FILES_FOLDER
from selu_bridge.core.remedies import remedy
from selu_bridge.core.threads import offload_if_large
from selu_bridge.protocols import base
from selu_bridge.protocols.base import Introduction, Invocation, Reply, Upload
from selu_bridge.protocols.mcp import definitions
from selu_bridge.protocols.mcp.connection import Answer, Connection
from selu_bridge.protocols.mcp.content import Content
from selu_bridge.protocols.mcp.folder import Folder
from selu_bridge.runtimes.stdio.streams import Stdio

_WITH_HANDSHAKE, _STATELESS = "2025-11-25", "2026-07-28"
_CLIENT = {"name": "selu-bridge", "version": VERSION}
_KEY = "io.modelcontextprotocol/"
_STATELESS_META = {
    f"{_KEY}protocolVersion": _STATELESS,
    f"{_KEY}clientCapabilities": {},
    f"{_KEY}clientInfo": _CLIENT,
}
_PATH_IN_FOLDER = re.compile(rb'("|"file://)%s(?=[/"])' % FILES_FOLDER.encode())
_SHARED = "A shared MCP server exchanges no files, as its users would find each other's."


class McpClient:
    """One session with one server."""

    def __init__(self, stdio: Stdio, limits: Limits, is_shared: bool) -> None:
        self.introduction = Introduction()
        self._stdio = stdio
        self._limits = limits
        self._is_shared = is_shared
        self._connection = Connection(stdio, limits, self._take_notice)
        self._folder = Folder(stdio)
        self._starting: asyncio.Task[None] | None = None
        # What each request of the stateless revision carries.
        self._envelope: JsonObject = {}
        self._listing = asyncio.Lock()
        self._is_list_current = False
        self._tools: dict[str, JsonObject] = {}
        self._digests: dict[str, str] = {}
        self._first_digests: dict[str, str] = {}

    @property
    def is_connected(self) -> bool:
        return self._connection.is_open and self._folder.is_open

    async def is_listening(self) -> bool:
        try:
            await self._stdio.attach()
            await self._folder.open()
        except OSError:
            return False
        return True

    async def why_unready(self, timeout: float) -> str | None:
        self._starting = self._starting or asyncio.create_task(self._start())
        if (await asyncio.wait([self._starting], timeout=timeout))[1]:
            return "It gave no answer to MCP on its standard input and output."
        if (error := self._starting.exception()) is None:
            return None
        if self._connection.is_open or self._connection.offence:
            offence = self._connection.offence
            raise base.IncompatibleError(f"It {offence}." if offence else str(error)) from error
        return "It closed its standard output."

    async def reconnect(self, timeout: float) -> bool:
        return self.is_connected

    async def _start(self) -> None:
        # The handshake comes first, because some older servers die of an unknown request.
        hello = {"protocolVersion": _WITH_HANDSHAKE, "capabilities": {}, "clientInfo": _CLIENT}
        try:
            about, _ = await self._request("initialize", hello)
            self._connection.send("notifications/initialized", b"{}")
        except base.RequestFailedError as refusal:
            about = await self._start_stateless(refusal)
        meta = definitions.object_in(about.get("_meta"))
        server = definitions.object_in(about.get("serverInfo") or meta.get(f"{_KEY}serverInfo"))
        texts = (server.get("title"), server.get("description"), about.get("instructions"))
        self.introduction = Introduction(*map(definitions.text_in, texts))
        await self._refresh_tools()
        self._first_digests = self._digests
        # What it wrote while it started is no call's result.
        await self._folder.changes()

    async def _start_stateless(self, refusal: base.ClientError) -> JsonObject:
        self._envelope = {"_meta": _STATELESS_META}
        try:
            about, _ = await self._request("server/discover", {})
        except base.RequestFailedError:
            raise refusal from None
        spoken = about.get("supportedVersions")
        if not isinstance(spoken, list) or _STATELESS not in spoken:
            raise base.ClientError(f"It speaks only the revisions {jsontext.preview(spoken)}.")
        match about:
            case {"capabilities": {"tools": {"listChanged": True}}}:
                wish = {"notifications": {"toolsListChanged": True}} | self._envelope
                # It is answered only when the server stops.
                self._connection.send("subscriptions/listen", jsontext.encode(wish), 0)
        return about

    async def _request(self, method: str, params: JsonObject) -> Answer:
        return await self._connection.request(
            method, jsontext.encode_result(params | self._envelope)
        )

    def _take_notice(self, method: str) -> None:
        if method == "notifications/tools/list_changed":
            self._is_list_current = False

    async def _refresh_tools(self) -> None:
        async with self._listing:
            if self._is_list_current:
                return
            # Set first, so that a change during the listing is not missed.
            self._is_list_current = True
            try:
                tools = await self._all_pages()
                self._digests = await asyncio.to_thread(
                    lambda: {name: definitions.digest_of(tool) for name, tool in tools.items()}
                )
                self._tools = tools
            except BaseException:
                self._is_list_current = False
                raise

    async def _all_pages(self) -> dict[str, JsonObject]:
        tools: dict[str, JsonObject] = {}
        cursor: JsonObject = {}
        size = 0
        for _ in range(self._limits.max_tools):
            page, page_bytes = await self._request("tools/list", cursor)
            size += page_bytes
            for tool in page["tools"] if isinstance(page.get("tools"), list) else []:
                if isinstance(tool, dict) and isinstance(tool.get("name"), str):
                    tools.setdefault(tool["name"], tool)
            if len(tools) > self._limits.max_tools or size > self._limits.max_json_bytes:
                break
            if not page.get("nextCursor"):
                return tools
            cursor = {"cursor": page["nextCursor"]}
        tools_limit = self._limits.describe("max_tools", "tools or pages")
        size_limit = self._limits.describe("max_json_bytes", "bytes")
        raise base.ClientError(f"Its list of tools is over {tools_limit}, or {size_limit}.")

    async def list_tools(self, invocation: Invocation, timeout: float) -> Reply:
        await self._require_current_list(timeout)
        entries = map(definitions.manifest_entry, self._tools.values())
        return Reply(await asyncio.to_thread(lambda: jsontext.encode_result(list(entries))))

    async def _require_current_list(self, timeout: float) -> None:
        try:
            async with asyncio.timeout(timeout):
                await self._refresh_tools()
        except (base.ClientError, TimeoutError) as error:
            self._connection.hang_up()
            message = f"The server did not list its tools, so it is restarted. {error}"
            raise base.RequestFailedError(message.strip(), "no") from error

    async def invoke(self, invocation: Invocation, timeout: float) -> Reply:
        if not self._is_list_current or self._listing.locked():
            await self._require_current_list(timeout)
        name, arguments = invocation.tool, invocation.arguments
        # Servers answer an unknown tool in many ways, some even with a success.
        accepted = invocation.digest or self._first_digests.get(name, self._digests.get(name))
        if name not in self._digests or self._digests[name] != accepted:
            raise base.ToolChangedError(
                f"The server of {invocation.capability_id} no longer offers {name} as it was "
                "accepted." + remedy("", call=" Run selu-bridge wrap again, or edit the manifest.")
            )
        is_wrapped = definitions.wraps_its_value(self._tools[name])
        if self._stdio.folder != FILES_FOLDER:
            real = jsontext.encode(self._stdio.folder)[1:-1]
            arguments = _PATH_IN_FOLDER.sub(lambda found: found[1] + real, arguments)
        head = jsontext.encode_result({"name": name} | self._envelope)[:-1]
        try:
            async with asyncio.timeout(timeout):
                params = b'%s,"arguments":%s}' % (head, arguments)
                answer, size = await self._connection.request("tools/call", params)
                has_files = not self._is_shared and answer.get("isError") is not True
                written = await self._folder.changes() if has_files else []
        except TimeoutError:
            raise base.TimedOutError from None
        return await offload_if_large(
            size, lambda: Content(answer).reply(is_wrapped, written, self._limits)
        )

    async def upload(self, upload: Upload, timeout: float) -> str:
        if self._is_shared:
            raise base.RequestFailedError(_SHARED, "no")
        try:
            async with asyncio.timeout(timeout):
                return await self._folder.put(upload)
        except TimeoutError:
            raise base.TimedOutError from None

    def download(self, artifact_id: str, timeout: float) -> AsyncIterator[bytes]:
        if self._is_shared:
            raise base.RequestFailedError(_SHARED, "yes")
        return self._folder.get(artifact_id, timeout)

    async def close(self) -> None:
        if self._starting:
            self._starting.cancel()
        self._connection.hang_up()
        self._folder.close()
