"""Connects the official MCP client to a site, by the MCP Adapter or by `selu-bridge mcp`."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from selu_bridge.demo.site import Site, User


@asynccontextmanager
async def over_adapter(
    site: Site, user: User, server: str = "selu-bridge"
) -> AsyncIterator[Client]:
    login, url = (user.login, user.app_password), f"{site.url}/wp-json/mcp/{server}"
    async with (
        httpx2.AsyncClient(auth=login, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        yield client


def over_stdio(site: Site, user: User) -> Client:
    arguments = ["-m", "selu_bridge", "mcp", "--site", site.url]
    login = {"SELU_BRIDGE_WP_USER": user.login, "SELU_BRIDGE_WP_PASSWORD": user.app_password}
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=login))
