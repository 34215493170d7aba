"""A call that has not started is cancelled when its tool, user or credential goes."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from selu_bridge.core.ports import free_port
from selu_bridge.demo.site import User
from support import eventually
from support.capabilities import SHARED, write_probe

TOOL = {"description": "Does it.", "input_schema": {}, "bridge": {"background": True}}
TOOLS = [
    TOOL | {"name": "count"},
    TOOL | {"name": "about", "bridge": {"read_only": True}},
    TOOL | {"name": "file"},
]
KEYS = [{"name": "SITE_KEY", "scope": "system"}, {"name": "OWN_KEY", "scope": "user"}]
USER = "$user = username_exists( 'leaver' ); require_once ABSPATH . 'wp-admin/includes/user.php';"
DELETE = f"{USER} $user && wp_delete_user( $user ); return $user;"


@pytest.fixture
def leaver(site):
    """A customer who can be deleted."""
    code = """
        $user = wp_insert_user( [ 'user_login' => 'leaver', 'user_pass' => 'x', 'role' => 'customer' ] );
        return WP_Application_Passwords::create_new_application_password( $user, [ 'name' => 'a' ] )[0];
    """
    site.users["leaver"] = User("leaver", "", site.php(code))
    yield "leaver"
    site.php(DELETE)


@pytest.fixture
def api(site, serve, tmp_path, leaver):
    credentials = [key | {"required": False} for key in KEYS]
    sharing = SHARED | {"max_concurrent": 1}
    write_probe(tmp_path, "line", tools=TOOLS, sharing=sharing, credentials=credentials)
    api = serve(*(f"line/{tool['name']}" for tool in TOOLS))
    site.configure("line", "credentials", {"SITE_KEY": "the-sites-key"})
    assert site.ours(leaver, "POST", "/credentials/line", {"OWN_KEY": "their-key"}).is_success
    return api


@contextmanager
def container_is_busy(site, tmp_path):
    """Another user's call reads from a pipe, which gets its end when the block does."""
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    site.call("other_customer", "line__file", {"path": str(pipe), "background": True})
    with pipe.open("w"):
        yield


def start(site, user):
    return site.call(user, "line__count", {"background": True}).json()


def runs(site):
    """How often `count` has run. It waits behind all that is still queued."""
    site.release("line/count")
    return site.wait_for_outcome("admin", start(site, "admin"))["result"]["count"] - 1


def waiting(site, api):
    site_id = site.php("return SeluBridge\\Sidecar\\SiteIdentity::id();")
    return api.http.get("/v1/queue", params={"site": site_id}).json()["calls"]


CHANGES = {
    "switched off": lambda site: site.admin("POST", "/abilities/line/count", {"exposure": "off"}),
    "for other roles": lambda site: site.release("line/count", roles=["administrator"]),
    "user demoted": lambda site: site.php(
        f"{USER} get_userdata( $user )->set_role( 'subscriber' );"
    ),
    "user deleted": lambda site: site.php(DELETE),
    "password revoked": lambda site: site.php(
        f"{USER} WP_Application_Passwords::delete_all_application_passwords( $user );"
    ),
    "site's key removed": lambda site: site.configure("line", "credentials", {"SITE_KEY": None}),
    "own key removed": lambda site: site.ours(
        "leaver", "POST", "/credentials/line", {"OWN_KEY": None}
    ),
}


@pytest.mark.usefixtures("api")
@pytest.mark.parametrize("change", CHANGES)
def test_no_waiting_write_starts_afterwards(site, tmp_path, change):
    with container_is_busy(site, tmp_path):
        ids = {start(site, "leaver")["pending"]["id"] for _ in range(3)}
        CHANGES[change](site)

    assert runs(site) == 0
    assert [(call["code"], call["ran"]) for call in site.calls() if call["id"] in ids] == [
        ("cancelled", "no")
    ] * 3


@contextmanager
def call_held_in_php(site, tmp_path, tool, hook, words, **arguments):
    """Holds a call in a filter, until the block ends or a change asks the sidecar about it."""
    held, free = tmp_path / "held", tmp_path / "free"
    code = f"""
        add_filter( 'http_response', fn ( $r, $_, $url ) => str_contains( $url, '/v1/calls/' ) && ! touch( '{free}' ) ?: $r, 10, 3 );
        add_filter( '{hook}', function ( ...$values ) {{
            while ( str_contains( end( $values ), '{words}' ) && touch( '{held}' ) && ! file_exists( '{free}' ) ) usleep( 10000 );
            return $values[0];
        }}, 10, 3 );
    """
    with site.plugin(code), ThreadPoolExecutor() as threads:
        call = threads.submit(site.call, "leaver", tool, arguments)
        try:
            eventually(held.exists)
            yield call
        finally:
            free.touch()


@pytest.mark.usefixtures("leaver")
@pytest.mark.parametrize("change", ["user demoted", "password revoked", "switched off"])
def test_a_write_that_has_passed_the_gate_is_not_sent_afterwards(site, tmp_path, change):
    site.release("probe/count")
    switch_off = lambda site: site.admin("POST", "/abilities/probe/count", {"exposure": "off"})
    with call_held_in_php(
        site, tmp_path, "probe__count", "query", "INTO wp_selu_bridge_calls"
    ) as call:
        (CHANGES | {"switched off": switch_off})[change](site)

    error = call.result().json()
    assert (error["code"], error["data"]["ran"]) == ("selu_bridge_cancelled", "no")


@pytest.mark.usefixtures("api")
def test_a_change_waits_for_a_write_on_its_way_to_the_sidecar_and_cancels_it(site, tmp_path):
    where = ("line__count", "pre_http_request", "/v1/invoke/")
    with (
        container_is_busy(site, tmp_path),
        call_held_in_php(site, tmp_path, *where, background=True),
    ):
        CHANGES["password revoked"](site)

    assert runs(site) == 0


@pytest.mark.parametrize("background", [True, False])
def test_a_change_outlasts_a_short_silence_while_a_write_waits(site, api, tmp_path, background):
    """Another worker has the turn to ask a silent sidecar, until the change has tried for it."""
    tried = tmp_path / "tried"
    silence = f"""
        define( 'SELU_BRIDGE_WAIT_SECONDS', 60 );
        add_filter( 'query', fn ( $sql ) => did_action( 'shutdown' ) && str_contains( $sql, 'WHEN GET_LOCK' )
            && ! file_exists( '{tried}' ) && touch( '{tried}' ) ? 'SELECT NULL' : $sql );
        add_action( 'wp_delete_application_password', fn () => SeluBridge\\Sidecar\\Silence::note( SeluBridge\\Sidecar\\Connection::current() ) );
    """
    with ThreadPoolExecutor() as threads, site.plugin(silence), container_is_busy(site, tmp_path):
        call = threads.submit(site.call, "leaver", "line__count", {"background": background})
        eventually(lambda: waiting(site, api) and (call.done() or not background))
        CHANGES["password revoked"](site)

    assert tried.exists()
    assert runs(site) == 0


@pytest.mark.usefixtures("api")
def test_other_calls_go_on_and_the_caller_hears_why(site, tmp_path):
    with container_is_busy(site, tmp_path):
        cancelled, kept = start(site, "customer"), start(site, "admin")
        CHANGES["for other roles"](site)

    assert site.wait_for_outcome("admin", kept)["result"]["count"] == 1
    assert "Your role is not allowed" in site.wait_for_outcome("customer", cancelled)["message"]


def test_a_read_that_has_no_row_yet_is_cancelled_too(site, api, tmp_path):
    patient = "define( 'SELU_BRIDGE_WAIT_SECONDS', 60 );"
    with ThreadPoolExecutor() as threads, site.plugin(patient), container_is_busy(site, tmp_path):
        call = threads.submit(site.error, "customer", "line__about")
        eventually(lambda: waiting(site, api))
        site.admin("POST", "/abilities/line/about", {"exposure": "off"})

    assert (call.result()["code"], call.result()["data"]["ran"]) == ("selu_bridge_cancelled", "no")


def test_it_is_tried_again_if_the_sidecar_could_not_be_told(site, api, tmp_path):
    with container_is_busy(site, tmp_path):
        start(site, "leaver")
        site.point_at(f"http://127.0.0.1:{free_port()}")
        CHANGES["switched off"](site)
        site.point_at(api.url, api.token)
        assert len(waiting(site, api)) == 1
        assert site.php("return wp_next_scheduled( 'selu_bridge_revocations' );")
        site.php("do_action( 'selu_bridge_revocations' );")

    assert runs(site) == 0


@pytest.mark.usefixtures("api")
def test_deactivating_the_plugin_cancels_what_waits(site, tmp_path):
    plugin = "require_once ABSPATH . 'wp-admin/includes/plugin.php'; %s( 'selu-bridge/selu-bridge.php' );"
    with container_is_busy(site, tmp_path):
        start(site, "leaver")
        site.php(plugin % "deactivate_plugins")
    site.php(plugin % "activate_plugin")

    assert runs(site) == 0


def test_a_call_that_waits_for_approval_stays_cancelled_when_its_tool_comes_back(site):
    site.release("probe/count", confirm="caller")
    pending = site.call("customer", "probe__count").json()
    site.admin("POST", "/abilities/probe/count", {"exposure": "off"})
    site.release("probe/count", confirm="caller")

    assert "switched off" in site.wait_for_outcome("customer", pending)["message"]


def test_another_plugins_filter_sees_the_caller_when_the_gate_is_asked_again(site):
    site.release("probe/count", confirm="caller")
    members_only = (
        "add_filter( 'selu_bridge_refusal', fn () => current_user_can( 'read' ) ? null : 'No.' );"
    )
    with site.plugin(members_only):
        site.call("customer", "probe__count")
        site.php("do_action( 'selu_bridge_upkeep' );")

    assert site.calls()[0]["state"] == "waiting"


def test_deleting_many_users_leaves_most_of_the_work_to_cron(site):
    left = (
        "return count( SeluBridge\\Support\\Options::get( 'selu_bridge_site' )['deleted_users'] );"
    )
    site.php("foreach ( range( 9001, 9025 ) as $user ) { do_action( 'deleted_user', $user ); }")
    assert site.php(left) == 5
    site.php("do_action( 'selu_bridge_revocations' );")

    assert site.php(left) == 0


@pytest.mark.parametrize("sidecar_is", ["up", "down"])
def test_a_new_user_with_a_deleted_users_id_gets_nothing_of_theirs(
    site, sidecar, leaver, sidecar_is
):
    site.release("probe/count", deduplicate_seconds=600)
    site.admin("POST", "/settings", {"keep_payloads": True})
    first = site.result(leaver, "probe__count")
    file = site.ours(leaver, "POST", "/files", files={"file": ("a.txt", b"private")}).json()
    if sidecar_is == "down":
        site.point_at(f"http://127.0.0.1:{free_port()}")
    user = site.php(DELETE)
    site.point_at(sidecar.url, sidecar.token)
    [row] = site.calls()
    reuse = """
        $GLOBALS['wpdb']->insert( 'wp_users', [ 'ID' => $values['id'], 'user_login' => 'heir', 'user_nicename' => 'heir' ] );
        clean_user_cache( $values['id'] );
        get_userdata( $values['id'] )->set_role( 'customer' );
        return WP_Application_Passwords::create_new_application_password( $values['id'], [ 'name' => 'a' ] )[0];
    """
    site.users["heir"] = User("heir", "", site.php(reuse, id=user))

    try:
        assert site.ours("heir", "GET", f"/files/{file['artifact_id']}").status_code == 404
        assert site.result("heir", "probe__count")["instance"] != first["instance"]
        asked = site.error("heir", "selu-bridge__get_call", {"id": row["id"]})
    finally:
        site.php(DELETE.replace("'leaver'", "'heir'"))
    assert asked["code"] == "selu_bridge_unknown_call"
    assert (row["state"], row["user"], row["arguments"], row["answer"]) == ("done", 0, None, None)
