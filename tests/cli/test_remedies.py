"""A message that names a flag names one that its reader can use."""

import ast
import json
import os
import re

import pytest
import typer.main

from selu_bridge.cli.main import app
from support import ROOT
from support.capabilities import write_mcp_probe, write_probe
from support.network.resolver import StubResolver
from support.network.servers import http_server

SOURCE = ROOT / "sidecar/selu_bridge"
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*")
WRAPS = ["wrap", "install", "update"]
# The commands that print a module's messages. In cli/commands, a command's function needs no entry.
# A message in any other place must name the command whose flag it means.
PRINTED_BY = {
    "agent/loop.py": ["agent", "demo"],
    "agent/model.py": ["agent", "demo"],
    "agent/surface_file.py": ["surface"],
    "api/server.py": ["serve"],
    "authoring/contract_check.py": ["check"],
    "authoring/hook_check.py": ["check"],
    "backups/nightly.py": ["serve"],
    "backups/recovery.py": ["restore"],
    "calls/access.py": ["serve", "call"],
    "cli/commands/packages.py": ["install", "update"],
    "cli/commands/serve.py": ["serve"],
    "cli/commands/site.py": ["agent"],
    "cli/servers.py": WRAPS,
    "demo/run.py": ["demo"],
    "local/api_client.py": ["status", "backup", "restore", "doctor", "call"],
    "packages/sources.py": ["install", "update"],
    "runtimes/docker/networks.py": ["serve", "demo", "doctor", "call", "check", *WRAPS],
    "state/folder.py": ["serve", "demo", "call"],
    "state/tenants.py": ["tenant add"],
}
# These flags are those of other programs.
OTHER_PROGRAMS = re.compile(r"\b(apt-get|iptables|uv init|COPY) ")


def flags_by_command(group, words=()):
    for name, command in getattr(group, "commands", {}).items():
        yield " ".join([*words, name]), {flag for one in command.params for flag in one.opts}
        yield from flags_by_command(command, [*words, name])


FLAGS = dict(flags_by_command(typer.main.get_command(app)))


def messages(node, readers, functions):
    """Yields each text under the node, with the commands that may print it."""
    match node:
        case ast.Expr(ast.Constant()) | ast.keyword("help" | "description"):
            return
        case ast.FunctionDef(name) if name in functions:
            readers = [functions[name]]
        case ast.Call(ast.Name("remedy"), [usual], own):
            others = [name for name in readers if name not in [one.arg for one in own]]
            for value, names in [(usual, others), *((one.value, [one.arg]) for one in own)]:
                yield from ((value.lineno, text, names) for text in texts(value))
            return
        case ast.Constant(str()) | ast.JoinedStr():
            yield from ((node.lineno, text, readers) for text in texts(node) if " " in text.strip())
            return
    for child in ast.iter_child_nodes(node):
        yield from messages(child, readers, functions)


def texts(node):
    if isinstance(node, ast.JoinedStr):
        return ["".join(p.value if isinstance(p, ast.Constant) else "X" for p in node.values)]
    return [str(one.value) for one in ast.walk(node) if isinstance(one, ast.Constant)]


def unusable_flags(text, readers):
    named = [
        name for name in FLAGS if re.search(rf"selu-bridge {name}\b|\b{name} (with )?--", text)
    ]
    usable = set.intersection(*(FLAGS[name] for name in readers)) if readers else set()
    return set(FLAG.findall(text)) - usable.union(*(FLAGS[name] for name in named))


def test_each_flag_in_a_message_belongs_to_the_command_that_prints_it_or_that_it_names():
    faults, checked = [], 0
    for file in SOURCE.rglob("*.py"):
        name = file.relative_to(SOURCE).as_posix()
        prefix = "tenant " if name == "cli/commands/tenants.py" else ""
        functions = {
            command.removeprefix(prefix).replace("-", "_"): command
            for command in FLAGS
            if name.startswith("cli/commands/")
        }
        tree = ast.parse(file.read_text())
        for line, text, readers in messages(tree, PRINTED_BY.get(name, []), functions):
            checked += bool(FLAG.search(text))
            if not OTHER_PROGRAMS.search(text) and (flags := unusable_flags(text, readers)):
                faults.append(f"{name}:{line}: {', '.join(flags)} for {readers or 'no command'}")

    assert checked > 30
    assert not faults, "\n".join(sorted(faults))


@pytest.fixture
def call(cli, tmp_path):
    """Runs `call` on a probe. Whatever it prints must be of use without a site."""
    resolver = StubResolver(tmp_path / "resolver", {"shop.test": "127.0.0.1"})

    def call(folder, *words):
        done = cli("call", folder, *words, "--runtime=process", env=os.environ | resolver.variables)
        assert not re.search(r"wp-admin|dministrator|operator|screen|sidecar's log", done.stderr)
        assert unusable_flags(done.stderr, ["call"]) == set()
        return done

    return call


@pytest.mark.slow
@pytest.mark.integration
def test_call_names_its_own_flags_for_a_key_and_a_private_host_and_they_work(call, tmp_path):
    folder = write_probe(
        tmp_path,
        "probe",
        credentials=[{"name": "KEY", "scope": "system"}],
        network={"mode": "allowlist", "hosts": ["shop.test"]},
    )
    with http_server(lambda _: (200, {}, b"hello")) as url:
        host = f"shop.test:{url.rpartition(':')[2]}"
        fetch = lambda *more: call(folder, "fetch", f"--arg=url=http://{host}", *more)

        assert "--config KEY=VALUE" in fetch().stderr
        assert f"--private-host {host}" in fetch("--config=KEY=a-key").stderr
        assert json.loads(fetch("--config=KEY=a-key", "--private-host", host).stdout) == "hello"


@pytest.mark.slow
@pytest.mark.integration
def test_call_names_its_own_remedy_for_a_setting_a_site_a_host_and_a_failed_start(call, tmp_path):
    settings = {"properties": {"size": {"type": "integer", "default": 1}}}
    folder = write_probe(tmp_path, "probe", bridge={"settings": settings, "site_access": True})
    site = "--site-url=http://shop.test"
    dies = {"bridge": {"args": ["--die"]}, "tool_source": "dynamic", "tools": []}

    assert "--site-url URL" in call(folder, "echo").stderr
    assert "--config" in call(folder, "echo", site, "--config=size=large").stderr
    assert "network.hosts" in call(folder, "fetch", site, "--arg=url=http://other.test").stderr
    failed = call(write_mcp_probe(tmp_path, "dies", **dies), "echo").stderr
    assert re.search(r"(?s)give me a key.*while starting", failed)
