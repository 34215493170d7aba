"""A network of two sites, each with an administrator who is not the network's."""

import httpx
import pytest

from selu_bridge.demo.site import User
from support import at_once
from support.capabilities import SHARED, config_in, write_probe
from support.chat import Chat, texts
from support.oauth import ISSUER, OAuth, Visitor, returned
from support.screens import screen
from support.scripted_model import model, says
from support.stacks.site import StackSite
from support.wp_cli import Wp

NETWORK = """
require_once ABSPATH . 'wp-admin/includes/upgrade.php';
foreach ( $GLOBALS['wpdb']->tables( 'ms_global' ) as $name => $table ) { $GLOBALS['wpdb']->$name = $table; }
install_network();
return populate_network( 1, $values['domain'], 'admin@shop.example', 'Network' );
"""
SECOND_SITE = """
require_once ABSPATH . 'wp-admin/includes/plugin.php';
update_site_option( 'using_application_passwords', true );
activate_plugin( 'selu-bridge/selu-bridge.php', '', true );
return wpmu_create_blog( DOMAIN_CURRENT_SITE, '/second/', 'Second', username_exists( 'customer' ) );
"""
NOTE = {"path": "$SELU_BRIDGE_DATA/note"}


@pytest.fixture(scope="module")
def network(tmp_path_factory, stack_parts):
    with StackSite(tmp_path_factory.mktemp("network"), stack_parts, with_adapter=False) as site:
        domain = site.url.removeprefix("http://")
        assert site.cli(NETWORK, domain=domain) is True
        config = site.root / "wp-config.php"
        constants = f"""
            define( 'MULTISITE', true );
            define( 'SUBDOMAIN_INSTALL', false );
            define( 'DOMAIN_CURRENT_SITE', '{domain}' );
            define( 'PATH_CURRENT_SITE', '/' );
            $_SERVER['HTTP_HOST'] ??= '{domain}';
        """
        config.write_text(
            config.read_text().replace("$table_prefix =", f"{constants}$table_prefix =")
        )
        (site.root / "second").symlink_to(".")
        assert site.cli(SECOND_SITE) == 2
        site.take_debug_log()
        yield site


def notices(site):
    """Without those that PHP has about WordPress's own signatures."""
    return [line for line in site.take_debug_log().splitlines() if "ms-functions.php" not in line]


def test_each_site_has_its_own_choices_credentials_ledger_and_data(
    network, start_sidecar, tmp_path
):
    credentials = [{"name": "KEY", "scope": "system", "required": False}]
    write_probe(
        tmp_path, "notes", bridge={"storage": True}, sharing=SHARED, credentials=credentials
    )
    api = start_sidecar("process", tmp_path)
    network.reset(api)
    network.release("notes/file", "notes/about")
    network.configure("notes", "credentials", {"KEY": "the first site's"})
    network.result("admin", "notes__file", NOTE | {"text": "first"})

    login = ("customer", network.users["customer"].app_password)
    with httpx.Client(
        base_url=f"{network.url}/second/wp-json/selu-bridge/v1",
        auth=login,
        trust_env=False,
        timeout=90,
    ) as second:
        assert second.post("/sync").status_code == 502
        with network.plugin(
            f"define( 'SELU_BRIDGE_URL', '{api.url}' ); define( 'SELU_BRIDGE_TOKEN', '{api.token}' );"
        ):
            second.post("/sync").raise_for_status()
            assert second.get("/tools").json()["tools"] == []
            for tool in ("file", "about"):
                second.post(
                    f"/abilities/notes/{tool}", json={"exposure": "released", "confirm": "none"}
                ).raise_for_status()
            assert "failure" in second.post("/tools/notes__file", json=NOTE).json()["result"]
            assert config_in(second.post("/tools/notes__about").json()["result"]) == {}
            assert len(second.get("/calls").json()["calls"]) == 2

    assert len(network.calls()) == 1
    assert notices(network) == []


def test_only_a_network_administrator_connects_or_installs(network, sidecar):
    browser = network.logged_in("customer")

    def send(name, task, **fields):
        nonce = network.php(
            "return wp_create_nonce( $values['name'] );", "customer", name=f"selu-bridge-{task}"
        )
        form = {"selu_bridge_task": task, "_wpnonce": nonce, **fields}
        return browser.post(f"/second{screen(name)}", data=form).text

    assert "Only a network administrator may connect" in send(
        "settings", "connect", url=sidecar.url, token=sidecar.token
    )
    assert "Only a network administrator may install" in send("packages", "install", staged="any")
    assert "Connect the sidecar" in browser.get(f"/second{screen('tools')}").text
    assert 'name="pairing"' in network.logged_in("admin").get(f"/second{screen('settings')}").text
    assert notices(network) == []


def test_a_user_deleted_from_the_network_leaves_nothing_on_any_site(network, sidecar):
    add = """
        $user = wpmu_create_user( 'leaver', 'x', 'leaver@shop.example' );
        add_user_to_blog( 1, $user, 'customer' );
        return [ $user, WP_Application_Passwords::create_new_application_password( $user, [ 'name' => 'a' ] )[0] ];
    """
    delete = """
        require_once ABSPATH . 'wp-admin/includes/ms.php';
        switch_to_blog( 2 );
        return wpmu_delete_user( $values['id'] );
    """
    network.reset(sidecar)
    network.release("probe/echo")
    user, password = network.php(add)
    network.users["leaver"] = User("leaver", "", password)
    network.result("leaver", "probe__echo")
    file = network.ours("leaver", "POST", "/files", files={"file": ("a.txt", b"private")}).json()
    owner = {"site": network.php("return SeluBridge\\Sidecar\\SiteIdentity::id();"), "user": user}
    status = lambda: sidecar.http.get(f"/v1/files/{file['artifact_id']}", params=owner).status_code
    assert status() == 200

    assert network.php(delete, id=user) is True
    assert (status(), [call["user"] for call in network.calls()]) == (404, [0])
    assert notices(network) == []


def test_passwords_that_are_made_on_both_sites_at_once_all_work(network):
    routes = [f"{network.url}{path}/wp-json/selu-bridge/v1" for path in ("", "/second") * 4]

    def send(method, url, password):
        return httpx.request(
            method, url, json={}, auth=("customer", password), trust_env=False, timeout=90
        )

    own = network.users["customer"].app_password
    made = at_once(8, lambda n: send("POST", f"{routes[n]}/agent-passwords", own).json())

    for route, issued in zip(routes, made, strict=True):
        assert send("GET", f"{route}/tools", issued["password"]).status_code == 200
    assert notices(network) == []


def test_each_site_signs_in_by_itself_and_no_code_opens_another_sites_administrator(network):
    first, second = OAuth(network), OAuth(network, f"{network.url}/second")
    switch_on = lambda client, user: client.http.post(
        f"{client.url}/wp-json/selu-bridge/v1/settings",
        json={"sign_in": True, "sign_up": True},
        auth=(user, network.users[user].app_password),
    )
    assert "does not let you add users" in switch_on(second, "customer").text
    applied = second.http.post(
        f"{second.url}/wp-json/selu-bridge/v1/config",
        json={"format": 1, "settings": {"sign_up": True}},
        auth=("customer", network.users["customer"].app_password),
    )
    assert (applied.status_code, "does not let you add users" in applied.text) == (403, True)
    for client in (first, second):
        switch_on(client, "admin").raise_for_status()
    at_root = network.get(f"/.well-known/oauth-authorization-server/second{ISSUER}")
    assert at_root.json()["issuer"] == second.issuer

    with Visitor(network, second.url) as visitor:
        page = visitor.sign_in("other_customer@shop.example", at=second.authorize_url())
        tokens = second.exchange(returned(visitor.submit(page, decision="allow"))["code"]).json()
    assert (second.works(tokens), first.works(tokens)) == (True, False)
    joined = "return ( new WP_User( username_exists( 'subscriber' ), '', 2 ) )->roles;"
    with Visitor(network, cookies=network.logged_in("subscriber").cookies) as from_first:
        page = from_first.open(second.authorize_url())
        assert network.php(joined) == []
        assert "code" in returned(from_first.submit(page, decision="allow"))
        assert network.php(joined) == ["subscriber"]
    with Visitor(network) as visitor:
        assert visitor.ask_for_code("customer@shop.example")[1] is None
        network.php("update_site_option( 'limited_email_domains', [ 'Shop.example' ] );")
        assert visitor.ask_for_code("new@mail.example")[1] is None
        assert visitor.ask_for_code("new@shop.example")[1]
    assert notices(network) == []


@pytest.mark.slow
def test_wp_cli_works_on_the_site_that_url_names(network, sidecar, tmp_path):
    wp = Wp(network, tmp_path)
    network.reset(sidecar)
    third = f"--url={network.url}/third"
    assert network.cli("return wpmu_create_blog( DOMAIN_CURRENT_SITE, '/third/', 'Third', 1 );")

    assert f"wp selu-bridge connect {third}" in wp.error(f"sync {third}")
    wp(f"connect --address={sidecar.url} {third}", sidecar.token)
    wp(f"tool release probe/echo --yes {third}")
    assert wp(f"tool list --exposure=released --format=ids {third}") == "probe/echo\n"
    assert network.listed("admin") == []
    assert notices(network) == []


def test_only_the_network_sets_a_models_address_and_another_sites_user_is_a_visitor(network):
    if "wordpress-6.9" in network.stack:
        pytest.skip("needs the AI client of WordPress 7.0")
    network.php("remove_user_from_blog( username_exists( 'subscriber' ), 2 );")
    route = f"{network.url}/second/wp-json/selu-bridge/v1/settings"
    login = lambda user: (user, network.users[user].app_password)
    with model([says("Hello.")]) as (url, _):
        settings = {"assistant": True, "assistant_model": "mock", "assistant_base_url": url}
        refusal = httpx.post(route, json=settings, auth=login("customer"), trust_env=False)
        httpx.post(route, json=settings, auth=login("admin"), trust_env=False).raise_for_status()
        shown = {}
        for user in ("customer", "subscriber"):
            chat = Chat(network, user, "/second")
            with chat.http:
                shown[user] = chat.say()

    assert (refusal.status_code, "Only the network" in refusal.text) == (403, True)
    assert [texts(one, "model") for one in shown.values()] == [["Hello."]] * 2
    assert [bool(one["account"]) for one in shown.values()] == [True, False]
    assert notices(network) == []
