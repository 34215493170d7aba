"""Generated requests and endless streams, against a sidecar with a cap on memory and CPU time."""

import http.client
import json
import re
import resource
import select
import socket
from pathlib import Path

import pytest
import schemathesis
from hypothesis import given
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from selu_bridge.core.limits import MIB
from support.api import running_sidecar
from support.capabilities import QUIRKY, SHARED, write_probe
from support.inputs.properties import seeded

pytestmark = pytest.mark.integration
CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
TOOL = {"name": "echo", "description": "Echoes.", "input_schema": {}}
ROOM = 512 * MIB
FLOOD = f"import os; [os.write(1, b'x' * 2**20) for _ in range({ROOM // MIB + 50})]; exit(7)"


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """It can fetch nothing: no tool here does, and this runtime lets no site install."""
    folder, state = map(tmp_path_factory.mktemp, ("capabilities", "state"))
    write_probe(folder, "notes", tools=[TOOL], sharing=SHARED, bridge={"storage": True})
    write_probe(folder, "chatty", tools=[TOOL], bridge={"command": ["python", "-c", FLOOD]})
    write_probe(folder, "quirky", QUIRKY)
    # Each further arena would reserve addresses that it never uses.
    variables = {"MALLOC_ARENA_MAX": 1, "SELU_BRIDGE_MAX_VOLUME_MB": 8}
    with running_sidecar(state, [folder], "process", **variables) as sidecar:
        assert "may not install" in sidecar.http.get("/v1/packages").json()["refusal"]
        pid = sidecar.daemon.process.pid
        size = int(re.search(r"VmSize:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024
        resource.prlimit(pid, resource.RLIMIT_AS, (size + ROOM, resource.RLIM_INFINITY))
        resource.prlimit(pid, resource.RLIMIT_CPU, (60, 60))
        yield sidecar


@pytest.mark.parametrize(
    ("route", "limit"),
    [
        ("/v1/invoke/notes/echo", "MAX_JSON_BYTES"),
        ("/v1/catalog", "MAX_JSON_BYTES"),
        ("/v1/files", "MAX_FILE_BYTES"),
        ("/v1/capabilities/notes/data", "MAX_VOLUME_MB"),
    ],
)
def test_an_endless_body_is_refused(api, route, limit):
    head = f"POST {route} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {api.token}\r\n"
    with socket.create_connection(("127.0.0.1", api.port), 120) as link:
        link.sendall(f"{head}Content-Length: {2**50}\r\n\r\n".encode())
        while not select.select([link], [link], [])[0]:
            link.send(b" " * 2**16)
        answer = http.client.HTTPResponse(link)
        answer.begin()

        assert answer.status == 413
        assert limit in json.load(answer)["error"]["message"]


def test_arguments_are_nested_no_deeper_than_the_limit(api):
    body = b'{"arguments":{"a":%b}}'
    for depth in (64, 2 * MIB):
        answer = api.http.post(
            "/v1/invoke/notes/echo", content=body % (b"[" * depth + b"]" * depth)
        )

        assert "deeper than 64" in answer.json()["error"]["message"]


def test_an_endless_file_fails_its_call(api):
    result = json.dumps({"artifact": {"capability_artifact_id": "endless"}})

    assert "MAX_FILE_BYTES" in api.error("quirky/answer", {"bytes": result})["message"]


def test_of_a_log_larger_than_memory_only_a_part_is_kept(api):
    assert api.error("chatty/echo")["code"] == "container_failed"
    [log] = api.http.get("/v1/capabilities/chatty").json()["logs"]

    assert log["failure"] == "exited with status 7"
    assert 0 < log["text"].count("x") < MIB


@pytest.mark.slow
def test_every_answer_is_as_described_and_none_is_a_server_error(api):
    schema = schemathesis.openapi.from_dict(api.http.get("/openapi.json").json())
    schema.config.update(base_url=api.url)
    headers = {"Authorization": f"Bearer {api.token}"}
    statuses = set()

    def send(case):
        for name, real in {"capability": "notes", "tool": "echo"}.items():
            if name in (case.path_parameters or {}):
                case.path_parameters[name] = real
        # Each other site, and each restart of a shared capability, would start a process.
        if case.path.endswith("{tool}") and isinstance(case.body, dict):
            case.body = {k: v for k, v in case.body.items() if k != "site" or type(v) is not str}
        elif case.path.endswith("/restart"):
            case.path_parameters["capability"] = "quirky"
        statuses.add(case.call_and_validate(headers=headers, checks=CHECKS).status_code)

    for operation in (found.ok() for found in schema.get_all_operations()):
        cases = st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode])
        seeded(5)(given(cases)(send))()

    assert {200, 400, 403, 404} <= statuses
    assert "Traceback" not in api.log.read_text()
