"""An administrator adds an MCP server in Chromium, and an agent uses it."""

import io
import json
import zipfile

import pytest
from pip._internal.models.index import PyPI
from playwright.sync_api import expect

from selu_bridge.demo.mcp_clients import over_adapter
from selu_bridge.images.server_bases import UV_BASE
from support.agents import connected, in_process
from support.capabilities import build_server_base
from support.network.resolver import StubResolver
from support.screens import expect_notice, press, screen

pytestmark = pytest.mark.docker
EXCEL = {
    "command": "uvx",
    "args": ["excel-mcp-server@2.2.2", "stdio", "--allow-dir", "/path/to/workbooks"],
}


def review(page, source):
    page.goto(screen("packages"))
    page.get_by_label("MCP server").fill(source)
    press(page, "Review the server")


@pytest.mark.slow
def test_the_excel_server_makes_a_workbook_that_its_user_downloads(
    site, start_sidecar, tab, cli_main
):
    build_server_base(UV_BASE)
    # A mirror of the package index may have a private address.
    index = f"{PyPI.netloc} {PyPI.file_storage_domain}"
    api = start_sidecar("docker", SELU_BRIDGE_ALLOW_INSTALL=1, SELU_BRIDGE_PRIVATE_HOST=index)
    site.reset(api)
    page = tab("admin")

    review(page, json.dumps({"mcpServers": {"excel": EXCEL}}, indent=2))
    expect(page.get_by_text("A path was changed to /files")).to_be_visible()
    press(page, "Install")
    expect(page.get_by_role("status")).to_contain_text("excel-mcp-server")
    page.wait_for_url("**capability=excel**", timeout=400_000)
    expect_notice(page, "“excel” is installed")
    assert site.listed("customer") == []

    for tool in ("create-workbook", "write-range"):
        page.goto(screen("tools", tool=f"excel/{tool}"))
        page.get_by_label("Released").check()
        page.get_by_label("Customer").check()
        page.get_by_label("Runs at once").check()
        press(page, "Save")
        press(page, "Yes, release it")

    route = over_adapter if site.has_adapter else in_process
    cells = {"sheet": "Sheet1", "at": "A1", "rows": [["Brake service", 49]]}
    with connected(route(site, site.users["customer"])) as agent:
        assert [name for name in agent.tools() if name.startswith("excel")] == [
            "excel__create_workbook",
            "excel__write_range",
        ]
        agent.result("excel__create_workbook", {"path": "prices.xlsx"})
        [file] = agent.result("excel__write_range", {"path": "prices.xlsx", **cells})["artifacts"]

    customer = tab("customer")
    customer.set_content(f'<a href="{file["url"]}">Prices</a>')
    with customer.expect_download() as download:
        customer.get_by_role("link").click()
    with zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes())) as workbook:
        assert any(b"Brake service" in workbook.read(name) for name in workbook.namelist())
    assert download.value.suggested_filename == "prices.xlsx"
    assert site.logged_in("admin").get(file["url"]).status_code == 404
    assert api.networks() == api.networks_in_use()
    cli_main("remove", "default/excel", "--delete-data", "--state", api.state.folder)


@pytest.mark.slow
def test_a_sites_build_reaches_no_private_address(site, start_sidecar, tab, tmp_path, docker):
    build_server_base(UV_BASE)
    stub = StubResolver(tmp_path, {PyPI.netloc: "127.0.0.1"})
    api = start_sidecar("docker", SELU_BRIDGE_ALLOW_INSTALL=1, **stub.variables)
    site.reset(api)
    page = tab("admin")

    review(page, "uvx://mcp-server-time")
    press(page, "Install")
    expect(page.get_by_text("None yet.")).to_be_visible(timeout=200_000)

    expect_notice(page, f"--private-host {PyPI.netloc}:443")
    assert api.containers() == api.networks() == []
    assert docker.images(filters={"label": "selu-bridge.build"}) == []


@pytest.mark.slow
def test_a_review_shows_what_is_left_out_and_a_refusal_its_reason(site, start_sidecar, tab):
    api = start_sidecar("docker", SELU_BRIDGE_ALLOW_INSTALL=1, SELU_BRIDGE_OFFLINE=1)
    site.reset(api)
    page = tab("admin")

    for source, reason in [
        ("", "The source is empty"),
        ("https://mcp.test/sse", "its code runs on someone else's machine"),
        ("npx:///etc", "public registry"),
        ("docker://selu-bridge-python", "cannot pull"),
    ]:
        review(page, source)
        expect_notice(page, reason)
        expect(page.get_by_label("MCP server")).to_have_value(source)

    entry = {"command": "npx", "args": ["--prefer-online", "a"], "env": {"SHOP_KEY": "hunter2"}}
    review(page, json.dumps({"mcpServers": {"Shop": entry}}))
    expect(page.get_by_role("heading", name="Review “shop”")).to_be_visible()
    expect(page.get_by_text("SHOP_KEY")).to_be_visible()
    expect(page.get_by_text("were left out: --prefer-online")).to_be_visible()
    assert "hunter2" not in page.content() + api.log.read_text()
