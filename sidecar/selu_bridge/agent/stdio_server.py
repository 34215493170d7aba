"""An MCP server on stdio for a site's released tools. WordPress makes every decision."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from mcp import MCPError, stdio_server, types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server

from selu_bridge.agent.wordpress import SiteError, WordPress
from selu_bridge.core.environment import VERSION

Context = ServerRequestContext[Any]
Page = types.PaginatedRequestParams | None


async def create_server(site: WordPress) -> Server[Any]:
    async def list_tools(_: Context, _page: Page) -> types.ListToolsResult:
        with _as_protocol_error(types.INTERNAL_ERROR):
            return types.ListToolsResult(tools=(await site.request("GET", "/tools"))["tools"])

    async def call_tool(_: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            answer, text = await site.call(params.name, params.arguments or {})
        except SiteError as error:
            if error.code == "selu_bridge_unknown_tool":
                raise MCPError(types.INVALID_PARAMS, str(error)) from error
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        block = types.TextContent(text=text)
        return types.CallToolResult(content=[block], structured_content=answer)

    async def list_prompts(_: Context, _page: Page) -> types.ListPromptsResult:
        with _as_protocol_error(types.INTERNAL_ERROR):
            return types.ListPromptsResult(
                prompts=(await site.request("GET", "/prompts"))["prompts"]
            )

    async def get_prompt(_: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        with _as_protocol_error(types.INVALID_PARAMS):
            route = f"/prompts/{quote(params.name, safe='')}"
            prompt = await site.request("POST", route, params.arguments or {})
        return types.GetPromptResult.model_validate(prompt)

    return Server(
        "selu-bridge",
        version=VERSION,
        # Asked at the start: clients show the message of a failed start, such as a wrong login.
        instructions=(await site.request("GET", "/prompts"))["instructions"],
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


@contextmanager
def _as_protocol_error(code: int) -> Iterator[None]:
    try:
        yield
    except SiteError as error:
        raise MCPError(code, str(error)) from error


async def serve_stdio(url: str, user: str, password: str) -> None:
    async with WordPress(url, user, password) as site:
        server = await create_server(site)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
