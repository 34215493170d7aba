"""A synchronous wrapper around the official MCP client."""

import json
import sys
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from selu_bridge.agent.stdio_server import create_server
from selu_bridge.agent.wordpress import WordPress


class Agent:
    def __init__(self, portal, client):
        self._portal = portal
        self.client = client

    def ask(self, method, *arguments):
        return self._portal.call(getattr(self.client, method), *arguments)

    def tools(self):
        return {tool.name: tool for tool in self.ask("list_tools").tools}

    def result(self, name, arguments=None):
        answer = self.ask("call_tool", name, arguments)
        assert not answer.is_error, answer.content
        assert json.loads(answer.content[0].text) == answer.structured_content
        return answer.structured_content["result"]

    def error(self, name, arguments=None):
        answer = self.ask("call_tool", name, arguments)
        assert answer.is_error, answer.content
        return answer.content[0].text


@contextmanager
def connected(connection):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connection) as client:
        yield Agent(portal, client)


@asynccontextmanager
async def in_process(site, user):
    """Connects to the server of `selu-bridge mcp` without starting the command."""
    async with (
        WordPress(site.url, user.login, user.app_password) as wordpress,
        Client(await create_server(wordpress)) as client,
    ):
        yield client


@asynccontextmanager
async def configured(file):
    """Connects as a client with this configuration file would."""
    [[server]] = (section.values() for section in file.values())
    async with httpx2.AsyncClient(
        headers=server.get("headers") or server.get("http_headers"), timeout=60, trust_env=False
    ) as http:
        if "command" in server:
            program = str(Path(sys.executable).with_name(server["command"]))
            transport = StdioServerParameters(
                command=program, args=server["args"], env=server["env"]
            )
        else:
            transport = streamable_http_client(
                server.get("url") or server["serverUrl"], http_client=http
            )
        async with Client(transport) as client:
            yield client
