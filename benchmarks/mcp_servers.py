"""Times one MCP server behind the sidecar, on a direct pipe and behind three other bridges."""

import asyncio
import itertools
import json
import os
import re
import secrets
import subprocess
import sys
from functools import partial
from pathlib import Path

from testbed import Testbed
from through_sidecar import CLIENTS, Work, exchange, first_calls, post, rates, timed
from timing import Row, medians

from selu_bridge.core.ports import free_port
from selu_bridge.demo.cache import cached
from selu_bridge.images.for_wrapping import untag
from selu_bridge.local.daemon import Daemon, accepts
from selu_bridge.local.sidecar import Sidecar
from selu_bridge.runtimes.docker.images import tag_for

SERVER = "mcp-server-time==2026.10.19"
BRIDGES = {
    "mcp-proxy": "mcp-proxy==0.13.0",
    "FastMCP's proxy": "fastmcp==4.2.12",
    "ContextForge's bridge": "mcp-contextforge-gateway==1.0.7.post20260921",
}
_CALL = {"name": "get_current_time", "arguments": {"timezone": "Europe/Berlin"}}
_HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}
_READY = {"jsonrpc": "2.0", "method": "notifications/initialized"}
_PROOF = b"day_of_week"
_SPARE_SECONDS = 5
_ids = itertools.count(1)


def _request(method: str, params: object) -> object:
    return {"jsonrpc": "2.0", "id": next(_ids), "method": method, "params": params}


def _python_with(requirement: str) -> Path:
    """Each gets an environment of its own, in the cache folder."""

    def install(folder: Path) -> None:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [str(folder / "bin/python"), "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, requirement], check=True)

    return cached(f"bench-{requirement.replace('==', '-')}", install) / "bin/python"


def _wrapped(testbed: Testbed) -> Sidecar:
    folder = testbed.folder() / "time"
    wrap = [sys.executable, "-m", "selu_bridge", "wrap", f"uvx://{SERVER}", f"--into={folder}"]
    subprocess.run(wrap, check=True, stdout=sys.stderr)
    testbed.callback(untag, tag_for("time", folder))
    return testbed.sidecar(folder)


async def _call(sidecar: Sidecar, **more: str) -> None:
    body = {"arguments": _CALL["arguments"], **more}
    await post(sidecar, f"/v1/invoke/time/{_CALL['name']}", body)


async def _on_a_pipe(testbed: Testbed, server: list[str]) -> Work:
    process = await asyncio.create_subprocess_exec(
        *server, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    testbed.callback(process.kill)
    if not (process.stdin and process.stdout):
        raise SystemExit("The server has no pipes.")
    write, read = process.stdin.write, process.stdout.readline
    reading = asyncio.Lock()

    async def call() -> None:
        write(json.dumps(_request("tools/call", _CALL)).encode() + b"\n")
        async with reading:
            answer = await read()
        if _PROOF not in answer:
            raise SystemExit(f"The pipe answered {answer!r}")

    write(json.dumps(_request("initialize", _HELLO)).encode() + b"\n")
    await read()
    write(json.dumps(_READY).encode() + b"\n")
    return call


def _start_bridge(testbed: Testbed, name: str, server: list[str]) -> int:
    """Starts it with its defaults, but for the log level, and returns its port."""
    folder, port = testbed.folder(), free_port()
    entry = {"command": server[0], "args": server[1:]}
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": {"time": entry}}))
    arguments = {
        "mcp-proxy": ["-m", "mcp_proxy", f"--port={port}", "--log-level=ERROR", "--", *server],
        "FastMCP's proxy": [
            *("-c", "from fastmcp.cli import app; app()", "run", "mcp.json", "--transport=http"),
            *(f"--port={port}", "--log-level=ERROR", "--no-banner"),
        ],
        "ContextForge's bridge": [
            *("-m", "mcpgateway.translate", "--stdio", " ".join(server)),
            *("--expose-streamable-http", f"--port={port}", "--logLevel=error"),
        ],
    }[name]
    # ContextForge does not start without them.
    keys = {key: secrets.token_urlsafe(48) for key in ("JWT_SECRET_KEY", "AUTH_ENCRYPTION_SECRET")}
    command = ["env", "-C", str(folder), str(_python_with(BRIDGES[name])), *arguments]
    daemon = Daemon(command, os.environ | keys, folder / f"{name}.log", partial(accepts, port))
    testbed.callback(daemon.stop)
    daemon.wait_until_ready()
    return port


async def _over_http(port: int) -> Work:
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    send = partial(exchange, f"http://127.0.0.1:{port}", "/mcp", headers)

    async def call() -> None:
        if _PROOF not in (answer := await send(_request("tools/call", _CALL))):
            raise SystemExit(f"The bridge answered {answer!r}")

    if session := re.search(
        rb"(?i)mcp-session-id: (\S+)", await send(_request("initialize", _HELLO))
    ):
        headers["Mcp-Session-Id"] = session[1].decode()
    await send(_READY)
    return call


async def warm(testbed: Testbed) -> list[Row]:
    server = [str(_python_with(SERVER)), "-m", "mcp_server_time"]
    sidecar = _wrapped(testbed)
    others = {"a direct pipe": await _on_a_pipe(testbed, server)}
    for name in BRIDGES:
        others[name] = await _over_http(_start_bridge(testbed, name, server))
    await _call(sidecar)
    await asyncio.sleep(_SPARE_SECONDS)
    ways = others | {"sidecar": partial(_call, sidecar)}
    p50 = await medians({name: timed(way) for name, way in ways.items()}, 1000)
    rate, load = await rates(ways), f"An MCP server, {CLIENTS} clients at once"
    return [
        *(Row("Warm call of an MCP server", name, p50["sidecar"], p50[name]) for name in others),
        *(Row(load, name, rate["sidecar"], rate[name], "calls/s") for name in others),
    ]


async def first(testbed: Testbed) -> list[Row]:
    p50 = await medians(first_calls(_wrapped(testbed), "time", _call, _SPARE_SECONDS), 5)
    return [Row("An MCP server's first call, with a spare", "cold call", p50["spare"], p50["cold"])]
