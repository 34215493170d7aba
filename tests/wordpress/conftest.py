import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from selu_bridge.demo.agents import over_adapter, over_stdio
from support import WORKSHOP
from support.agents import connected
from support.api import running_sidecar
from support.browser import is_fault, launch
from support.capabilities import build, write_probe
from support.wordpress import PHP, WordPress


@pytest.fixture(scope="package")
def capabilities(tmp_path_factory):
    return write_probe(tmp_path_factory.mktemp("capabilities"), "probe").parent


@pytest.fixture(scope="package")
def sidecar(best_runtime, capabilities, tmp_path_factory):
    if best_runtime == "docker":
        build(WORKSHOP)
    state = tmp_path_factory.mktemp("state")
    with running_sidecar(state, [WORKSHOP, capabilities], best_runtime) as api:
        yield api


@pytest.fixture(scope="package")
def running_site(tmp_path_factory):
    with WordPress(tmp_path_factory.mktemp("site"), print) as site:
        for name in ("settled.php", "no-palette.php"):
            shutil.copy(PHP / name, site.root / "wp-content/mu-plugins")
        yield site


@pytest.fixture(scope="module")
def afresh(running_site):
    """A module meets no container, data or mail of whichever one its worker ran before."""
    running_site.become_a_new_site()
    running_site.take_mail()


@pytest.fixture
def site(running_site, sidecar, afresh):
    """Connected and synced, with no choices made. No test may leave a PHP notice."""
    running_site.reset(sidecar)
    yield running_site
    assert running_site.take_debug_log() == ""


@pytest.fixture
def adapter(site):
    if not site.has_adapter:
        pytest.skip("needs the MCP Adapter, from wordpress.org or ~/.cache/selu-bridge/mcp-adapter")


@pytest.fixture
def serve(site, start_sidecar, best_runtime, tmp_path):
    """Connects the site to a new sidecar for the capabilities in tmp_path."""

    def serve(*released, **variables):
        api = start_sidecar(best_runtime, tmp_path, **variables)
        site.reset(api)
        site.release(*released)
        return api

    return serve


@pytest.fixture(params=["adapter", "stdio"])
def agent(request, site):
    if request.param == "adapter":
        request.getfixturevalue("adapter")
    route = over_adapter if request.param == "adapter" else over_stdio
    return lambda user: connected(route(site, site.users[user]))


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """For no longer than a module: while it lives, no other test can run an event loop."""
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield launch(playwright, tmp_path_factory.mktemp("browser"))


@pytest.fixture
def tab(browser, site):
    """Opens a tab, logged in as a user or not. It must show no console error and ask no other host."""
    faults = []
    own = (site.url, "data:", "blob:")
    with ExitStack() as stack:

        def tab(user):
            context = stack.enter_context(browser.new_context(base_url=site.url))
            for cookie in site.logged_in(user).cookies.jar if user else ():
                context.add_cookies([{"name": cookie.name, "value": cookie.value, "url": site.url}])
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.on("console", lambda said: is_fault(said) and faults.append(said.text))
            page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
            return page

        yield tab
    assert faults == []
