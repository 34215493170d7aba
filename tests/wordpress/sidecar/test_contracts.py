"""The variants of the gRPC contract, and the shapes that results come in."""

import json

import pytest

from support.api import running_sidecar
from support.capabilities import QUIRKY, SHARED, write_probe

GUIDE_MANIFEST = """
name: guide-c
class: tool
display_name: From the guide
description: Written as the developer guide teaches.
version: 1.0.0
env: [{name: SECRET, required: true}]
tools:
  - name: request
    description: Describes the request.
    parameters: [{name: city, type: string, description: A city., required: true}]
bridge: {command: [python, main.py]}
"""


@pytest.fixture(scope="module")
def sidecar(tmp_path_factory):
    folder = tmp_path_factory.mktemp("capabilities")
    for variant in "abcsdx":
        write_probe(folder, f"wire-{variant}", QUIRKY, sharing=SHARED)
    with running_sidecar(tmp_path_factory.mktemp("state"), [folder], "process") as api:
        yield api


def seen(result):
    return json.loads(result["backwards"][::-1])


@pytest.mark.parametrize("variant", "abcs")
def test_each_documented_contract_is_called(site, variant):
    site.release(f"wire-{variant}/request", f"wire-{variant}/answer")
    arguments = {"city": "Köln", "options": {}}

    assert (
        seen(site.result("customer", f"wire-{variant}__request", arguments))["arguments"]
        == arguments
    )
    assert site.error("customer", f"wire-{variant}__answer", {"error": "No."})[
        "message"
    ].startswith("No.\n")


@pytest.mark.parametrize("variant", "ab")
def test_an_upload_uses_the_variants_own_field_numbers(site, variant):
    site.release(f"wire-{variant}/copy")
    content = bytes(range(256)) * 2000
    sent = site.ours("customer", "POST", "/files", files={"file": ("a.bin", content, "x/y")}).json()
    attachments = [{"artifact_id": sent["artifact_id"]}]
    [copy] = site.result("customer", f"wire-{variant}__copy", {"attachments": attachments})[
        "artifacts"
    ]

    assert (copy["filename"], copy["mime_type"]) == ("a.bin", "x/y")
    assert site.ours("customer", "GET", f"/files/{copy['artifact_id']}").content == content


@pytest.mark.parametrize(("variant", "named"), [("d", "variant D"), ("x", "not the Healthcheck")])
def test_a_contract_that_cannot_be_called_is_named_with_the_way_out(site, variant, named):
    site.release(f"wire-{variant}/request")
    error = site.error("customer", f"wire-{variant}__request")

    assert error["data"]["ran"] == "no"
    assert named in error["message"]
    assert "proto/capability.proto" in error["message"]


@pytest.mark.slow
def test_a_capability_from_the_guide_gets_its_secrets_in_its_environment(
    site, serve, cli_main, best_runtime, tmp_path
):
    (tmp_path / "manifest.yaml").write_text(GUIDE_MANIFEST)
    for name in ("main.py", "Dockerfile"):
        (tmp_path / name).write_text((QUIRKY / name).read_text())
    if best_runtime == "docker":
        assert cli_main("build", tmp_path).returncode == 0
    serve("guide-c/request", runtime=best_runtime)

    for secret in ("the first secret", "the second secret"):
        site.configure("guide-c", "credentials", {"SECRET": secret})
        request = seen(site.result("customer", "guide-c__request", {"city": "Bonn"}))
        assert request["secret"] == secret
    assert {"session_id", "user_id"} <= request["config"].keys()
    assert "city: missing" in site.error("customer", "guide-c__request")["message"]


def test_lists_scalars_text_and_empty_results_arrive_intact(site, agent):
    site.release("wire-a/answer")
    envelope = {"content": [{"type": "text", "text": "Fine."}], "isError": False}
    documents = (
        [],
        [1, {}],
        {},
        0,
        False,
        "",
        {"error": None},
        {"error": "E4", "items": []},
        envelope,
    )
    with agent("customer") as client:
        answer = lambda text: client.result("wire-a__answer", {"bytes": text})

        assert [answer(json.dumps(document)) for document in documents] == list(documents)
        assert [answer(text) for text in ("", "Just words.\n", "NaN", "caf\xe9")] == [
            None, "Just words.\n", "NaN", "caf\ufffd",
        ]  # fmt: skip


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ({"error": "No such folder."}, "No such folder."),
        ({"error": {"code": 7}}, '{"code":7}'),
        (
            {"content": [{"type": "text", "text": "Login failed."}], "isError": True},
            "Login failed.",
        ),
    ],
)
def test_a_failure_inside_a_result_is_a_failure(site, result, message):
    site.release("wire-a/answer")
    error = site.error("customer", "wire-a__answer", {"bytes": json.dumps(result)})

    assert (error["code"], error["message"].splitlines()[0]) == ("selu_bridge_tool_error", message)


def test_an_error_status_is_a_crash_unless_it_turns_the_request_down(site):
    site.release("wire-a/answer")
    for status in ("UNKNOWN", "INTERNAL", "INVALID_ARGUMENT"):
        site.error("customer", "wire-a__answer", {"status": status})

    assert [call["crashed"] for call in site.calls()] == [True, True, False]


@pytest.mark.parametrize(
    "failure", [{"error": "connect: transport error"}, {"status": "UNAVAILABLE"}]
)
def test_an_error_that_sounds_like_the_network_is_not_replayed(site, failure):
    site.release("wire-a/answer", "wire-a/request")
    before = site.result("customer", "wire-a__request")["number"]

    assert "transport error" in site.error("customer", "wire-a__answer", failure)["message"]
    assert site.result("customer", "wire-a__request")["number"] == before + 2


@pytest.mark.parametrize(
    ("artifact", "cause"),
    [
        ({"capability_artifact_id": "endless"}, "SELU_BRIDGE_MAX_FILE_BYTES"),
        ({"capability_artifact_id": "empty"}, "empty"),
        ({"capability_artifact_id": "absent"}, "No such file."),
        ({"data_base64": "eA=="}, "capability_artifact_id"),
    ],
)
def test_a_file_that_cannot_be_collected_fails_the_call_and_leaves_nothing(
    site, sidecar, artifact, cause
):
    site.release("wire-a/answer")
    stored = lambda: set(sidecar.state.folder.glob("files/*/*"))
    before = stored()
    error = site.error("customer", "wire-a__answer", {"bytes": json.dumps({"artifact": artifact})})

    assert error["data"]["ran"] == "yes"
    assert cause in error["message"]
    assert stored() == before
