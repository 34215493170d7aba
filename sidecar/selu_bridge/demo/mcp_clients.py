"""Connects the official MCP client to a site, by the MCP Adapter or by `selu-bridge mcp`."""

import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

from selu_bridge.demo.site import Site, User


@asynccontextmanager
async def _over_http(url: str, auth: httpx2.Auth | tuple[str, str]) -> AsyncIterator[Client]:
    async with (
        httpx2.AsyncClient(auth=auth, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        yield client


def over_adapter(
    site: Site, user: User, server: str = "selu-bridge"
) -> AbstractAsyncContextManager[Client]:
    return _over_http(f"{site.url}/wp-json/mcp/{server}", (user.login, user.app_password))


def by_signing_in(
    url: str, open_url: Callable[[str], Awaitable[object]]
) -> AbstractAsyncContextManager[Client]:
    """Knows only the address. The SDK's own OAuth client hands `open_url` the page for the user."""
    direct = partial(httpx2.AsyncClient, timeout=60, trust_env=False)
    return _over_http(url, BrowserAuth("Demo agent", open_url=open_url, http_client_factory=direct))


def over_stdio(site: Site, user: User) -> Client:
    arguments = ["-m", "selu_bridge", "mcp", "--site", site.url]
    login = {"SELU_BRIDGE_WP_USER": user.login, "SELU_BRIDGE_WP_PASSWORD": user.app_password}
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=login))
