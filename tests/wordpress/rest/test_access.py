"""Tries every route of the plugin and the sidecar as each kind of unauthorized caller."""

import json
import re
import secrets
from urllib.parse import urlsplit

import httpx
import pytest

from selu_bridge.state.tenants import Tenants
from support import eventually
from support.api import running_sidecar
from support.capabilities import SHARED, write_probe
from support.inputs.packages import registry_routes, serving, tar_gz
from support.oauth import HELLO, bearer, later

SECRET = "the first customer's secret"
NONCE = r'name="_wpnonce" value="(\w+)"'
NOTE = {"path": "$SELU_BRIDGE_DATA/note"}
ATTACHED = {"attachments": [{"artifact_id": "<file>"}]}
OURS, CORE = "/selu-bridge/v1", "/wp-abilities/v1/abilities"
# The statuses for: the owner; anonymous, a subscriber, another customer; and the owner's namesake
# on another site, who has the same user id, role and sidecar. It may manage that site.
MANAGING = ("admin", 200, 401, 403, 403, 200)
ANY_USER = ("customer", 200, 401, 200, 200, 200)
PLUGIN = [
    ("GET", OURS, None, "customer", 200, 200, 200, 200, 200),
    ("POST", f"{OURS}/sync", {}, *MANAGING),
    ("GET", f"{OURS}/abilities", None, *MANAGING),
    ("POST", f"{OURS}/abilities/notes/about", {"exposure": "released"}, *MANAGING),
    ("POST", f"{OURS}/advice/notes/echo", {"description": "Echoes."}, *MANAGING),
    ("GET", f"{OURS}/capabilities", None, *MANAGING),
    ("POST", f"{OURS}/capabilities/notes/grant", {}, *MANAGING),
    ("POST", f"{OURS}/capabilities/notes/accept", {}, *MANAGING),
    # A folder has no versions, so whoever is let in is told that.
    ("POST", f"{OURS}/capabilities/notes/go-back", {}, "admin", 400, 401, 403, 403, 400),
    ("POST", f"{OURS}/capabilities/notes/follow", {"follow": True}, *MANAGING),
    ("POST", f"{OURS}/capabilities/notes/settings", {"colour": "red"}, *MANAGING),
    ("POST", f"{OURS}/capabilities/notes/hosts", {"denied": ["a.test"]}, *MANAGING),
    ("POST", f"{OURS}/capabilities/notes/credentials", {"SITE_KEY": "another key"}, *MANAGING),
    ("GET", f"{OURS}/calls", None, *MANAGING),
    ("GET", f"{OURS}/settings", None, *MANAGING),
    ("POST", f"{OURS}/settings", {}, *MANAGING),
    ("GET", f"{OURS}/config", None, *MANAGING),
    ("POST", f"{OURS}/config/diff", {"format": 1}, *MANAGING),
    # A valid document would switch off the tools that later rows use.
    ("POST", f"{OURS}/config", {"format": 99}, "admin", 400, 401, 403, 403, 400),
    ("GET", f"{OURS}/surface", None, *MANAGING),
    ("GET", f"{OURS}/health", None, *MANAGING),
    ("GET", f"{OURS}/health/sidecar", None, *MANAGING),
    ("POST", f"{OURS}/connection-test", {}, *MANAGING),
    # Packages belong to the tenant, which both sites share.
    ("GET", f"{OURS}/package-jobs/<package_job>", None, *MANAGING),
    ("GET", f"{OURS}/tools", None, *ANY_USER),
    ("GET", f"{OURS}/prompts", None, *ANY_USER),
    ("GET", f"{OURS}/credentials", None, *ANY_USER),
    ("POST", f"{OURS}/prompts/notes", {}, "customer", 200, 401, 404, 200, 200),
    ("POST", f"{OURS}/credentials/notes", {"OWN_KEY": None}, "customer", 200, 401, 404, 200, 200),
    ("POST", f"{OURS}/files", b"a file", "customer", 200, 401, 403, 200, 200),
    ("GET", f"{OURS}/files/<file>", None, "customer", 200, 401, 404, 404, 404),
    ("POST", f"{OURS}/files/<file>/media", {}, "customer", 200, 401, 403, 404, 404),
    ("POST", f"{OURS}/tools/notes__shout", ATTACHED, "customer", 200, 401, 403, 404, 404),
    ("POST", f"{CORE}/notes/shout/run", {"input": ATTACHED}, "customer", 200, 401, 403, 404, 404),
    # The ledger keeps no answer that was delivered at once.
    ("POST", f"{OURS}/tools/selu-bridge__get_call", {"id": "<call>"}, "customer", 410, 401, 403, 404, 404),
    ("POST", f"{OURS}/tools/selu-bridge__get_call", {"id": "<job>"}, "customer", 200, 401, 403, 404, 404),
    ("POST", f"{OURS}/tools/selu-bridge__get_call", {"id": "<approval>"}, "customer", 200, 401, 403, 404, 404),
    ("GET", f"{CORE}/selu-bridge/get-call/run?input[id]=<call>", None, "customer", 410, 401, 403, 404, 404),
    ("POST", f"{OURS}/agent-passwords", {"login": "customer"}, "customer", 200, 401, 403, 403, 200),
    ("POST", "/mcp/selu-bridge", HELLO, *ANY_USER),
    ("GET", "/mcp/selu-bridge", None, "customer", 405, 401, 405, 405, 405),
    ("DELETE", "/mcp/selu-bridge", None, "customer", 400, 401, 400, 400, 400),
    ("GET", "/wp-login.php?action=selu_bridge_approve&call=<approval>", None, "customer", 200, 302, 404, 404, 404),
    ("POST", "/wp-login.php?action=selu_bridge_approve&call=<approval>", None, "customer", 303, 303, 404, 404, 404),
    ("GET", "/wp-login.php?action=selu_bridge_agents", None, "customer", 200, 302, 200, 200, 200),
    ("POST", "/wp-login.php?action=selu_bridge_agents", None, "customer", 303, 303, 403, 403, 404),
]  # fmt: skip
# A valid token opens these as its user. Elsewhere it counts as no login, like any other token.
OPEN_TO_TOKENS = rf"/mcp/selu-bridge|{OURS}/(tools|prompts|files)(/[^/]+)?"

WHO = {"site": "<site>", "user": "<user>"}
# The statuses for: the owner; no token, another user, another site and another tenant. A token
# speaks for all of its tenant's sites and users, so a route that names neither is open to them.
OPEN = (200, 401, 200, 200, 200)
TENANTS = (200, 401, 200, 200, 404)
USERS = (200, 401, 404, 404, 404)
# None skips a caller who owns the object too.
SITES = (200, 401, None, 200, 200)
SIDECAR = [
    ("GET", "/healthz", None, 200, 200, 200, 200, 200),
    ("GET", "/metrics", None, 401, 401, 401, 401, 401),
    ("GET", "/openapi.json", None, *OPEN),
    ("GET", "/v1/catalog", None, *OPEN),
    ("POST", "/v1/catalog", WHO, *OPEN),
    ("POST", "/v1/lint", {"name": "a", "description": "b"}, *OPEN),
    ("GET", "/v1/status?site=<site>", None, *OPEN),
    ("GET", "/v1/data", None, *OPEN),
    ("GET", "/v1/versions?site=<site>", None, *OPEN),
    ("GET", "/v1/capabilities/notes/versions/1?site=<site>", None, 404, 401, 404, 404, 404),
    ("POST", "/v1/capabilities/notes/versions/1?site=<site>", {}, 404, 401, 404, 404, 404),
    ("GET", "/v1/capabilities/notes/logs/<call>?site=<site>", None, 404, 401, 404, 404, 404),
    ("GET", "/v1/queue?site=<site>", None, *OPEN),
    ("POST", "/v1/queue/cancel?site=<site>", {"call_ids": ["<job>"]}, *OPEN),
    ("GET", "/v1/calls/<job>", None, 200, 401, None, None, 404),
    ("POST", "/v1/files?site=<site>&user=<user>", b"a file", *OPEN),
    ("GET", "/v1/files/<file>?site=<site>&user=<user>", None, *USERS),
    ("POST", "/v1/invoke/notes/shout", WHO | {"arguments": ATTACHED}, *USERS),
    ("POST", "/v1/invoke/notes/echo", WHO | {"call_id": "<call>"}, 409, 401, 409, 409, 200),
    ("POST", "/v1/prepare/notes/echo", WHO, 404, 401, 404, 404, 404),
    ("POST", "/v1/hooks/notes/erase_user", WHO, 404, 401, 404, 404, 404),
    ("GET", "/v1/packages", None, *OPEN),
    ("GET", "/v1/packages/jobs/<package_job>", None, *TENANTS),
    ("POST", "/v1/packages/install", {"staged": "<package_job>"}, *TENANTS),
    ("POST", "/v1/packages/inspect", b"no archive", 400, 401, 400, 400, 400),
    ("POST", "/v1/packages/inspect-server", {"source": "https://mcp.test"}, 400, 401, 400, 400, 400),
    ("POST", "/v1/packages/remove", {"handle": "default/extra"}, 200, 401, None, None, 400),
    ("POST", "/v1/invoke/notes/file", WHO | {"arguments": NOTE}, *SITES),
    ("GET", "/v1/capabilities/notes?site=<site>", None, *SITES),
    ("GET", "/v1/capabilities/notes/data?site=<site>", None, *SITES),
    # Without grants it only stops, which saves the test three starts.
    ("POST", "/v1/capabilities/notes/restart?site=<site>", {"grants": {}}, 403, 401, None, 403, 403),
    ("POST", "/v1/capabilities/notes/stop?site=<site>", None, *SITES),
    ("POST", "/v1/capabilities/notes/data?site=<site>", b"no backup", 400, 401, None, 400, 400),
    ("DELETE", "/v1/capabilities/notes/data?site=<site>", None, *SITES),
    ("DELETE", "/v1/users?site=<site>&user=<user>", None, *OPEN),
]  # fmt: skip

# Two sites in one WordPress folder, each with tables of its own.
DROP_IN = "<?php $GLOBALS['table_prefix'] = file_get_contents( __DIR__ . '/prefix' );"
COPY = """global $wpdb; $to = $values['prefix'];
foreach ( $wpdb->get_col( "SHOW TABLES LIKE 'wp\\_%'" ) as $table ) {
    $copy = $to . substr( $table, 3 );
    $wpdb->query( "DROP TABLE IF EXISTS $copy" );
    $wpdb->query( "CREATE TABLE $copy LIKE $table" );
    $wpdb->query( "INSERT $copy SELECT * FROM $table" );
}
$wpdb->query( "UPDATE {$to}options SET option_name = '{$to}user_roles' WHERE option_name = 'wp_user_roles'" );
$wpdb->query( "UPDATE {$to}usermeta SET meta_key = '{$to}capabilities' WHERE meta_key = 'wp_capabilities'" );
$wpdb->query( "DELETE FROM {$to}options WHERE option_name = 'selu_bridge_site'" );
"""
DROP_COPIES = """global $wpdb;
foreach ( preg_grep( '/^(first|second)_/', $wpdb->get_col( 'SHOW TABLES' ) ) as $table ) {
    $wpdb->query( "DROP TABLE $table" );
}
"""
DISCOVER = """$found = [];
foreach ( rest_get_server()->get_routes() as $route => $handlers ) {
    foreach ( str_contains( $route, 'selu' ) ? $handlers : [] as $handler ) {
        foreach ( array_keys( $handler['methods'] ) as $method ) { $found[] = [ $method, $route ]; }
    }
}
return $found;"""


@pytest.fixture(scope="module")
def sidecar(best_runtime, tmp_path_factory):
    folder = tmp_path_factory.mktemp("capabilities")
    tool = lambda name, **marks: {
        **{"name": name, "description": "A tool.", "input_schema": {}, "bridge": marks},
        "recommended_policy": "allow",
    }
    notes = write_probe(
        folder,
        "notes",
        tools=[*map(tool, ["about", "count", "file", "shout"]), tool("echo", background=True)],
        sharing=SHARED,
        credentials=[
            {"name": name, "scope": scope, "required": False}
            for name, scope in [("SITE_KEY", "system"), ("OWN_KEY", "user")]
        ],
        bridge={"storage": True, "settings": {"properties": {"colour": {"type": "string"}}}},
    )
    (notes / "prompt.md").write_text("Take notes.")
    with serving(registry_routes("extra", "1", secrets.token_bytes(8))) as (registry, _):
        variables = {"SELU_BRIDGE_ALLOW_INSTALL": 1, "SELU_BRIDGE_PRIVATE_HOST": registry}
        state = tmp_path_factory.mktemp("state")
        with running_sidecar(state, [folder], best_runtime, **variables) as api:
            api.registry = registry
            yield api


@pytest.fixture
def enter(site, oauth):
    """Switches between two copies of the site."""
    for user in ("customer", "other_customer", "subscriber"):
        site.logged_in(user)
    site.release("notes/about", "notes/echo", "notes/file", "notes/shout")
    site.release("notes/count", confirm="caller")
    oauth.register()
    for name in ("first", "second"):
        site.php(COPY, prefix=f"{name}_")
    drop_in, prefix = site.root / "wp-content/db.php", site.root / "wp-content/prefix"
    drop_in.write_text(DROP_IN)
    prefix.write_text("first_")
    try:
        yield lambda name: prefix.write_text(f"{name}_")
    finally:
        drop_in.unlink()
        site.php(DROP_COPIES)


@pytest.fixture
def package_job(sidecar, request):
    if sidecar.runtime != "docker":
        yield None
        return
    archive = tar_gz(("manifest.yaml", f"id: extra\nimage: {sidecar.registry}/extra:1".encode()))
    staged = sidecar.http.post("/v1/packages/inspect", content=archive).json()["staged"]
    sidecar.http.post("/v1/packages/install", json={"staged": staged}).raise_for_status()
    state = lambda: sidecar.http.get(f"/v1/packages/jobs/{staged}").json()["state"]
    assert eventually(lambda: state() != "running") and state() == "done"  # noqa: PT018
    docker = request.getfixturevalue("docker")
    yield staged
    for image in docker.images(f"{sidecar.registry}/extra", quiet=True):
        docker.remove_image(image, force=True)


@pytest.fixture
def owned(site, oauth, enter, package_job):
    """What the first site's customer has."""
    site.php("get_role( 'customer' )->add_cap( 'upload_files' );")
    enter("second")
    site.php("get_role( 'customer' )->add_cap( 'upload_files' );")
    enter("first")
    site.configure("notes", "credentials", {"SITE_KEY": SECRET[::-1]})
    site.ours("customer", "POST", "/credentials/notes", {"OWN_KEY": SECRET[1:][::-1]})
    site.result("customer", "notes__file", NOTE | {"text": SECRET})
    ask = lambda tool, **more: site.call("customer", tool, {"said": SECRET, **more}).json()
    job = ask("notes__echo", background=True)
    assert site.wait_for_outcome("customer", job)["result"] == {"said": SECRET}
    upload = site.ours("customer", "POST", "/files", files={"file": ("a.txt", SECRET.encode())})
    approval = ask("notes__count")["pending"]
    form = site.logged_in("customer").get(approval["url"]).text
    first = site.calls()[0]
    oauth.connect("customer")
    agents = site.logged_in("customer").get("/wp-login.php?action=selu_bridge_agents").text
    return {
        "site": site.php("return SeluBridge\\Sidecar\\SiteIdentity::id();"),
        "user": str(first["user"]),
        "call": first["id"],
        "job": job["pending"]["id"],
        "approval": approval["id"],
        "nonce": re.search(NONCE, form)[1],
        "agents_nonce": re.search(NONCE, agents)[1],
        "connection": re.search('name="connection" value="(.+?)"', agents)[1],
        "file": upload.json()["artifact_id"],
        "package_job": package_job,
    }


def filled(value, objects):
    if isinstance(value, bytes):
        return value
    return json.loads(re.sub(r"<(\w+)>", lambda name: objects[name[1]], json.dumps(value)))


def ask_plugin(site, user, method, route, body, objects, **options):
    route, body = filled(route, objects), filled(body, objects)
    if route.startswith("/wp-login.php"):
        decline = {"_wpnonce": objects["nonce"], "decision": "decline"}
        disconnect = {"_wpnonce": objects["agents_nonce"], "connection": objects["connection"]}
        form = None if method == "GET" else decline if "approve" in route else disconnect
        if user:
            return site.logged_in(user).request(method, route, data=form)
        return httpx.request(method, site.url + route, data=form, trust_env=False, **options)
    if isinstance(body, bytes):
        return site.rest(user, method, route, files={"file": ("b.txt", body)}, **options)
    return site.rest(user, method, route, body, **options)


def ask_sidecar(sidecar, token, method, route, body, objects):
    content = {"content" if isinstance(body, bytes) else "json": filled(body, objects)}
    request = sidecar.http.build_request(method, filled(route, objects), **content)
    del request.headers["Authorization"]
    request.headers.update({"Authorization": f"Bearer {token}"} if token else {})
    return sidecar.http.send(request)


def belongings(site, owned):
    return [
        *(site.admin("GET", route) for route in ("/abilities", "/capabilities", "/settings")),
        site.ours("customer", "GET", "/credentials").json(),
        site.ours("customer", "GET", f"/files/{owned['file']}").text,
        site.call("customer", "selu-bridge__get_call", {"id": owned["approval"]}).json()["state"],
        site.result("customer", "notes__file", NOTE),
        owned["connection"]
        in site.logged_in("customer").get("/wp-login.php?action=selu_bridge_agents").text,
        site.result("customer", "notes__about")["instance"],
    ]


def test_the_tables_have_every_route(site, sidecar):
    paths = sidecar.http.get("/openapi.json").json()["paths"]
    of_sidecar = [
        (method.upper(), re.sub(r"{\w+}", "[^/]+", path))
        for path in paths
        for method in paths[path]
    ]
    for routes, table in ((site.php(DISCOVER), PLUGIN), (of_sidecar, SIDECAR)):
        tried = [
            f"{method} {re.sub('[<>]', '', urlsplit(route).path)}" for method, route, *_ in table
        ]
        missing = [r for r in routes if not any(re.fullmatch(" ".join(r), row) for row in tried)]

        assert len(routes) > 20
        assert missing == []


def test_nobody_gets_or_changes_what_is_anothers(site, sidecar, enter, owned):
    tenants = Tenants(sidecar.state)
    tenants.add("bakery", may_install=True, site_urls=[], restore=False)
    absent = [] if site.has_adapter else ["/mcp/"]
    absent += [] if owned["package_job"] else ["package"]
    usable = lambda table: [row for row in table if not any(part in row[1] for part in absent)]
    faults = []

    def check(who, status, response):
        is_leaked = who != "owner" and SECRET in response.text.lower()
        if response.status_code != status or is_leaked:
            faults.append(f"{who}: {response.request} gave {response}: {response.text[:200]}")

    before = belongings(site, owned)
    for method, route, body, owner, _, *statuses in usable(PLUGIN):
        strangers = (None, "subscriber", "other_customer", owner)
        for user, status in zip(strangers, statuses, strict=True):
            enter("second" if user == owner else "first")
            check(user, status, ask_plugin(site, user, method, route, body, owned))
    enter("first")
    strangers = {
        "no token": (None, owned),
        "another user": (sidecar.token, owned | {"user": "999"}),
        "another site": (sidecar.token, owned | {"site": "another"}),
        "another tenant": (tenants.token("bakery"), owned),
    }
    for method, route, body, _, *statuses in usable(SIDECAR):
        for (who, (token, objects)), status in zip(strangers.items(), statuses, strict=True):
            if status:
                check(who, status, ask_sidecar(sidecar, token, method, route, body, objects))
    assert belongings(site, owned) == before

    # The owner must succeed, or a refusal above might only mean that the request was wrong.
    for method, route, body, owner, status, *_ in usable(PLUGIN):
        check("owner", status, ask_plugin(site, owner, method, route, body, owned))
    for method, route, body, status, *_ in usable(SIDECAR):
        check("owner", status, ask_sidecar(sidecar, sidecar.token, method, route, body, owned))
    assert not faults, "\n".join(faults)


@pytest.mark.slow
def test_a_token_opens_only_the_tools_and_a_wrong_one_nothing(site, oauth, enter, owned):
    with later(site, -3601):
        expired = oauth.connect("admin")
    revoked, valid = oauth.connect("admin"), oauth.connect("customer")
    oauth.post("revoke", token=revoked["access_token"])
    administrators = oauth.connect("admin")
    enter("second")
    of_another_site = oauth.connect("admin")
    assert oauth.works(of_another_site)
    enter("first")
    wrong = {"expired": expired, "revoked": revoked, "another site's": of_another_site}
    absent = ([] if site.has_adapter else ["/mcp/"]) + ([] if owned["package_job"] else ["package"])
    faults = []

    before = belongings(site, owned)
    for method, route, body, _, owners, anonymous, *_ in PLUGIN:
        callers = {who: (tokens, anonymous) for who, tokens in wrong.items()}
        if re.fullmatch(OPEN_TO_TOKENS, route):
            callers["valid"] = (valid, owners)
        else:
            callers["an administrator's"] = (administrators, anonymous)
        for who, (tokens, status) in () if any(p in route for p in absent) else callers.items():
            response = ask_plugin(site, None, method, route, body, owned, headers=bearer(tokens))
            if response.status_code != status:
                faults.append(f"{who}: {response.request} gave {response}: {response.text[:200]}")

    assert not faults, "\n".join(faults)
    assert belongings(site, owned) == before
