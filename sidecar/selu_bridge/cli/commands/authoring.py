"""Commands that write, try, check and build a capability."""

import json
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from selu_bridge.cli.options import Config, LocalRuntime, PrivateHosts, Subnet
from selu_bridge.cli.terminal import complain, note, report, say
from selu_bridge.core.environment import DEFAULT_SUBNET
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.findings import Finding
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.capability import Catalog
from selu_bridge.manifests.loader import load_catalog

Folders = Annotated[
    list[Path],
    typer.Argument(metavar="DIR...", help="A capability, an agent package, or a folder of either."),
]
Kind = Literal["tool", "environment"]


def new(
    folder: Annotated[Path, typer.Argument(metavar="NAME", help="Its id, and its new folder.")],
    kind: Annotated[
        Kind, typer.Option("--class", help="An environment has a workspace for each session.")
    ] = "tool",
) -> None:
    """Write a working capability in Python, with a test.

    Example: selu-bridge new notes
    """
    from selu_bridge.authoring.scaffold import write_capability

    write_capability(folder, kind)
    tool = "add_note" if kind == "tool" else "save_draft"
    say(f"Wrote {folder}. Its tools are the functions in {folder / 'main.py'}. Try one:")
    say(f"  selu-bridge call {shlex.quote(str(folder))} {tool} --arg text=Hello")


def call(
    folder: Annotated[Path, typer.Argument(metavar="DIR", exists=True, help="A capability.")],
    tool: Annotated[str, typer.Argument(help="A tool, or a hook such as check_settings.")],
    arg: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="An argument: text if it takes text, else JSON."),
    ] = None,
    file: Annotated[
        list[Path] | None, typer.Option(exists=True, dir_okay=False, help="An attachment.")
    ] = None,
    config: Config = None,
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keeps its data for the next call.")
    ] = None,
    only_prepare: Annotated[
        bool, typer.Option("--prepare", help="Run the tool's prepare hook in its place.")
    ] = False,
    private_host: PrivateHosts = None,
    site_url: Annotated[
        str,
        typer.Option(
            envvar="SELU_BRIDGE_SITE_URL",
            metavar="URL[=URL]",
            help="The site that it may reach, if it has site_access.",
        ),
    ] = "",
    runtime: LocalRuntime = "docker",
    subnet: Subnet = DEFAULT_SUBNET,
) -> None:
    """Build a capability, run one tool with no WordPress, and print its result as JSON.

    It gets all that it asks for. Files that it returns are saved in the current folder.
    Mail that it asks for is shown, and not sent.

    Example: selu-bridge call notes add_note --arg text=Hello
    """
    from selu_bridge.authoring.build import load_one, prepare
    from selu_bridge.authoring.call_tool import read_pairs, tool_caller, typed
    from selu_bridge.images.builder import Builder

    texts, settings = read_pairs(arg or [], "--arg"), read_pairs(config or [], "--config")
    variables = {
        "SELU_BRIDGE_PRIVATE_HOST": " ".join(private_host or []),
        "SELU_BRIDGE_SITE_URL": site_url,
        "SELU_BRIDGE_SUBNET": subnet,
    }
    prepare(load_one(folder), runtime, Builder(note))
    # Read again, because its tools may just have been rewritten.
    capability = load_one(folder)
    with tool_caller(capability, runtime, settings, keep, variables) as running:
        try:
            tools = running.tools()
        except BridgeError:
            running.show_output(note)
            raise
        is_hook = tool not in tools and tool in capability.manifest.bridge.hooks.of_site
        if tool not in tools and not is_hook:
            raise BridgeError(
                f"{capability.id} has no tool {tool}, but {', '.join(tools) or 'none'}. "
                "selu-bridge check tells whether one is broken."
            )
        arguments = typed(texts, tools.get(tool, {}).get("input_schema", {}))
        arguments |= {"attachments": list(map(running.upload, file))} if file else {}
        try:
            kind = "prepare" if only_prepare else "hooks" if is_hook else "invoke"
            answer = running.invoke(tool, arguments, kind)
        finally:
            running.show_output(note)
        if notice := answer["meta"].get("notice"):
            note(notice)
        for artifact_id in answer["meta"].get("files", []):
            note(f"Saved {running.download(artifact_id, Path())}")
        for warning in answer["meta"].get("warnings", []):
            note(warning)
        for mail in answer["meta"].get("notify", []):
            note(f"A site would send this mail: {json.dumps(mail, indent=2, ensure_ascii=False)}")
    typer.echo(json.dumps(answer["result"], indent=2, ensure_ascii=False))


def schema() -> None:
    """Print the JSON Schema of manifest.yaml, for editors.

    Example: selu-bridge schema > manifest.schema.json
    """
    from selu_bridge.manifests.models import manifest_schema

    typer.echo(json.dumps(manifest_schema(), indent=2))


def check(
    folders: Folders,
    as_json: Annotated[bool, typer.Option("--json", help="Print the catalog as JSON.")] = False,
    run: Annotated[
        bool, typer.Option("--run", help="Also build each, and start it under its restrictions.")
    ] = False,
    config: Config = None,
    subnet: Subnet = DEFAULT_SUBNET,
) -> None:
    """Read capabilities, and with --run try them. Exits 1 on an error, 0 on warnings alone.

    Warns of descriptions and parameters that a model may misread, and estimates tokens.

    Example: selu-bridge check capabilities/bike-workshop
    """
    trials = _try_each(folders, config or [], subnet) if run else {}
    catalog = load_catalog(folders, Limits.from_environment())
    tools = [tool for found in catalog.capabilities.values() for tool in found.tools.values()]
    catalog.problems += [problem for tool in tools for problem in tool.lint_warnings]
    total = sum(tool.tokens for tool in tools)
    if as_json:
        tried = {name: list(map(asdict, findings)) for name, findings in trials.items()}
        extra = {"tokens": total} | ({"trials": tried} if run else {})
        typer.echo(json.dumps(catalog.to_json() | extra, indent=2))
    else:
        for capability in catalog.capabilities.values():
            say(capability.id, "bold")
            for tool in capability.tools.values():
                effect = "reads" if tool.spec.bridge.read_only else "writes"
                say(f"  {tool.ability} ({effect}), about {tool.tokens:,} tokens")
            for view in capability.views:
                say(f"  The view {view.id} ({view.type}) shows {view.tool}")
            report(trials.get(capability.id, []))
        if tools:
            say(f"In total about {total:,} tokens in each prompt that lists these tools.")
        _show_problems(catalog)
    is_broken = any(one.grade == "fault" for findings in trials.values() for one in findings)
    raise typer.Exit(1 if catalog.has_errors or is_broken else 0)


def _try_each(folders: list[Path], config: list[str], subnet: str) -> dict[str, list[Finding]]:
    import asyncio

    from selu_bridge.authoring.build import prepare
    from selu_bridge.authoring.call_tool import read_pairs
    from selu_bridge.authoring.contract_check import try_out
    from selu_bridge.images.builder import Builder
    from selu_bridge.runtimes.docker.networks import parse_subnet

    limits, settings, trials = Limits.from_environment(), read_pairs(config, "--config"), {}
    builder = Builder(note)
    for capability in load_catalog(folders, limits).capabilities.values():
        prepare(capability, "docker", builder)
    for name, capability in load_catalog(folders, limits).capabilities.items():
        note(f"Starting {name}")
        trials[name] = asyncio.run(try_out(capability, settings, parse_subnet(subnet), limits))
    return trials


def build(folders: Folders) -> None:
    """Build capabilities' images, and first the base image.

    Example: selu-bridge build capabilities
    """
    from selu_bridge.authoring.build import prepare
    from selu_bridge.images.builder import Builder

    catalog = load_catalog(folders, Limits.from_environment())
    _show_problems(catalog)
    failed, builder = catalog.has_errors, Builder(say)
    for capability in catalog.capabilities.values():
        try:
            say(f"{capability.id} runs from {prepare(capability, 'docker', builder)}", "green")
        except BridgeError as error:
            complain(f"{capability.id}: {error}")
            failed = True
    raise typer.Exit(1 if failed else 0)


def _show_problems(catalog: Catalog) -> None:
    for problem in catalog.problems:
        say(str(problem), "red" if problem.severity == "error" else "yellow")
