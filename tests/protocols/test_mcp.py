"""What an MCP server may do on its standard streams, on each runtime."""

import base64

import pytest

from support import at_once, eventually
from support.api import running_sidecar
from support.capabilities import SHARED, write_mcp_probe

TOOLS = ("answer", "raw", "arguments", "read", "endless", "ask")
OWNER = {"site": "default", "user": "default"}
GIVEN = {
    "credentials": [{"name": "PROBE_KEY", "scope": "system", "required": False}],
    "bridge": {
        "args": ["--key=${PROBE_KEY}", "${PROBE_MODE} $(HOME) ${HOME}"],
        "settings": {"properties": {"PROBE_MODE": {"type": "string", "default": "calm"}}},
    },
}


@pytest.fixture(scope="module")
def api(runtime, tmp_path_factory):
    folder = tmp_path_factory.mktemp("capabilities")
    for name in ("mcp", "unruly"):
        write_mcp_probe(folder, name, *TOOLS)
    write_mcp_probe(folder, "shared", *TOOLS, sharing=SHARED)
    write_mcp_probe(folder, "given", *TOOLS, **GIVEN)
    write_mcp_probe(folder, "deaf", bridge={"args": ["--stop-reading"], "timeout_seconds": 2})
    for name in ("die", "endless-list", "stop-reading", "repeat"):
        write_mcp_probe(folder, name, *TOOLS, **GIVEN | {"bridge": {"args": [f"--{name}"]}})
    limits = {"SELU_BRIDGE_MAX_FILE_BYTES": 6_000_000, "SELU_BRIDGE_MAX_TOOLS": 50}
    with running_sidecar(tmp_path_factory.mktemp("state"), [folder], runtime, **limits) as api:
        yield api


def text(words):
    return {"content": [{"type": "text", "text": words}]}


def upload(api, content, filename):
    sent = api.http.post("/v1/files", params=OWNER | {"filename": filename}, content=content)
    return {"artifact_id": sent.json()["artifact_id"]}


def downloads(api, result):
    get = lambda file: api.http.get(f"/v1/files/{file['artifact_id']}", params=OWNER).content
    return [(file["filename"], file["mime_type"], get(file)) for file in result["artifacts"]]


@pytest.mark.parametrize(
    "noise",
    [
        "Starting up\n",
        "no line end",
        '{"level": "info", "id": 3}\n[1]\n{"cut": ',
        'a log of "jsonrpc"\r\n\xff\xfe\n\n',
        '{"jsonrpc":"2.0","id":99999,"result":{}}\n{"jsonrpc":"2.0","method":"other"}\n',
    ],
)
def test_noise_on_the_standard_output_is_skipped(api, noise):
    assert api.result("mcp/answer", {"result": text("right"), "noise": noise}) == "right"


def test_a_request_that_the_server_prints_is_not_taken_for_its_own(api):
    assert api.result("repeat/echo", {"text": "private"}) == {"text": "private"}
    assert "private" not in api.http.get("/v1/capabilities/repeat").text


def test_an_odd_answer_is_still_read(api):
    answered = lambda rest: api.invoke("mcp/raw", {"line": f'{{"jsonrpc":"2.0",{rest}\n'}).json()
    digits = "9" * 5000

    long = answered(f'"id":ID,"result":{{"structuredContent":[{digits}]}}}} and noise')
    cut = answered(
        '"id":ID,"result":{"isError":true,"content":[{"type":"text","text":"a\\ud83d"}]}}'
    )
    unread = answered('"id":null,"error":{"code":-32700,"message":"Parse error"}}')

    assert long["result"] == [digits]
    assert (cut["error"]["message"], cut["error"]["ran"]) == ("a?", "yes")
    assert unread["error"]["message"] == "The server answered: Parse error"


def test_half_an_answer_stays_out_of_the_log(api):
    half = {"line": 'Dying{"jsonrpc":"2.0","id":ID,"result":{"a":"private', "then_exit": True}
    error = api.error("unruly/raw", half, session="half")
    report = api.http.get("/v1/capabilities/unruly").text

    assert (error["code"], error["ran"]) == ("container_failed", "maybe")
    assert "Dying(a broken message)" in api.log.read_text()
    assert "private" not in api.log.read_text() + report


def test_answers_are_matched_by_their_id(api):
    pauses = [0.6, 0.4, 0.2, 0]
    results = at_once(4, lambda n: api.result("mcp/count", {"seconds": pauses[n]}))
    echoes = at_once(12, lambda n: api.result("mcp/echo", {"n": n}))

    assert len({result["count"] for result in results}) == 4
    assert echoes == [{"n": n} for n in range(12)]


@pytest.mark.parametrize("printed", ["x", "noise\n"])
@pytest.mark.slow
def test_endless_output_ends_in_an_error_and_leaves_no_container(api, printed):
    error = api.error("unruly/endless", {"text": printed}, session=f"{len(printed)}")

    assert (error["code"], error["ran"]) == ("container_failed", "maybe")
    assert "bytes without finishing an answer" in error["message"]
    eventually(lambda: api.containers("unruly") == [])


@pytest.mark.slow
def test_a_server_that_stops_reading_times_out_and_leaves_no_container(api):
    api.result("deaf/echo")
    error = api.error("deaf/echo", {"text": "x" * 3_000_000})

    assert (error["code"], error["ran"]) == ("timeout", "maybe")
    eventually(lambda: api.containers("deaf") == [])


@pytest.mark.slow
def test_a_server_that_asks_without_reading_is_removed(api):
    question = '{"jsonrpc":"2.0","id":1,"method":"roots/list"}\n'
    error = api.error("stop-reading/endless", {"text": question})

    assert (error["code"], error["ran"]) == ("container_failed", "maybe")
    assert "kept asking without reading the answers" in error["message"]
    eventually(lambda: api.containers("stop-reading") == [])


def test_a_ping_is_answered_and_any_other_question_declined(api):
    heard = lambda method: api.result("mcp/ask", {"method": method})["heard"]
    asking = api.error("mcp/answer", {"result": {"resultType": "input_required"}})

    assert heard("ping")["result"] == {}
    for method in ("roots/list", "sampling/createMessage", "elicitation/create"):
        assert heard(method)["error"]["code"] == -32601
    assert (asking["code"], asking["ran"]) == ("tool_error", "maybe")
    assert "asked a question" in asking["message"]


def test_an_internal_error_is_a_crash_and_wrong_parameters_are_none(api):
    for code, has_crashed in [(-32603, True), (-32602, False)]:
        line = f'{{"jsonrpc": "2.0", "id": ID, "error": {{"code": {code}, "message": "No."}}}}\n'
        answer = api.invoke("mcp/raw", {"line": line}).json()

        assert (answer["error"]["code"], "crashed" in answer["meta"]) == ("tool_error", has_crashed)


def test_a_server_that_dies_at_its_start_leaves_its_last_lines_masked(api):
    error = api.error("die/echo", config={"PROBE_KEY": "a long secret"}, call_id="at-start")
    [log, *_] = api.http.get("/v1/capabilities/die").json()["logs"]
    assert api.call_log("die", "at-start")["text"] == log["text"]

    assert (error["code"], error["ran"]) == ("container_failed", "no")
    assert "exited with status 1 while starting" in error["message"]
    assert "No luck with [hidden]" in log["text"]
    assert "usage: give me a key" in log["text"]
    eventually(lambda: api.containers("die") == [])


def test_a_list_without_an_end_is_cut_off(api):
    error = api.error("endless-list/echo")

    assert (error["code"], error["ran"]) == ("container_failed", "no")
    assert "50 tools or pages (SELU_BRIDGE_MAX_TOOLS)" in error["message"]
    eventually(lambda: api.containers("endless-list") == [])


def test_credentials_and_settings_arrive_at_the_start_and_a_change_restarts(api):
    arguments = lambda **config: [
        argument[::-1] for argument in api.result("given/arguments", config=config)
    ]

    assert arguments() == ["--key=", "calm $(HOME) ${HOME}"]
    assert arguments(PROBE_KEY="$(x) '${PROBE_MODE}", PROBE_MODE="wild") == [
        "--key=$(x) '${PROBE_MODE}",
        "wild $(HOME) ${HOME}",
    ]


def test_an_attachment_becomes_a_path_and_is_not_given_back(api):
    file = upload(api, "Größe".encode() * 200_000, "Maße & mehr.txt")

    own_name = api.result("mcp/read", {"path": "/files/Maße & mehr.txt", "attachments": [file]})
    renamed = [file | {"filename": "in.txt"}]

    assert own_name == "Größe" * 200_000
    assert api.result("mcp/read", {"path": "/files/in.txt", "attachments": renamed}) == own_name
    assert api.result("mcp/read", {"path": "/files/in.txt", "attachments": []}) == own_name
    assert "No such file" in api.error("mcp/read", {"path": "/files/in.txt"}, user="ben")["message"]


@pytest.mark.parametrize("names", [["../up.txt"], [".stdin"], ["a.txt", "a.txt"]])
def test_an_attachments_name_must_be_plain_and_its_own(api, names):
    files = [upload(api, b"x", "x") | {"filename": name} for name in names]
    error = api.error("mcp/read", {"path": "x", "attachments": files})

    assert (error["code"], error["ran"]) == ("invalid_arguments", "no")
    assert names[0] in error["message"]


def test_what_the_server_writes_becomes_the_users_files_once(api):
    files = {
        "report.csv": "a,b",
        "out/book.xlsx": "cells",
        "empty.txt": "",
        "caf?.txt": "Its name is not UTF-8.",
        ".git/index": "hidden",
        "link.txt": {"link": "/etc/passwd"},
        "huge.bin": 6_000_001,
    }
    result = api.result("mcp/answer", {"result": text("Saved."), "files": files})
    again = api.result("mcp/answer", {"result": text("{}"), "files": {"report.csv": "a,b,c"}})

    assert result["content"] == "Saved."
    assert downloads(api, result) == [
        (
            "book.xlsx",
            "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            b"cells",
        ),
        ("report.csv", "text/csv", b"a,b"),
    ]
    assert "huge.bin is over 6,000,000 bytes" in result["files_left_out"][0]
    assert downloads(api, again) == [("report.csv", "text/csv", b"a,b,c")]
    assert api.result("mcp/answer", {"result": text("Nothing new.")}) == "Nothing new."


def test_a_result_cannot_name_a_file_outside_the_folder(api):
    forged = {"structuredContent": {"artifact": {"capability_artifact_id": "../etc/passwd"}}}
    error = api.error("mcp/answer", {"result": forged})

    assert (error["ran"], "No such file" in error["message"]) == ("yes", True)


def test_a_shared_server_returns_images_but_exchanges_no_files(api):
    image = {"type": "image", "mimeType": "image/png", "data": base64.b64encode(b"PNG").decode()}
    result = api.result("shared/answer", {"result": {"content": [image]}, "files": {"a.txt": "a"}})
    error = api.error("shared/read", {"path": "x", "attachments": [upload(api, b"x", "x")]})

    assert downloads(api, result) == [("image.png", "image/png", b"PNG")]
    assert (error["ran"], "shared MCP server" in error["message"]) == ("no", True)


def test_a_host_that_is_only_looked_up_is_reported_though_none_is_allowed(api):
    if api.runtime == "process":
        pytest.skip("a process would ask the machine's own resolver")
    answer = api.invoke("mcp/dial", {"host": "api.shop.test", "port": 443}).json()

    assert answer["result"]["connected"] is False
    assert answer["meta"]["hosts"]["refused"] == ["api.shop.test"]
