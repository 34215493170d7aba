"""The checks that apply to every screen of the plugin in wp-admin."""

import pytest

from support.screens import screen, send_form

TABS = ("overview", "settings", "hosts", "containers", "data")
TASKS = {
    screen(): ("sync", "address"),
    screen("tools"): ("bulk", "expose", "accept", "sync"),
    screen("tools", tool="bike-workshop/free-slots"): ("tool",),
    screen("capabilities"): ("bulk",),
    **{screen("capabilities", capability="bike-workshop", tab=tab): ("grant",) for tab in TABS},
    screen("packages"): ("inspect", "install", "remove"),
    screen("console", tool="bike-workshop/free-slots"): ("run",),
    screen("approvals"): ("approve",),
    screen("activity"): ("export",),
    screen("agents", user="customer"): ("new_user", "existing_user"),
    screen("sign-in"): ("switches", "disconnect", "page"),
    screen("assistant"): ("chat", "page"),
    **{screen("assistant", tab=tab): (tab,) for tab in ("model", "tools", "limits")},
    screen("settings"): ("pair", "connect", "site"),
    screen("configuration"): ("download", "compare", "apply"),
}
UNNAMED = """
() => [ ...document.querySelectorAll( '.selu-bridge :is(input:not([type=hidden], [hidden], [type=submit]), select, textarea)' ) ]
    .filter( ( field ) => ! field.labels.length && ! field.ariaLabel ).map( ( field ) => field.outerHTML )
"""


@pytest.fixture(autouse=True)
def in_use(site, oauth):
    """Connects an agent, makes one call, and restores the command palette that the other tests leave out."""
    site.release("bike-workshop/list-appointments")
    oauth.connect("customer")
    site.result("customer", "bike-workshop__list_appointments")
    with site.plugin("add_action( 'admin_enqueue_scripts', 'wp_enqueue_command_palette_assets' );"):
        yield


@pytest.mark.slow
def test_each_fits_a_phone_and_labels_its_fields(tab):
    page = tab("admin")
    page.set_viewport_size({"width": 375, "height": 700})
    for address in TASKS:
        page.goto(address)
        assert page.locator(".selu-bridge h1").count() == 1, address
        assert page.locator(".selu-bridge .notice-error").count() == 0, address
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, address
        assert page.evaluate(UNNAMED) == [], address


def test_each_refuses_whoever_is_no_administrator_and_any_form_without_its_nonce(site, tab):
    before = site.admin("GET", "/abilities")
    page = tab("customer")
    for address, tasks in TASKS.items():
        assert page.goto(address).status == 403, address
        for task in tasks:
            assert send_form(site, "customer", address, task).status_code == 403, task
            assert send_form(site, "admin", address, task, _wpnonce="x").status_code == 403, task
    for method, route in [
        ("POST", "/connection-test"),
        ("GET", "/package-jobs/a"),
        ("GET", "/health/sidecar"),
    ]:
        assert site.ours("customer", method, route, {}).status_code == 403

    assert site.admin("GET", "/abilities") == before


def test_none_stumbles_over_a_strange_address(site):
    keys = (
        "tool",
        "capability",
        "tab",
        "status",
        "s",
        "paged",
        "user",
        "job",
        "update",
        "remove",
        "of",
    )
    for name in ("tools", "capabilities", "packages", "console", "activity", "agents", "sign-in"):
        for query in (
            "&".join(f"{key}[]=x" for key in keys if key != "s"),
            "&".join(f"{key}=%ff<b id=x>" for key in keys),
        ):
            answer = site.logged_in("admin").get(f"{screen(name)}&{query}")
            assert (answer.status_code, "<b id=x>" in answer.text) == (200, False), name
