"""The promises of a call, over each protocol and on each runtime."""

import json

import pytest

from support import eventually
from support.api import running_sidecar
from support.capabilities import PROBE_WRITERS, config_in
from support.cluster import kubectl
from support.network.resolver import StubResolver
from support.network.servers import http_server
from support.on_cluster import CAPABILITY_NAMESPACE

KEY = {"credentials": [{"name": "PROBE_KEY", "scope": "user", "required": False}]}
SECRET = "a s3cret & more"
NESTED = {
    "name": "echo",
    "description": "Returns its arguments.",
    "input_schema": {
        "properties": {"part": {"$ref": "#/$defs/Part"}},
        "$defs": {"Part": {"type": "object", "properties": {"size": {"type": "integer"}}}},
    },
}


@pytest.fixture(scope="module")
def api(runtime, tmp_path_factory):
    folder = tmp_path_factory.mktemp("capabilities")
    for protocol, write in PROBE_WRITERS.items():
        write(folder, protocol, network={"mode": "allowlist", "hosts": ["shop.test"]}, **KEY)
        write(folder, f"{protocol}-hasty", bridge={"timeout_seconds": 2})
        write(folder, f"{protocol}-nested", tools=[NESTED])
    names = dict.fromkeys(["shop.test", "other.test"], "127.0.0.1")
    resolver = StubResolver(tmp_path_factory.mktemp("resolver"), names)
    variables = {"SELU_BRIDGE_PRIVATE_HOST": "shop.test other.test", **resolver.variables}
    with running_sidecar(tmp_path_factory.mktemp("state"), [folder], runtime, **variables) as api:
        yield api


@pytest.fixture(params=PROBE_WRITERS)
def probe(request):
    """The id of the probe that speaks one protocol."""
    return request.param


def test_a_container_has_no_privileges_and_a_read_only_root(api, probe):
    if api.runtime == "process":
        pytest.skip("the process runtime isolates nothing")
    lines = api.result(f"{probe}/file", {"path": "/proc/self/status"})["text"].splitlines()
    status = {name: value.split() for name, _, value in (line.partition(":") for line in lines)}

    assert set(status["Uid"]) == {"1000"}
    assert (int(status["CapBnd"][0], 16), status["NoNewPrivs"]) == (0, ["1"])
    assert "Read-only" in api.result(f"{probe}/file", {"path": "/app/x", "text": "x"})["failure"]


def test_state_lasts_for_one_user_and_no_other_sees_it(api, probe):
    count = lambda user: api.result(f"{probe}/count", user=user, session="s")["count"]

    assert [count("anna"), count("anna"), count("ben"), count("anna")] == [1, 2, 1, 3]


def test_only_a_granted_host_is_reached_and_a_refusal_is_reported(api, probe):
    visits = []
    with http_server(lambda r: visits.append(r.headers["Host"]) or (200, {}, b"hello")) as url:
        port = url.rpartition(":")[2]
        get = lambda name, **more: api.invoke(
            f"{probe}/fetch", {"url": f"http://{name}:{port}"}, **more
        ).json()
        allowed, unlisted = get("shop.test"), get("other.test")
        ungranted = get("shop.test", grants={})

    assert allowed["result"] == "hello"
    assert allowed["meta"]["hosts"] == {"contacted": [f"shop.test:{port}"], "refused": []}
    assert unlisted["meta"]["hosts"]["refused"] == [f"other.test:{port}"]
    assert ungranted["meta"]["hosts"]["refused"] == [f"shop.test:{port}"]
    assert visits == [f"shop.test:{port}"]


def test_a_call_with_another_pin_does_not_run(api, probe):
    [tools] = (one["tools"] for one in api.catalog()["capabilities"] if one["id"] == probe)
    pins = {tool["name"]: tool["pin"] for tool in tools}
    before = api.result(f"{probe}/count", pin=pins["count"])["count"]

    error = api.error(f"{probe}/count", pin=pins["echo"])

    assert (error["code"], error["ran"]) == ("stale_pin", "no")
    assert api.result(f"{probe}/count")["count"] == before + 1


def test_a_schema_is_published_portably_and_enforced_whole(api, probe):
    capabilities = {one["id"]: one for one in api.catalog()["capabilities"]}
    [tool] = capabilities[f"{probe}-nested"]["tools"]
    error = api.error(f"{probe}-nested/echo", {"part": {"size": "large"}})

    assert "$ref" not in json.dumps(tool["input_schema"])
    assert tool["input_schema"]["properties"]["part"]["properties"]["size"] == {"type": "integer"}
    assert (error["code"], error["ran"]) == ("invalid_arguments", "no")


def test_arguments_arrive_unchanged(api, probe):
    sent = {"text": 'Größe\n"\u2028', "large": 2**70, "empty": {}, "none": None, "list": [0.1]}

    assert api.result(f"{probe}/echo", sent) == sent


def test_a_call_id_runs_once(api, probe):
    first = api.result(f"{probe}/count", call_id=f"{probe}-once")

    assert api.result(f"{probe}/count", call_id=f"{probe}-once") == first
    assert api.result(f"{probe}/count")["count"] == first["count"] + 1


@pytest.mark.parametrize(
    ("how", "code", "words"),
    [("refuse", "tool_error", "Not today."), ("flood", "too_large", "SELU_BRIDGE_MAX_JSON_BYTES")],
)
def test_a_failure_of_the_tool_keeps_the_container(api, probe, how, code, words):
    before = api.result(f"{probe}/about")["instance"]
    error = api.error(f"{probe}/misbehave", {"how": how})

    assert (error["code"], error["ran"]) == (code, "yes")
    assert words in error["message"]
    assert api.result(f"{probe}/about")["instance"] == before


@pytest.mark.parametrize(
    ("how", "code", "words"),
    [
        ("exit", "container_failed", "exited with status 3 in mid-call"),
        ("hang", "timeout", "no answer within its limit of 2 s"),
        pytest.param("memory", "container_failed", "ran out of memory", marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_a_death_or_a_hang_may_have_run_and_leaves_no_container(api, probe, how, code, words):
    if (how, api.runtime) == ("memory", "process"):
        pytest.skip("a process has no limits")
    call = {"session": how, "call_id": f"{probe}-{how}"}
    error = api.error(f"{probe}-hasty/misbehave", {"how": how, "says": "Last words"}, **call)

    assert (error["code"], error["ran"]) == (code, "maybe")
    assert words in error["message"]
    eventually(lambda: api.containers(f"{probe}-hasty") == [])
    assert api.runtime != "docker" or eventually(lambda: api.networks() == api.networks_in_use())
    assert "Last words" in api.call_log(f"{probe}-hasty", call["call_id"])["text"]


def test_an_exception_in_the_kit_is_a_crash_whose_log_has_the_traceback(api):
    meta = api.invoke("grpc/misbehave", {"how": "raise"}).json()["meta"]

    assert meta["crashed"]
    assert "KeyError: 'date'" in api.call_log("grpc", meta["call_id"])["text"]


def test_a_calls_log_has_no_line_of_an_earlier_call_and_no_credential(api, probe):
    own = {"user": "dora", "config": {"PROBE_KEY": SECRET}}
    api.error(f"{probe}/misbehave", {"how": "refuse", "says": "Earlier"}, **own)
    eventually(lambda: "Earlier" in api.http.get(f"/v1/capabilities/{probe}").text)
    answer = api.invoke(f"{probe}/leak", {"how": "log"}, **own)
    log = api.call_log(probe, answer.json()["meta"]["call_id"])

    assert (log["text"][:17], log["overlapped"]) == ("[hidden] [hidden]", False)
    assert "s3cret" not in log["text"]
    assert "[hidden]" not in answer.text


def test_a_credential_reaches_only_its_user_and_is_masked_everywhere(api, probe):
    own = {"user": "carla", "config": {"PROBE_KEY": SECRET}}
    assert config_in(api.result(f"{probe}/about", **own)) == {"PROBE_KEY": SECRET}
    assert config_in(api.result(f"{probe}/about")) == {}

    result = api.invoke(f"{probe}/leak", {"how": "result"}, **own).text
    error = api.invoke(f"{probe}/leak", {"how": "error"}, **own).text
    api.invoke(f"{probe}/leak", {"how": "log"}, **own)
    report = api.http.get(f"/v1/capabilities/{probe}").text

    assert all("[hidden]" in text for text in (result, report, api.log.read_text()))
    assert "s3cret" not in result + error + report + api.log.read_text()


def test_no_result_reaches_the_engines_logs(api, probe, request):
    if api.runtime == "process":
        pytest.skip("there is no engine")
    api.result(f"{probe}/echo", {"text": "a private result"})
    name = api.result(f"{probe}/about")["host"]

    if api.runtime == "kubernetes":
        logged = kubectl("logs", name, "--all-containers", *CAPABILITY_NAMESPACE)
    else:
        docker = request.getfixturevalue("docker")
        is_logged = docker.inspect_container(name)["HostConfig"]["LogConfig"]["Type"] != "none"
        logged = docker.logs(name).decode() if is_logged else ""

    assert "private result" not in logged
