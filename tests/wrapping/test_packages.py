"""Real servers from the package index, and a local one for npm, through `wrap`."""

import json
import shutil
import tomllib

import pytest

from selu_bridge.images.for_wrapping import output_of
from selu_bridge.images.server_bases import NODE_BASE, UV_BASE
from selu_bridge.runtimes.docker.images import tag_for
from support import FIXTURES
from support.capabilities import build_server_base
from support.network.resolver import StubResolver
from support.network.servers import http_server

pytestmark = [pytest.mark.docker, pytest.mark.slow]


@pytest.fixture(scope="module", autouse=True)
def python_base():
    build_server_base(UV_BASE)


def locked(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]["dependencies"]


def test_the_time_server_answers_in_a_container_and_as_a_process(wrap, cli_main, tmp_path):
    assert wrap("uvx://mcp-server-time@2026.10.19", "--system-package", "jq").returncode == 0
    call = ["call", tmp_path / "time", "convert_time", "--arg=time=12:00"]
    call += ["--arg=source_timezone=UTC", "--arg=target_timezone=Asia/Tokyo"]

    assert locked(tmp_path / "time") == ["mcp-server-time==2026.10.19"]
    assert "sha256:" in (tmp_path / "time/uv.lock").read_text()
    assert output_of(tag_for("time", tmp_path / "time"), ["jq", "-n", "6 * 7"]) == "42\n"
    for runtime in ("docker", "process"):
        done = cli_main(*call, "--runtime", runtime)
        assert "T21:00:00+09:00" in done.stdout, done.stderr


def test_sqlite_gets_an_older_mcp_and_keeps_each_users_tables(wrap, start_sidecar, tmp_path):
    done = wrap("uvx://mcp-server-sqlite@2025.4.25", "--", "--db-path", "/files/shop.db")
    api = start_sidecar("docker", tmp_path)

    made = api.result("sqlite/create_table", {"query": "CREATE TABLE bikes (id int)"}, user="anna")

    assert "Trying mcp<2" in done.stderr
    assert "mcp<2" in locked(tmp_path / "sqlite")
    assert made["artifacts"][0]["filename"] == "shop.db"
    assert "bikes" in api.result("sqlite/list_tables", user="anna")
    assert api.result("sqlite/list_tables", user="ben") == []


def test_fetch_reaches_a_granted_host_and_is_refused_another(
    wrap, start_sidecar, tmp_path, tmp_path_factory
):
    assert wrap("uvx://mcp-server-fetch@2026.10.24", "--", "--allow-private-ips").returncode == 0
    names = dict.fromkeys(["shop.test", "other.test"], "127.0.0.1")
    stub = StubResolver(tmp_path_factory.mktemp("resolver"), names).variables
    api = start_sidecar("docker", tmp_path, SELU_BRIDGE_PRIVATE_HOST="shop.test other.test", **stub)
    visits = set()

    with http_server(lambda r: visits.add(r.headers["Host"]) or (200, {}, b"Open today")) as url:
        port, grants = url.rpartition(":")[2], {"added_hosts": ["shop.test"]}
        page = api.result("fetch/fetch", {"url": f"http://shop.test:{port}/"}, grants=grants)
        error = api.error("fetch/fetch", {"url": f"http://other.test:{port}/"}, grants=grants)
    refused = api.http.get("/v1/capabilities/fetch").json()["refused_hosts"]

    assert "Open today" in page
    assert visits == {f"shop.test:{port}"}
    assert f"not allowed to reach other.test:{port}" in error["message"]
    assert f"other.test:{port}" in [one["host"] for one in refused]


def test_a_package_that_does_not_exist_is_named_and_leaves_nothing(wrap, tmp_path, docker):
    done = wrap("uvx://mcp-server-time@0.0.0.1", "--id", "absent")

    assert "cannot be installed" in done.stderr
    assert "no version of mcp-server-time==0.0.0.1" in " ".join(done.stderr.split())
    assert list(tmp_path.iterdir()) == docker.images("selu-bridge/absent") == []


def test_a_node_packages_install_script_runs_in_the_build_and_sees_nothing_of_ours(
    wrap, start_sidecar, tmp_path, tmp_path_factory, monkeypatch
):
    build_server_base(NODE_BASE)
    package = shutil.copytree(FIXTURES / "node_server", tmp_path_factory.mktemp("a") / "greeter")
    (package / ".env").write_text("KEY=hunter")
    monkeypatch.setenv("OPERATORS_TOKEN", "hunter")
    given = ["--env=GREETING=Hello", "--env=API_KEY=hunter2"]

    done = wrap(f"npx://{package}", *given)
    assert done.returncode == 0, done.stderr
    api, config = start_sidecar("docker", tmp_path), {"API_KEY": "another"}
    seen = api.result("greeter/seen", config=config)

    assert api.result("greeter/greet", {"name": "Zoë"}, config=config) == "Hello Zoë"
    assert (seen["uid"], ".env" in seen["files"], "hunter" in json.dumps(seen)) == (
        1000,
        False,
        False,
    )
    assert not (package / "seen.json").exists()
    assert not any(b"hunter" in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())
