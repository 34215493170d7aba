"""The sidecar's invoke route: authentication, validation, call ids and errors."""

import httpx
import pytest

from support import at_once, eventually
from support.api import running_sidecar
from support.capabilities import SHARED, config_in, write_probe

SETTINGS = {"properties": {"size": {"type": "integer", "maximum": 9, "default": 3}}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("capabilities")
    write_probe(folder, "probe")
    write_probe(folder, "untouched")
    write_probe(
        folder,
        "needy",
        sharing=SHARED,
        credentials=[{"name": "KEY", "scope": "system"}],
        bridge={"caller": True, "storage": True, "settings": SETTINGS},
    )
    (folder / "broken").mkdir()
    (folder / "broken/manifest.yaml").write_text("id: broken\n")
    return folder


@pytest.fixture(scope="module")
def api(folder, best_runtime, tmp_path_factory):
    with running_sidecar(tmp_path_factory.mktemp("state"), [folder], best_runtime) as sidecar:
        yield sidecar


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer wrong", "Basic {token}", "{token}"])
@pytest.mark.parametrize(
    "route", ["GET /v1/catalog", "POST /v1/invoke/probe/echo", "GET /v1/calls/1", "GET /docs"]
)
def test_every_route_needs_the_token(api, route, header):
    method, path = route.split()
    headers = {"Authorization": header.format(token=api.token)} if header else {}
    response = httpx.request(method, api.url + path, headers=headers, trust_env=False)

    assert (response.status_code, response.json()["error"]["code"]) == (401, "unauthorized")


def test_the_catalog_has_the_good_capabilities_and_the_problems(api):
    catalog = api.catalog()

    assert [c["id"] for c in catalog["capabilities"]] == ["needy", "probe", "untouched"]
    assert [(p["severity"], p["line"]) for p in catalog["problems"]] == [("error", 1)]


def test_json_crosses_unchanged(api):
    text = '{"a":{},"b":[],"c":{"0":"x"},"d":1.0,"e":123456789012345678901234567890,"f":"\\\\ü🚲"}'
    response = api.http.post("/v1/invoke/probe/echo", content=f'{{"arguments":{text}}}')

    assert f'"result":{text}' in response.text.replace(" ", "")


@pytest.mark.parametrize(
    ("body", "status", "code", "cause"),
    [
        ('{"arguments":{"count":6}}', 400, "invalid_arguments", "count: got 6"),
        ('{"arguments":[]}', 400, "invalid_arguments", "must be a JSON object"),
        ('{"arguments":{"count":NaN}}', 400, "invalid_arguments", "number"),
        ('{"arguments":{"count":1e999}}', 400, "invalid_arguments", "number"),
        ('{"arguments":{"text":"\\ud800"}}', 400, "invalid_request", "Invalid JSON"),
        ("{", 400, "invalid_request", "Invalid JSON"),
        ('{"config":{"a":1}}', 400, "invalid_request", "config.a"),
        ('{"session":"a\\nb"}', 400, "invalid_request", "session"),
        ('{"pin":"old"}', 409, "stale_pin", "has changed"),
        ('{"arguments":{"options":' + "[" * 64 + "]" * 64 + "}}", 413, "too_large", "64 levels"),
        ('{"arguments":{"options":' + "[" * 9999, 413, "too_large", "64 levels"),
        ('{"arguments":{"text":"' + "x" * 2**22 + '"}}', 413, "too_large", "4,194,304 bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_refused_before_any_container(api, body, status, code, cause):
    response = api.http.post("/v1/invoke/untouched/typed", content=body)
    error = response.json()["error"]

    assert (response.status_code, error["code"], error["ran"]) == (status, code, "no")
    assert cause in error["message"]
    assert api.containers("untouched") == []


def test_unknown_things_are_named(api):
    assert api.error("nobody/echo")["code"] == "unknown_tool"
    assert '"echo"' in api.error("probe/ecko")["message"]
    assert api.http.get("/v1/calls/none").json()["error"]["code"] == "unknown_call"
    assert api.http.get("/v2").json()["error"]["code"] == "not_found"


def test_the_current_pin_is_accepted(api):
    [probe] = [c for c in api.catalog()["capabilities"] if c["id"] == "probe"]

    assert api.result("probe/echo", {"a": 1}, pin=probe["tools"][0]["pin"]) == {"a": 1}


def test_only_declared_config_and_the_true_caller_arrive(api):
    config = {"KEY": "key-1", "OTHER": "x", "WP_USER_ID": "1", "WP_USER_IS_STAFF": "true"}
    caller = {"id": 7, "roles": ["customer", "author"], "staff": False}

    assert config_in(api.result("probe/about", config=config, caller=caller)) == {}
    assert config_in(api.result("needy/about", config=config, caller=caller)) == {
        "KEY": "key-1",
        "size": "3",
        "WP_USER_ID": "7",
        "WP_USER_ROLES": "customer,author",
        "WP_USER_IS_STAFF": "false",
    }


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        (
            {"config": {"KEY": "key-1"}, "grants": {"caller": True}},
            "forbidden",
            "asks to keep data.",
        ),
        ({}, "missing_credential", "KEY"),
        ({"config": {"KEY": "key-1", "size": "10"}}, "invalid_settings", "size: got 10"),
    ],
)
def test_unmet_needs_stop_a_call(api, body, code, cause):
    error = api.error("needy/about", **body)

    assert (error["code"], error["ran"]) == (code, "no")
    assert cause in error["message"]


def test_a_tools_failure_says_that_it_ran(api):
    refusal = {"code": "tool_error", "message": "Not today.", "ran": "yes", "status": 422}
    flood = api.error("probe/misbehave", {"how": "flood"})

    assert api.error("probe/misbehave", {"how": "refuse"}) == refusal
    assert "KeyError: 'date'" in api.error("probe/misbehave", {"how": "raise"})["message"]
    assert (flood["code"], flood["ran"]) == ("too_large", "yes")


def test_a_result_that_misses_its_schema_is_delivered_with_a_warning(api):
    answer = api.invoke("probe/misbehave", {"how": "sloppy"}).json()

    assert answer["result"] == {"done": "not a boolean"}
    assert "done: got" in answer["meta"]["warnings"][0]
    assert "broke its output schema" in api.log.read_text()


def test_a_call_id_runs_at_most_once(api):
    send = lambda _: api.result("probe/count", {"seconds": 0.2}, call_id="once", session="ids")

    assert {result["count"] for result in [*at_once(10, send), send(0)]} == {1}
    assert api.http.get("/v1/calls/once").json()["result"]["count"] == 1
    assert api.error("probe/count", call_id="once", session="ids")["code"] == "call_id_reused"
    assert api.result("probe/count", session="ids")["count"] == 2


def test_a_slow_call_is_pending_and_can_be_collected(api):
    response = api.invoke("probe/count", {"seconds": 1}, session="slow", wait_seconds=0)
    status = lambda: api.http.get(f"/v1/calls/{response.json()['pending']['id']}")

    assert response.status_code == 202
    eventually(lambda: status().status_code == 200)
    assert status().json()["result"]["count"] == 1


def test_a_call_survives_a_client_that_hangs_up(api):
    body = {"arguments": {"seconds": 2}, "call_id": "abandoned"}
    with pytest.raises(httpx.ReadTimeout):
        api.http.post("/v1/invoke/probe/count", json=body, timeout=0.5)

    assert eventually(lambda: api.http.get("/v1/calls/abandoned").status_code == 200)


def test_one_users_credential_never_garbles_anothers_answer(api):
    echo = lambda user, key: api.invoke(
        "needy/echo", {"booking_number": 7}, user=user, config={"KEY": key}
    ).json()
    own, other = echo("mallory", "booking_number"), echo("alice", "another key")

    assert (own["result"], other["result"]) == ({"[hidden]": 7}, {"booking_number": 7})
    assert "do not write that text back" in own["meta"]["notice"]
    assert "notice" not in other["meta"]
    assert echo("alice", " ")["error"]["code"] == "missing_credential"
