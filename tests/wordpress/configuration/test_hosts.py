"""The hosts that an administrator allows or denies. Every name resolves to a local mock."""

import pytest
from playwright.sync_api import expect

from support.capabilities import config_in, write_probe
from support.network.resolver import StubResolver
from support.network.servers import http_server
from support.screens import expect_notice, press, screen

NAMES = ("shop.test", "api.shop.test", "ads.shop.test", "inner.test")


@pytest.fixture
def visits():
    return []


@pytest.fixture
def get(site, serve, visits, tmp_path, tmp_path_factory):
    write_probe(
        tmp_path, "web", network={"mode": "allowlist", "hosts": ["*.shop.test", "inner.test"]}
    )
    resolver = StubResolver(tmp_path_factory.mktemp("resolver"), dict.fromkeys(NAMES, "127.0.0.1"))
    serve("web/fetch", SELU_BRIDGE_PRIVATE_HOST="shop.test *.shop.test", **resolver.variables)
    with http_server(lambda r: visits.append(r.headers["Host"]) or (200, {}, b"hello")) as url:

        def get(name):
            return site.call(
                "customer", "web__fetch", {"url": url.replace("127.0.0.1", name)}
            ).json()

        get.port = url.rpartition(":")[2]
        yield get


def test_a_call_reports_the_hosts_contacted_and_refused(get, visits):
    assert get("api.shop.test") == {
        "result": "hello",
        "hosts": {"contacted": [f"api.shop.test:{get.port}"], "refused": []},
    }
    bare_domain, private = get("shop.test"), get("inner.test")

    assert bare_domain["data"]["hosts"] == {"contacted": [], "refused": [f"shop.test:{get.port}"]}
    assert (
        f"not allowed to reach shop.test:{get.port}. An administrator can add"
        in bare_domain["message"]
    )
    assert "--private-host" in private["message"]
    assert visits == [f"api.shop.test:{get.port}"]


def test_the_ledger_has_the_hosts(site, get):
    get("api.shop.test")
    get("shop.test")

    assert [call["hosts"]["refused"] for call in site.calls()] == [[], [f"shop.test:{get.port}"]]
    assert site.calls()[0]["hosts"]["contacted"] == [f"api.shop.test:{get.port}"]


@pytest.mark.slow
def test_an_administrator_adds_and_denies_hosts_on_the_screen(get, tab):
    assert "result" in get("ads.shop.test")
    page = tab("admin")
    assert "result" not in get("shop.test")
    assert "result" not in get("inner.test")
    page.goto(screen("capabilities", capability="web", tab="hosts"))
    expect(page.get_by_text("It asks to reach *.shop.test, inner.test.")).to_be_visible()
    expect(page.get_by_role("row", name="inner.test")).to_contain_text("private address")
    page.get_by_label("Also allowed").fill("https://shop.test/")
    page.get_by_label("Denied").fill(" Ads.Shop.Test \n")
    press(page, "Save hosts")
    expect_notice(page, '"https://shop.test/" is not a host')
    page.get_by_label("Also allowed").fill("")
    press(page, "Save hosts")
    press(page, f"Allow shop.test:{get.port}")
    expect(page.get_by_role("row", name="shop.test")).to_contain_text("Allowed now")

    assert ["result" in get(name) for name in NAMES[:3]] == [True, True, False]


def test_a_host_that_an_update_adds_needs_a_new_grant(site, get, tmp_path):
    write_probe(
        tmp_path, "web", network={"mode": "allowlist", "hosts": ["*.shop.test", "shop.test"]}
    )
    site.admin("POST", "/sync")
    assert "is held" in get("shop.test")["message"]
    assert not site.admin("GET", "/capabilities")["capabilities"][0]["granted"]

    assert site.configure("web", "accept")["granted"]
    assert "result" in get("shop.test")


@pytest.mark.slow
def test_site_access_needs_the_operators_permission_as_well(site, serve, best_runtime, tmp_path):
    write_probe(tmp_path, "reader", bridge={"site_access": True})
    write_probe(tmp_path, "other")
    serve("reader/about", SELU_BRIDGE_SITE_URL="https://another.test")
    assert f'--site-url "{site.url}"' in site.error("customer", "reader__about")["message"]

    serve(
        "reader/about",
        "reader/fetch",
        "other/fetch",
        runtime=best_runtime,
        SELU_BRIDGE_SITE_URL=f"{site.url}/",
    )
    assert config_in(site.result("customer", "reader__about")) == {"WP_SITE_URL": site.url}
    assert site.result("customer", "reader__fetch", {"url": f"{site.url}/wp-json/"}).startswith("{")
    assert (
        "not allowed to reach"
        in site.error("customer", "other__fetch", {"url": site.url})["message"]
    )
