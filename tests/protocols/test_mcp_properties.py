"""An MCP server's output, its answers and its tools, on generated input."""

import asyncio
import base64
import json
import math
import socket
from contextlib import closing, nullcontext
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selu_bridge.core import jsontext
from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import Limits
from selu_bridge.manifests import loader
from selu_bridge.protocols.base import ClientError, Reply
from selu_bridge.protocols.mcp.connection import Connection
from selu_bridge.protocols.mcp.content import Content
from selu_bridge.protocols.mcp.definitions import manifest_entry
from selu_bridge.protocols.results import read_result
from selu_bridge.runtimes.stdio.helper_script import FRAME_HEADER, STDERR, STDOUT
from selu_bridge.runtimes.stdio.streams import Stdio
from selu_bridge.schemas.worker import SchemaWorker
from selu_bridge.wrapping.manifest_file import manifest_for, write_manifest
from selu_bridge.wrapping.server import Server
from support.inputs.damage import json_values, odd_values, with_edits, with_other_members
from support.inputs.properties import seeded

LIMITS = Limits()
CALLS = 3
FORGED = b'\n{"jsonrpc":"2.0","id":1,"result":{"forged":true}}\n'
NOISE = ["Starting\n", "\r\n", "Größe: ", '{"id": 3, "level": "info"}\n', 'a "jsonrpc" log\n', "[1]\n"]  # fmt: skip
PIECES = [b"\n", b"\r", b'"', b"{", b"}", b"\\", b"\xff", b"\0", b"null", b"[" * 2000, b'"id":', FORGED]  # fmt: skip
ANSWER = {
    "content": [
        {"type": "text", "text": '{"a": 1}'},
        {"type": "image", "mimeType": "image/png", "data": "AAAA"},
        {"type": "resource", "resource": {"uri": "file:///a.pdf", "blob": "AAAA"}},
        {"type": "resource", "resource": {"uri": "memo://a", "mimeType": "text/x", "text": "A"}},
        {"type": "resource_link", "uri": "memo://b", "name": "B"},
    ],
    "structuredContent": {"result": {"artifacts": [1]}},
    "isError": False,
}
TOOL = {
    "name": "readFile",
    "title": "Read",
    "description": "Reads a file.",
    "inputSchema": {"type": "object", "properties": {"path": {"type": "string", "default": "a"}}},
    "outputSchema": {"properties": {"result": {"$ref": "#/$defs/A"}}, "$defs": {"A": {}}},
    "annotations": {"readOnlyHint": True, "destructiveHint": False, "title": "Read"},
}

texts = st.text(max_size=8) | st.sampled_from(['{"jsonrpc":"2.0","id":2}', "\u2028\x85\r\n"])
values = json_values(odd_values | texts | st.floats(allow_nan=False, allow_infinity=False))
odd_members = odd_values | st.sampled_from(["\ud83d", "%2F[", "[", "a/b", math.nan, math.inf])


@st.composite
def outputs(draw):
    """What a server prints, in any order and spelling, and the value of each of its answers."""
    answered = [draw(values) for _ in range(CALLS)]
    pick = draw(st.randoms(use_true_random=True))
    messages = [{"id": n, "result": {"value": value}} for n, value in enumerate(answered, 1)]
    messages += [{"id": 1, "method": "ping"}, {"method": "changed"}, {"id": 9, "result": {}}]
    printed = ""
    for message in pick.sample(messages, len(messages)):
        members = dict(pick.sample([("jsonrpc", "2.0"), *message.items()], len(message) + 1))
        separators = pick.choice([(",", ":"), (" , ", " :\t")])
        printed += "".join(pick.choices(NOISE, k=pick.randrange(3)))
        printed += json.dumps(members, ensure_ascii=pick.random() < 0.5, separators=separators)
        printed += pick.choice(["\n", "\r\n"])
    return printed.encode(), answered


def frames(data, pick=None, between=b""):
    """As an engine sends it: whole, or cut anywhere, even inside a character."""
    cuts = pick.choices(range(len(data) + 1), k=pick.choice([1, 5, 40])) if pick else []
    pieces = [data[start:end] for start, end in pairwise([0, *sorted(cuts), len(data)])]
    return between.join(FRAME_HEADER.pack(STDOUT, len(piece)) + piece for piece in pieces)


async def exchange(stream, limits=LIMITS):
    """Each call's result or error, the notices, our replies and the log, once the stream ends."""
    ours, engine = socket.socketpair()
    stdio, notices = Stdio("", 0, ""), []
    connection = Connection(stdio, limits, notices.append)
    with engine:
        await stdio.attach(ours)
        calls = [asyncio.create_task(connection.request("tools/call", b"{}")) for _ in range(CALLS)]
        await asyncio.sleep(0)
        engine.sendall(stream)
        engine.shutdown(socket.SHUT_WR)
        # Raises whatever has broken the task that reads.
        await stdio._reading
        ended = await asyncio.gather(*calls, return_exceptions=True)
        replies = engine.recv(65536).splitlines()[CALLS:]
    results = [repr(one) if isinstance(one, ClientError) else one.result for one in ended]
    return results, notices, replies, await stdio.log_tail()


@seeded(40)
@given(outputs(), st.randoms(use_true_random=True))
def test_each_call_gets_its_answer_however_the_output_is_cut(output, pick):
    printed, answered = output
    on_stderr = FRAME_HEADER.pack(STDERR, len(FORGED)) + FORGED
    results, notices, [reply], _ = asyncio.run(exchange(frames(printed, pick, on_stderr)))

    assert (results, notices) == ([{"value": value} for value in answered], ["changed"])
    assert json.loads(reply) == {"jsonrpc": "2.0", "id": 1, "result": {}}


@seeded(40)
@given(with_edits(outputs().map(lambda one: one[0]), PIECES), st.randoms(use_true_random=True))
def test_damaged_output_ends_each_call_the_same_way_however_it_is_cut(printed, pick):
    assert asyncio.run(exchange(frames(printed, pick))) == asyncio.run(exchange(frames(printed)))


def test_a_broken_message_takes_only_its_own_line_out_of_the_log():
    log = asyncio.run(exchange(frames(b'{"id": "private\nOut of memory\n')))[-1]

    assert log == "(a broken message)\nOut of memory\n"


def test_an_answer_of_too_many_values_is_not_parsed():
    line = b'{"jsonrpc":"2.0","id":1,"result":{"a":[%b0]}}\n' % (b"0," * 500)
    results, *_ = asyncio.run(exchange(frames(line), Limits(max_json_bytes=1000)))

    assert "sent an answer of over 500 values" in results[0]


def received(answer):
    """The answer as the connection hands it on."""
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "result": answer}).encode() + b"\n"
    return asyncio.run(exchange(frames(line)))[0][0]


def result(answer, is_wrapped=False):
    return read_result(Content(answer).reply(is_wrapped, [], LIMITS), LIMITS)


def test_a_number_that_json_lacks_leaves_the_rest_of_a_value_as_it_is():
    answer = received({"structuredContent": {"mean": math.nan, "most": math.inf, "count": 0}})

    assert result(answer).json == b'{"mean":"NaN","most":1e999,"count":0}'


@seeded(30)
@given(values)
def test_a_value_is_the_same_as_text_as_structure_and_wrapped(value):
    as_text = {"content": [{"type": "text", "text": json.dumps([value], indent=1)}]}

    assert result(as_text).value == result({"structuredContent": [value]}).value == [value]
    assert result({"structuredContent": {"result": [value]}}, is_wrapped=True).value == [value]


@seeded(30)
@given(st.binary(min_size=1, max_size=80))
def test_a_file_keeps_its_bytes_in_each_form_of_base64(data):
    plain = base64.b64encode(data).decode()
    lines = base64.encodebytes(data).decode().replace("\n", "\r\n")
    for_urls = base64.urlsafe_b64encode(data).decode()
    for form in (plain, lines, for_urls, plain.rstrip("="), f"data:image/png;base64,{plain}"):
        assert result({"content": [{"type": "image", "data": form}]}).files == {"/0": data}, form


@seeded(80)
@given(with_other_members(st.just(ANSWER), odd_members), st.booleans())
def test_any_answer_gives_an_error_or_json_that_names_its_files(answer, is_wrapped):
    try:
        got = result(received(answer), is_wrapped)
    except (ClientError, CallError) as error:
        assert str(error).strip().encode()  # noqa: PT017
    else:
        assert json.loads(got.json.decode(), parse_constant=pytest.fail) == got.value
        if filled := [key for key, data in got.files.items() if data]:
            assert [file["capability_artifact_id"] for file in got.value["artifacts"]] == filled


@pytest.fixture
def one_schema_worker(monkeypatch):
    """Starting one for each manifest would take most of the time."""
    with closing(SchemaWorker(LIMITS)) as worker:
        monkeypatch.setattr(loader, "closing", lambda _: nullcontext(worker))
        yield


@seeded(30)
@given(with_other_members(st.just(TOOL), odd_members))
def test_any_tool_is_taken_or_named_and_takes_no_other_with_it(tmp_path, one_schema_worker, tool):
    tools = received({"tools": [tool | {"name": "odd"}, TOOL]})["tools"]
    entries = read_result(Reply(jsontext.encode_result([*map(manifest_entry, tools)])), LIMITS)
    manifest = manifest_for(Server("uvx", "a", "a", id="a"), "image", ["a"], LIMITS)
    capability, notes = write_manifest(tmp_path, "a", manifest, entries.value, LIMITS)

    assert capability.tools["readFile"].spec.input_schema == TOOL["inputSchema"]
    if taken := capability.tools.get("odd"):
        hints = tool.get("annotations")
        only_reads = isinstance(hints, dict) and hints.get("readOnlyHint") is True
        assert bool(taken.spec.bridge.read_only) == only_reads
    else:
        assert notes[0] == "These tools were left out: odd."
