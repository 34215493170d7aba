"""Commands that work on a WordPress site: the demo, the plugin's zip, `mcp` and `agent`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from selu_bridge.cli.options import LocalRuntimeName, Site, login
from selu_bridge.cli.terminal import note, say
from selu_bridge.core.errors import BridgeError, first_of

if TYPE_CHECKING:
    from selu_bridge.agent.loop import Agent

MODEL = typer.Option("--model", envvar="SELU_BRIDGE_MODEL", metavar="NAME", help="The model.")
BASE_URL = typer.Option(
    envvar="SELU_BRIDGE_BASE_URL", metavar="URL", help="Its OpenAI-compatible endpoint."
)
MAX_STEPS = 8


def demo(
    keep: Annotated[bool, typer.Option("--keep", help="Stay up until stopped.")] = False,
    state: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep the site and its bookings here for the next run."),
    ] = None,
    runtime: Annotated[
        LocalRuntimeName | None,
        typer.Option(help="[default: docker, or process if no engine answers]"),
    ] = None,
    capabilities: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", exists=True, help="Add these, granted but not released."),
    ] = None,
    model: Annotated[str | None, MODEL] = None,
    base_url: Annotated[str | None, BASE_URL] = None,
) -> None:
    """Start a real WordPress site and watch an agent book a bike workshop appointment.

    The agent is a script, or with --model and --base-url a language model. With --keep, that
    model answers in the shop's chat instead.

    Example: selu-bridge demo --keep
    """
    from selu_bridge.demo.run import run_demo

    if bool(model) != bool(base_url):
        raise typer.BadParameter("--model and --base-url go together.")
    # Writes need no confirmation, because the site belongs to the demo.
    agent = _terminal_agent(model, base_url, MAX_STEPS, yes=True) if model and base_url else None
    run_demo(keep, state, runtime, capabilities or [], agent, say)


def plugin_zip(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write it.")
    ] = Path("selu-bridge.zip"),
) -> None:
    """Write the WordPress plugin as a zip for Plugins > Add Plugin > Upload.

    Example: selu-bridge plugin-zip
    """
    from selu_bridge.plugin_zip import write_plugin_zip

    say(str(write_plugin_zip(output)))


def mcp(site: Site) -> None:
    """Serve a site's released tools over MCP on standard input and output.

    Logs in with SELU_BRIDGE_WP_USER and the application password in SELU_BRIDGE_WP_PASSWORD.

    Example: selu-bridge mcp --site https://shop.example
    """
    import asyncio

    from selu_bridge.agent.stdio_server import serve_stdio

    asyncio.run(serve_stdio(site, *login()))


def agent(
    wish: Annotated[str, typer.Argument(help="What the agent is to do.")],
    site: Site,
    model: Annotated[str, MODEL],
    base_url: Annotated[str, BASE_URL],
    yes: Annotated[bool, typer.Option("--yes", help="Allow writing calls unasked.")] = False,
    max_steps: Annotated[
        int, typer.Option(min=1, help="How often the model is asked at most.")
    ] = MAX_STEPS,
) -> None:
    """Let a language model use a site's tools. Exits 1 if it did not finish or a write was refused.

    Logs in as mcp does. The endpoint's key, if it needs one, is SELU_BRIDGE_MODEL_KEY.

    Example: selu-bridge agent "Book me an inspection next Tuesday" --site https://shop.example
    --model llama3.2 --base-url http://localhost:11434/v1
    """
    import asyncio

    from mcp import Client

    from selu_bridge.agent.stdio_server import create_server
    from selu_bridge.agent.wordpress import WordPress

    assistant = _terminal_agent(model, base_url, max_steps, yes=yes)

    async def answer() -> str:
        async with WordPress(site, *login()) as wordpress:
            server = await create_server(wordpress)
            async with Client(server) as client:
                return await assistant.answer(client, wish)

    try:
        say(asyncio.run(answer()))
    except* BridgeError as group:
        raise first_of(group) from None
    raise typer.Exit(1 if assistant.was_refused else 0)


def _terminal_agent(model: str, base_url: str, max_steps: int, *, yes: bool) -> "Agent":
    """Returns an agent that prints its calls and, unless `yes`, asks before each write."""
    from selu_bridge.agent.loop import Agent
    from selu_bridge.agent.model import Model

    def may_write() -> bool:
        if yes:
            return True
        if not sys.stdin.isatty():
            note("  This call writes, and there is no terminal to ask at. --yes allows it.")
            return False
        try:
            return typer.confirm("  This call writes. Allow it?", err=True)
        except typer.Abort:
            raise BridgeError("Stopped. The call did not run.") from None

    key = os.environ.get("SELU_BRIDGE_MODEL_KEY", "").strip()
    return Agent(Model(model, base_url, key or None), max_steps, note, may_write)
