"""What an MCP server prints, and the sources from which one is wrapped."""

import asyncio
import base64
import json
import socket

from growth_rows.calls import ROW, rows
from growth_rows.measuring import Work, in_python
from selu_bridge.core.jsontext import JsonObject, encode
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.protocols.mcp.connection import Connection
from selu_bridge.protocols.mcp.content import Content
from selu_bridge.protocols.mcp.definitions import manifest_entry
from selu_bridge.protocols.results import read_result
from selu_bridge.runtimes.stdio.helper_script import FRAME_HEADER, STDOUT
from selu_bridge.runtimes.stdio.streams import Stdio
from selu_bridge.wrapping.sources import read_pasted


def output(result: JsonObject, before: bytes = b"") -> bytes:
    printed = before + encode({"jsonrpc": "2.0", "id": 1, "result": result}) + b"\n"
    return FRAME_HEADER.pack(STDOUT, len(printed)) + printed


async def answer_in(stream: bytes) -> JsonObject:
    """Reads it from a socket, as from an engine."""
    ours, engine = socket.socketpair()
    stdio = Stdio("", 0, "")
    connection = Connection(stdio, Limits(), lambda _: None)
    with engine:
        await stdio.attach(ours)
        sent = asyncio.to_thread(engine.sendall, stream)
        answer, _ = await asyncio.gather(connection.request("tools/call", b"{}"), sent)
        connection.hang_up()
    return answer.result


def call(block: JsonObject, before: bytes = b"") -> Work:
    stream, limits = output({"content": [block]}, before), Limits()

    async def read() -> None:
        read_result(Content(await answer_in(stream)).reply(False, [], limits), limits)

    return lambda: asyncio.run(read())


def noise(lines: int) -> Work:
    pair = b'Working\n{"jsonrpc":"2.0","method":"notifications/progress","params":{}}\n'
    return call({"type": "text", "text": "Done"}, pair * (lines // 2))


def text(count: int) -> Work:
    return call({"type": "text", "text": encode(rows(count)).decode()})


def image(mebibytes: int) -> Work:
    return call({"type": "image", "data": base64.b64encode(bytes(mebibytes * MIB)).decode()})


def tool_list(count: int) -> Work:
    stream = output({"tools": [{"name": f"tool_{n}", "inputSchema": ROW} for n in range(count)]})

    async def read() -> None:
        encode([*map(manifest_entry, (await answer_in(stream))["tools"])])

    return lambda: asyncio.run(read())


def snippet(count: int) -> Work:
    arguments = '"--mode=calm", // Why\n' * count
    return lambda: read_pasted(f'"a": {{"command": "npx", "args": ["a", {arguments}]}}', None)


def command(count: int) -> Work:
    variables = "".join(f" -e NAME_{n}=/data/{n}" for n in range(count))
    return lambda: read_pasted(f"docker run -v /a:/data{variables} a", None)


def server_json(count: int) -> Work:
    variables = [{"name": f"NAME_{n}", "default": "info"} for n in range(count)]
    package = {"registryType": "npm", "identifier": "a", "environmentVariables": variables}
    source = json.dumps({"packages": [package]})
    return lambda: read_pasted(source, None)


ROWS = [
    in_python("An MCP server's other output, in lines", noise, 10_000),
    in_python("An MCP result as text, in rows", text, 7000),
    in_python("An MCP image, in MiB", image, 3),
    in_python("An MCP server's list, in tools", tool_list, 100),
    in_python("A snippet with comments to wrap, in arguments", snippet, 250),
    in_python("A command to wrap, in variables", command, 250),
    in_python("A server.json to wrap, in variables", server_json, 150),
]
