"""What people have in hand for an MCP server, and what is taken from it."""

import json

import pytest

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.wrapping.manifest_file import manifest_for, write_manifest
from selu_bridge.wrapping.sources import names_a_server, read_argument, read_pasted

TIME = '{"mcpServers": {"time": {"command": "uvx", "args": ["mcp-server-time", "-v"]}}}'
DIGEST = "sha256:" + "a" * 64


def snippet(command, *args, **env):
    return json.dumps({"mcpServers": {"one": {"command": command, "args": args, "env": env}}})


def packaged(**keys):
    return json.dumps({"packages": [{"registryType": "pypi", "identifier": "a", **keys}]})


def read(text, wanted_id=None):
    return read_pasted(text, wanted_id)


def written(server):
    return json.dumps([manifest_for(server, "image", ["x"], Limits()), server.notes, str(server)])


@pytest.mark.parametrize(
    ("text", "source", "wanted_id"),
    [
        ("uvx://mcp-server-time", "uvx://mcp-server-time", "time"),
        (" UVX://excel-mcp-server@latest\r\n", "uvx://excel-mcp-server", "excel"),
        ("uvx://markitdown_mcp[all]@0.1", "uvx://markitdown_mcp[all]==0.1", "markitdown"),
        ("uvx://mcp-core>=2,<3", "uvx://mcp-core>=2,<3", "mcp-server"),
        ("npx://@acme/server-memory@1.2.3", "npx://@acme/server-memory@1.2.3", "memory"),
        ("npx://@playwright/mcp@latest", "npx://@playwright/mcp", "playwright"),
        ("$ npx -y \\\n  some-mcp", "npx://some-mcp", "some"),
        ("mcp/time", "docker://mcp/time", "time"),
        (f"docker://r.test:5000/a/b:1@{DIGEST}", f"docker://r.test:5000/a/b:1@{DIGEST}", "b"),
        (snippet("/Users/a/.local/bin/uvx", "--python", "3.12", "-q", "a"), "uvx://a", "one"),
        (snippet("uv", "tool", "run", "a"), "uvx://a", "one"),
        ('uvx mcp-server-time  # not "latest"', "uvx://mcp-server-time", "time"),
        ('"C:/Program Files/nodejs/npx.cmd" -y a', "npx://a", "a"),
        ("Run this:\n```sh\nnpx a\n```\nOr this:\n```\nnpx b\n```", "npx://a", "a"),
        ('{"packages": [{"registryType": "npm", "identifier": "a", "version": 1.10}]}', "npx://a@1.10", "a"),
        ('{"description": "Use ```a```", "packages": [{"registryType": "npm", "identifier": "a"}]}', "npx://a", "a"),
        (snippet("cmd", "/c", "npx", "-y", "a"), "npx://a", "one"),
        (snippet("cmd", "/c", "npx -y a"), "npx://a", "one"),
        ("uvx mcp-server-time  # it's the newest", "uvx://mcp-server-time", "time"),
        (snippet("C:\\Program Files\\nodejs\\npx.cmd", "--yes", "--", "a"), "npx://a", "one"),
        (snippet("npx -y a"), "npx://a", "one"),
    ],
)  # fmt: skip
def test_a_source_names_its_package_and_suggests_an_id(text, source, wanted_id):
    server = read(text)

    assert (str(server), server.id, server.args) == (source, wanted_id, [])


@pytest.mark.parametrize(
    "text",
    [
        TIME,
        TIME[1:-1],
        f"```json\n{TIME}\n```",
        f"\ufeff// Add this:\r\n{TIME.replace(' ', chr(0xA0))}",
        TIME.replace("]}", "],}"),
        TIME.replace("mcpServers", "servers"),
        '{"mcp": %s}' % TIME.replace("mcpServers", "servers"),  # noqa: UP031
        '"time": {"command": "uvx", "args": ["mcp-server-time", "-v"]},',
        '{"command": "uvx", "args": ["mcp-server-time", "-v"], "env": null}',
        "uvx mcp-server-time -v",
        "uvx://mcp-server-time -v",
    ],
)
def test_a_snippet_as_people_copy_it_reads_like_a_clean_one(text):
    assert read(text) == read(TIME)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_in_any_usual_encoding(tmp_path, encoding):
    (tmp_path / "mcp.json").write_text(f"// Größe\n{TIME}", encoding)

    assert read_argument(str(tmp_path / "mcp.json"), None) == read(TIME)


def test_a_files_limit_is_in_characters(tmp_path):
    file = tmp_path / "mcp.json"
    file.write_text(TIME.ljust(65_536), "utf-16")
    assert read_argument(str(file), None) == read(TIME)

    file.write_text(TIME.ljust(65_537))
    with pytest.raises(BridgeError, match="over 65,536 characters"):
        read_argument(str(file), None)


def test_a_script_and_further_packages_are_taken_from_the_command():
    python = read("uvx --from office-word==1.1 --with mcp<2 word_server stdio")
    node = read("npx --package=@a/b greet")

    assert (python.package, python.script, python.args) == (
        "office-word==1.1",
        "word_server",
        ["stdio"],
    )
    assert python.more_packages == ["mcp<2"]
    assert (node.package, node.script) == ("@a/b", "greet")


def test_no_flag_mount_or_port_of_docker_is_taken_over():
    flags = "-it --rm --privileged -p 80:80 -p81:81 --network=host --cap-add SYS_ADMIN -u 0"
    mounts = "-v /var/run/docker.sock:/run/docker.sock --mount type=bind,src=/home/a,dst=/projects"
    words = f"run {flags} {mounts} --entrypoint sh -e TOKEN -eMODE=calm a/b:1 /projects /etc/b.yml"
    server = read(snippet("docker", *words.split(), TOKEN="ghp_x", UNUSED="x"))

    assert (server.package, server.args) == ("a/b:1", ["/files", "/etc/b.yml"])
    assert {name: one.default for name, one in server.variables.items()} == {
        "TOKEN": None,
        "MODE": "calm",
    }
    assert "--cap-add, --entrypoint, --mount, --network, --privileged" in server.notes[0]
    assert not any(word in written(server) for word in ("docker.sock", "SYS_ADMIN", "80", "/home"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("API_KEY", "hunter"),
        ("PGPASSWORD", "hunter"),
        ("githubToken", "hunter"),
        ("SLACK_BOT_TOKEN", "12345"),
        ("DATABASE_URL", "postgres://anna:hunter@db.test/shop"),
        ("HOOK", "https://hooks.test/services/T0A1B2C3/hunter"),
        ("ENDPOINT", "https://api.test/?k=hunter"),
        ("HEADERS", '{"X": "Bearer hunter"}'),
        ("ANYTHING", "sk-live-hunter"),
        ("ANYTHING", "hunter2"),
        ("WP_APP", "hunter abcd efgh ijkl"),
        ("WORKSPACE", "<hunter>"),
        ("DB_PW", "hunter"),
        ("DB_URL", "hunter"),
        ("TEAM_NAME", "your-hunter"),
        ("KEY_NAME", "hunter" + "a1" * 12),
        ("API_KEYS", "hunter"),
        ("LONG", "hunter," * 200 + "a"),
    ],
)
def test_a_value_that_may_be_a_secret_becomes_a_credential(name, value):
    server = read(snippet("uvx", "a", **{name: value}))

    assert server.variables[name].is_secret
    assert "hunter" not in written(server) + server.variables[name].trial_value
    assert value not in written(server)


@pytest.mark.parametrize(
    ("value", "default"),
    [
        ("true", "true"),
        (False, "false"),
        (8080, "8080"),
        ("ls,cat,pwd", "ls,cat,pwd"),
        ("Europe/Berlin", "Europe/Berlin"),
        ("us-east-1", "us-east-1"),
        ("db.shop.test:5432", "db.shop.test:5432"),
        ("https://api.test/v1", "https://api.test/v1"),
        ("/Users/anna/Documents", "/files"),
        ("C:\\Users\\anna\\shop.db", "/files/shop.db"),
    ],
)
def test_a_plain_value_becomes_a_setting(value, default):
    server = read(snippet("uvx", "a", MAX_TOKENS=value, PATH="/opt/bin"))

    assert {name: (v.is_secret, v.default) for name, v in server.variables.items()} == {
        "MAX_TOKENS": (False, default)
    }


def test_a_value_whose_name_says_that_it_is_a_choice_becomes_a_setting():
    given = {"AUTH_TYPE": "basic", "TABLE_NAME": "my-notes", "MODEL": "acme/all-MiniLM6-v2"}
    server = read(snippet("uvx", "a", "--driver", "sqlite3", **given))

    assert {name: one.default for name, one in server.variables.items()} == given
    assert server.args == ["--driver", "sqlite3"]


def test_a_path_of_windows_or_above_a_mount_becomes_the_folder():
    assert read("npx a C:\\Users\\ben --db=D:\\shop\\a.db").args == ["/files", "--db=/files/a.db"]
    assert read("docker run -v /a:/shop/docs b /shop /sho").args == ["/files", "/sho"]


def test_a_local_package_that_is_absent_is_named():
    with pytest.raises(BridgeError, match=r"Found no package at .*~projects/a"):
        read_argument("uvx://~projects/a", None)


@pytest.mark.parametrize(
    ("words", "args"),
    [
        (["--api-key", "hunter"], ["--api-key", "${API_KEY}"]),
        (["--access-token=hunter", "-v"], ["--access-token=${ACCESS_TOKEN}", "-v"]),
        (["--password", "-hunter9"], ["--password", "${PASSWORD}"]),
        (["postgresql://anna:hunter@db.test/shop"], ["${ARGUMENT_1}"]),
        (["--header", "Authorization: hunter"], ["--header", "${HEADER}"]),
        (["--conn", "anna:hunter!@tcp(db:3306)/x"], ["--conn", "${CONN}"]),
        (["--token", "-abcDEF_hunter", "-pHunter"], ["--token", "${TOKEN}", "${ARGUMENT_3}"]),
        (["--api-prefix", "/api/v1", ""], ["--api-prefix", "/api/v1", ""]),
        (["-x", "hunter123456"], ["-x", "${ARGUMENT_2}"]),
        (["-p", "hunter", "-p", "8080"], ["-p", "${ARGUMENT_2}", "-p", "8080"]),
        (
            ["root", "hunter!", "sk-hunter", "*.md"],
            ["root", "${ARGUMENT_2}", "${ARGUMENT_3}", "*.md"],
        ),
        (["--no-auth", "stdio", "--db", ":memory:"], ["--no-auth", "stdio", "--db", ":memory:"]),
        (["${workspaceFolder}", "~/hunter/a.db"], ["/files", "/files/a.db"]),
    ],
)
def test_no_secret_and_no_path_of_the_host_stays_in_the_arguments(words, args):
    server = read(snippet("npx", "a", *words))

    assert server.args == args
    assert "hunter" not in written(server)


def test_variables_are_found_wherever_a_command_sets_them():
    commands = ["KEY=hunter npx a", "env KEY=hunter uvx a", "docker run -e KEY a"]
    sources = [*commands, snippet("docker", "run", "--env-file", ".env", "a", KEY="hunter")]

    for server in map(read, sources):
        assert (list(server.variables), server.variables["KEY"].is_required) == (["KEY"], True)
    assert not read(snippet("uvx", "a", PROXY_NAME="")).variables["PROXY_NAME"].is_required


def test_a_server_jsons_variables_are_filled_in_once_and_its_from_is_kept():
    nested = {"value": "{a}{a}", "variables": {"a": {"value": "b", "variables": {"b": {}}}}}
    source = [{"type": "named", "name": "--from", "value": "whole[mcp]"}]
    server = read(packaged(packageArguments=[nested], runtimeArguments=source))

    assert (server.package, server.script, server.args) == ("whole[mcp]", "a", ["bb"])


def test_a_server_jsons_template_is_asked_for_whole_and_what_is_left_out_is_named():
    def template(name, value, **part):
        return {"type": "named", "name": name, "value": value, "variables": {"x": part}}

    arguments = [
        template("--url", "https://{x}/api", isRequired=True),
        {"type": "named", "name": "--team", "description": "Whose."},
    ]
    variables = [template("HEADER", "Bearer {x}", isSecret=True), {"name": "DATABASE_URL"}]
    server = read(packaged(packageArguments=arguments, environmentVariables=variables))

    assert server.args == ["--url", "${URL}"]
    assert {name: (v.is_secret, v.description) for name, v in server.variables.items()} == {
        "HEADER": (True, "Enter all of it, in the form Bearer {x}"),
        "DATABASE_URL": (True, ""),
        "URL": (False, "Enter all of it, in the form https://{x}/api"),
    }
    assert server.notes == ["The optional argument --team was left out."]


def test_a_server_json_gives_its_first_package_that_runs_on_stdio():
    token = {"token": {"isSecret": True, "isRequired": True}}
    image = {
        "registryType": "oci",
        "registryBaseUrl": "https://r.test",
        "identifier": "shop/mcp",
        "version": "1.0",
        "transport": {"type": "stdio"},
        "runtimeArguments": [
            {"type": "named", "name": "-p", "value": "8085:8085"},
            {"type": "named", "name": "-e", "value": "SHOP_PAT={token}", "variables": token},
        ],
        "environmentVariables": [
            {"name": "HIDDEN", "isSecret": True, "value": "hunter", "description": "Why."},
            {"name": "LEVEL", "default": "info"},
            {"name": "REGION", "isRequired": True},
        ],
        "packageArguments": [
            {"type": "positional", "value": "serve"},
            {"type": "named", "name": "--port", "default": 80},
            {"type": "named", "name": "--safe", "format": "boolean", "value": True},
            {"type": "named", "name": "db", "isRequired": True, "default": "shop"},
            {"type": "positional", "valueHint": "dir", "format": "filepath", "isRequired": True},
            {"type": "named", "name": "--team", "isRequired": True, "description": "Whose."},
            {"type": "named", "name": "--quiet", "isRequired": True},
        ],
    }
    over_http = image | {"identifier": "other", "transport": {"type": "sse"}}
    file = {
        "title": "Shop",
        "packages": [{"registryType": "nuget", "identifier": "A"}, over_http, image],
    }
    server = read(json.dumps(file))

    assert (str(server), server.id, server.label) == (
        "docker://r.test/shop/mcp:1.0",
        "shop",
        "Shop",
    )
    assert server.args == [
        "serve",
        "--port",
        "80",
        "--safe",
        "--db",
        "shop",
        "/files",
        "--team",
        "${TEAM}",
        "--quiet",
    ]
    assert {n: (v.is_secret, v.default, v.is_required) for n, v in server.variables.items()} == {
        "SHOP_PAT": (True, None, True),
        "HIDDEN": (True, None, False),
        "LEVEL": (False, "info", False),
        "REGION": (False, None, True),
        "TEAM": (False, None, True),
    }
    assert "8085" not in written(server)
    assert "hunter" not in written(server)
    assert read(json.dumps({"server": file})) == server


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("https://mcp.test/sse?key=hunter", "remote MCP server"),
        ('{"mcpServers": {"a": {"url": "https://mcp.test", "headers": {}}}}', "remote MCP server"),
        ('{"name": "a", "remotes": [{"type": "sse", "url": "https://a.test"}]}', "remote MCP"),
        (snippet("npx", "mcp-remote@latest", "https://mcp.test"), "remote MCP server"),
        (snippet("/usr/bin/python", "-m", "server"), "'python' starts a program of the machine"),
        (snippet("uvx", "--from", "git+https://hunter@git.test/a", "a"), "public registry"),
        (snippet("npx", "/home/anna/server"), "public registry"),
        ("uvx mcp-proxy https://mcp.test/sse", "remote MCP server"),
        ("npx --registry=https://hunter@r.test a", "By --registry, the source names a registry"),
        ("UV_INDEX_URL=hunter uvx a", "By UV_INDEX_URL"),
        (packaged(registryBaseUrl="https://npm.shop.test"), "By registryBaseUrl"),
        (packaged(packageArguments=[{"value": "hunter" * 200}]), "at most 1000 characters"),
        ("KEY=hunter node server.js", "'node' starts a program"),
        ("cmd /c " * 2000, "starts a program"),
        ('docker run -e "" a', "A variable's name"),
        ("uvx://./folder", "public registry"),
        ("uvx://'a\nRUN b'", "public registry"),
        ("docker://-v", "does not name an image"),
        (snippet("docker", "run", "-i"), "names no package or image"),
        ('{"a": {"command": "uvx a"}, "b": {"command": "uvx b"}}', "several servers: a, b"),
        ('{"a": {"command": "uvx", "args": "hunter"}}', "args: Input should be a valid list"),
        ('{"packages": [{"registryType": "mcpb", "identifier": "a"}]}', "pypi, npm or oci"),
        ('{"name": "a"}', "neither a server.json nor a snippet"),
        ('{"a": {\n"env": {"KEY": "hunter" ', "at line 2"),
        ('{"a":' * 5000, "cannot be read"),
        ("uvx 'hunter", "No closing quotation"),
        (snippet("npx", "a", "hunter\0"), "null byte"),
        ("npx a hunter\udcff", "broken character"),
        ("docker run" + " -v /a:/b" * 101 + " a", "over 100 mounts"),
        (" ", "empty"),
        ("x" * 70_000, "over 65,536 characters"),
    ],
    ids=lambda value: value[:40],
)
def test_what_cannot_be_wrapped_is_refused_with_the_reason(text, words):
    with pytest.raises(BridgeError) as raised:
        read(text)

    assert words in str(raised.value)
    assert "hunter" not in str(raised.value)


def test_an_id_chooses_among_several_servers():
    assert read('{"a": {"command": "uvx a"}, "My B": {"command": "uvx b"}}', "my-b").package == "b"


def test_install_tells_a_server_from_a_package(tmp_path):
    (tmp_path / "server.json").touch()
    servers = [
        "uvx://a",
        TIME,
        "npx -y a",
        "a/b:1",
        "r.test/a/b",
        str(tmp_path / "server.json"),
        "-",
    ]
    packages = [str(tmp_path), "capabilities/typo", "notes.tar.gz", "https://a.test/b.zip", ""]

    assert all(map(names_a_server, servers))
    assert not any(map(names_a_server, packages))


def test_a_manifest_keeps_every_text_and_leaves_out_a_tool_that_cannot_be_used(tmp_path):
    texts = ["1e3", "no", "~", "09:00", " a\n\tb \n", "\u2028\x85\x07", "# - : {{", "😀"]
    good = {
        "name": "good",
        "description": "Good.",
        "input_schema": {"properties": {"a": {"enum": texts}}},
    }
    manifest = manifest_for(read("uvx://a"), "image", ["a"], Limits())

    capability, notes = write_manifest(
        tmp_path, "a\nid: b", manifest, [good, good | {"name": "a/b"}], Limits()
    )

    assert capability.tools["good"].spec.input_schema == good["input_schema"]
    assert (capability.id, notes[0]) == ("a", "These tools were left out: a/b.")
    assert "a/b" not in (tmp_path / "manifest.yaml").read_text()
