"""The site, sidecar, agents and browser of the WordPress tests.

Each pytest worker starts one site and one sidecar, which all subfolders share. Tools run as plain
processes, because PHP cannot tell the difference. A test that needs containers asks for
`best_runtime` or has the marker `docker`.
"""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from selu_bridge.demo.mcp_clients import over_adapter, over_stdio
from support import WORKSHOP, eventually
from support.agents import connected, in_process
from support.api import running_sidecar
from support.browser import is_fault, launch
from support.capabilities import write_probe
from support.oauth import OAuth
from support.stacks.site import StackSite
from support.wordpress import PHP

CLASSIC_INDEX = """<!doctype html><head><meta name="viewport" content="width=device-width">
<?php wp_head(); ?></head><body><?php the_post(); the_content(); wp_footer();"""


@pytest.fixture(scope="session")
def capabilities(tmp_path_factory):
    return write_probe(tmp_path_factory.mktemp("capabilities"), "probe").parent


@pytest.fixture(scope="session")
def sidecar(capabilities, tmp_path_factory):
    """Serves the workshop and the probe. A module that needs others, or Docker, overrides it."""
    state = tmp_path_factory.mktemp("state")
    with running_sidecar(state, [WORKSHOP, capabilities], "process") as api:
        yield api


@pytest.fixture(scope="session")
def running_site(tmp_path_factory, stack_parts):
    with StackSite(tmp_path_factory.mktemp("site"), stack_parts) as site:
        for name in ("wait-for-earlier-requests.php", "no-palette.php", "more-waiting-workers.php"):
            shutil.copy(PHP / name, site.root / "wp-content/mu-plugins")
        yield site


@pytest.fixture(scope="module")
def running_redis_site(tmp_path_factory, stack_parts):
    parts = stack_parts - {"newest-php"} | {"redis"}
    with StackSite(tmp_path_factory.mktemp("site"), parts) as site:
        shutil.copy(PHP / "more-waiting-workers.php", site.root / "wp-content/mu-plugins")
        yield site


@pytest.fixture
def redis_site(running_redis_site, sidecar):
    """Like `site`, but with a Redis object cache, and its requests don't wait for earlier ones."""
    running_redis_site.reset(sidecar)
    yield running_redis_site
    assert running_redis_site.take_debug_log() == ""


@pytest.fixture(scope="module")
def new_site_id(running_site):
    """Keeps the containers, data and mail of earlier modules away from this one."""
    running_site.become_a_new_site()
    running_site.take_mail()


@pytest.fixture
def site(running_site, sidecar, new_site_id):
    """Connected and synced, with default rules for all tools. A PHP notice fails the test."""
    running_site.reset(sidecar)
    yield running_site
    assert running_site.take_debug_log() == ""


@pytest.fixture
def adapter(site):
    if not site.has_adapter:
        pytest.skip("needs the MCP Adapter, from wordpress.org or ~/.cache/selu-bridge/mcp-adapter")


@pytest.fixture
def oauth(site):
    """Switches sign-in and sign-up on, and returns a client."""
    site.admin("POST", "/settings", {"sign_in": True, "sign_up": True})
    client = OAuth(site)
    with client.http:
        yield client


@pytest.fixture(scope="session")
def linked_sidecar(tmp_path_factory):
    """A second shared sidecar. Its capability folder is a link, which a test redirects."""
    link = tmp_path_factory.mktemp("linked") / "capabilities"
    link.symlink_to(tmp_path_factory.mktemp("empty"))
    with running_sidecar(tmp_path_factory.mktemp("state"), [link], "process") as api:
        yield api, link


@pytest.fixture
def reused_sidecar(linked_sidecar, site, tmp_path):
    """The linked sidecar, serving `tmp_path`, with no data or container of an earlier test."""
    api, link = linked_sidecar
    empty = link.readlink()
    link.unlink()
    link.symlink_to(tmp_path)
    site.become_a_new_site()
    yield api
    link.unlink()
    link.symlink_to(empty)
    api.catalog()
    eventually(lambda: not api.containers())
    api.forget_starts()


@pytest.fixture
def serve(site, start_sidecar, tmp_path, request):
    """Serves the capabilities in `tmp_path` to the site, releases some tools, returns the sidecar.

    It starts a sidecar only for another runtime or for environment variables. A test that changes
    a sidecar's state folder uses `start_sidecar` instead.
    """

    def serve(*released, runtime="process", **variables):
        if variables or runtime != "process":
            api = start_sidecar(runtime, tmp_path, **variables)
        else:
            api = request.getfixturevalue("reused_sidecar")
        site.reset(api)
        site.release(*released)
        return api

    return serve


@pytest.fixture(params=["adapter", "in-process", pytest.param("stdio", marks=pytest.mark.slow)])
def agent(request, site):
    """Connects an MCP client as a user. A test is repeated for each way to connect.

    "stdio" starts `selu-bridge mcp`, and "in-process" runs that command's server in this process.
    """
    if request.param == "adapter":
        request.getfixturevalue("adapter")
    route = {"adapter": over_adapter, "in-process": in_process, "stdio": over_stdio}[request.param]
    return lambda user: connected(route(site, site.users[user]))


@pytest.fixture(params=["block", "classic"])
def theme(request, site):
    """Repeats a test with the default block theme and with a bare classic one."""
    folder = site.root / "wp-content/themes/classic"
    folder.mkdir()
    (folder / "style.css").write_text("/* Theme Name: Classic */")
    (folder / "index.php").write_text(CLASSIC_INDEX)
    classic = "foreach ( [ 'template', 'stylesheet' ] as $name ) { add_filter( \"pre_option_$name\", fn () => 'classic' ); }"
    with site.plugin(classic if request.param == "classic" else ""):
        yield
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Scoped to a module, because no test can run an event loop while Playwright is open."""
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield launch(playwright, tmp_path_factory.mktemp("browser"))


@pytest.fixture
def tab(browser, site):
    """Opens a tab as a user, or anonymously. A console error or outside request fails the test."""
    faults = []
    own = (site.url, "data:", "blob:")
    with ExitStack() as stack:

        def tab(user):
            context = stack.enter_context(browser.new_context(base_url=site.url))
            for cookie in site.logged_in(user).cookies.jar if user else ():
                context.add_cookies([{"name": cookie.name, "value": cookie.value, "url": site.url}])
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.on("console", lambda line: is_fault(line) and faults.append(line.text))
            page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
            return page

        yield tab
    assert faults == []
