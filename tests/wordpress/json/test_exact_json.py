"""JSON crosses PHP unchanged, on every route and in both directions."""

import json
from decimal import Decimal
from functools import partial
from random import Random

import pytest

from support.api import running_sidecar
from support.inputs.schemas import any_value, exact
from support.raw_json import ROUTES, caller, mcp_session, post, tool, tool_call, write_mirror

SHAPES = {"a": {}, "b": [], "c": {"0": "x"}, "\0": 1.0, "": 2**64, "5": None}
MEASURE = {"type": "object", "properties": {"n": {"type": "number"}, "o": {"type": "object"}}}
BEYOND_FLOATS = "[1e999,-1E+999,1e-999,0.10000000000000000001,1.0,123456789012345678901234567890]"

with_all_digits = partial(json.loads, parse_float=Decimal)


@pytest.fixture(scope="module")
def sidecar(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mirror")
    say = tool("say", output_schema={"items": {"maximum": 5}})
    write_mirror(folder, [tool("echo"), say, tool("read", MEASURE, read_only=True)])
    with running_sidecar(tmp_path_factory.mktemp("state"), [folder], "process") as api:
        yield api


@pytest.fixture(autouse=True)
def released(site):
    site.release("mirror/echo", "mirror/say", "mirror/read")


@pytest.fixture(params=ROUTES)
def route(request):
    if request.param in ("adapter", "default server"):
        request.getfixturevalue("adapter")
    return request.param


@pytest.fixture
def is_strict_adapter(site):
    """From 0.7 on, the adapter refuses batches, and integers beyond 64 bits in a request."""
    return site.php("return version_compare( SeluBridge\\Mcp\\Adapter::version() ?? '0', '0.7', '>=' );")  # fmt: skip


def samples(seed, count, *, only_64_bits=False):
    rng = Random(seed)
    values = [SHAPES, {}, {"0": {}}, {"5": 1, "3": 2}]
    values += ({f"v{index}": any_value(rng) for index in range(25)} for _ in range(count))
    if only_64_bits:
        return json.loads(json.dumps(values), parse_int=lambda text: int(text[:18]))
    return values


def test_any_json_reaches_the_tool_and_comes_back_unchanged(site, route, is_strict_adapter):
    call = caller(site, route)
    only_64_bits = is_strict_adapter and route in ("adapter", "default server")
    for index, value in enumerate(samples(route, 8, only_64_bits=only_64_bits)):
        text = json.dumps(value, ensure_ascii=index % 2 == 0, indent=index % 3 or None)

        assert exact(call("echo", text)["got"]) == exact(value)


@pytest.mark.parametrize("agent", ["adapter", "stdio"], indirect=True)
def test_any_json_survives_the_official_client(agent, is_strict_adapter):
    with agent("customer") as client:
        for value in samples("client", 8, only_64_bits=is_strict_adapter):
            answer = client.ask("call_tool", "mirror__echo", value)

            assert exact(answer.structured_content["result"]["got"]) == exact(value)
            assert exact(json.loads(answer.content[0].text)["result"]["got"]) == exact(value)
        assert client.result("mirror__echo") == {"got": {}}
        answer = client.ask("call_tool", "mirror__say", {"json": BEYOND_FLOATS})
        assert with_all_digits(answer.content[0].text)["result"] == with_all_digits(BEYOND_FLOATS)


def test_no_result_fails_after_the_work_is_done(site, route):
    call = caller(site, route, with_all_digits)
    say = lambda text: call("say", json.dumps({"json": text}))

    assert repr(say(BEYOND_FLOATS)) == repr(with_all_digits(BEYOND_FLOATS))
    assert say(r'{"cut":"\ud83d","whole":"\ud83d\udeb2","text":"\\ud83d"}') == {
        "cut": "\ufffd",
        "whole": "🚲",
        "text": r"\ud83d",
    }
    assert say("[NaN]") == "[NaN]"


@pytest.mark.slow
def test_megabytes_of_escapes_cross_whole(site, route):
    site.admin("POST", "/settings", {"max_result_bytes": 10_000_000})
    value = {"text": '\\"{},' * 400_000, "one": 1.0}

    assert exact(caller(site, route)("echo", json.dumps(value))["got"]) == exact(value)


@pytest.mark.slow
def test_a_result_too_large_to_decode_is_passed_on_as_text(site):
    # As arrays, these 3 MB would take more than PHP's 256 MB.
    text = "[" + '{"":[1.0]},' * 150_000 + "[[0]]," * 250_000 + "{}]"

    assert exact(caller(site, "tools")("say", json.dumps({"json": text}))) == exact(
        json.loads(text)
    )


@pytest.mark.parametrize("settings", [{}, {"pcre.jit": "0", "serialize_precision": "14"}])
def test_decoding_and_encoding_lose_nothing(site, settings):
    values = [*samples("php", 60), ["", 0] * 600_000]
    code = """
        foreach ( $values['settings'] as $name => $value ) { ini_set( $name, $value ); }
        return array_map( fn ( $text ) => SeluBridge\\Json::encode( SeluBridge\\Json::decode( $text ) ), $values['texts'] );
    """
    texts = site.cli(code, texts=[json.dumps(value) for value in values], settings=settings)

    assert [exact(json.loads(text)) for text in texts] == [exact(value) for value in values]


def test_what_is_not_json_is_not_decoded(site):
    texts = ["", "{{}:1}", "{12345678901234567890:1}", "[012345678901234567890]", '{"0"}', "[-01]", "[1-0]", '"{}', "[1.e999]"]  # fmt: skip
    code = """
        return array_filter( $values['texts'], function ( $text ) {
            try { SeluBridge\\Json::decode( $text ); return true; } catch ( JsonException ) { return false; }
        } );
    """

    assert site.php(code, texts=texts) == []


def test_php_gets_ordinary_values_wherever_they_are_exact(site):
    text = '[9223372036854775807,1.0,0.30000000000000004,1e300,-0,{"a":1},{},9223372036854775808,1e999]'
    code = """
        $result = wp_get_ability( 'mirror/say' )->execute( [ 'json' => $values['text'] ] )['result'];
        $input  = [ 'n' => $result[7], 'o' => [], "\\0" => 1.0 ];
        $again  = wp_get_ability( 'mirror/read' )->execute( $input )['result'];
        return [ array_map( 'get_debug_type', $result ), array_slice( $result, 7 ), SeluBridge\\Json::encode( $again ) ];
    """
    types, for_others, again = site.php(code, "customer", text=text)

    assert types[:7] == ["int", "float", "float", "float", "int", "array", "stdClass"]
    assert types[7:] == ["SeluBridge\\Json\\Literal"] * 2
    assert for_others == ["9223372036854775808", "1e999"]
    assert again == '{"got":{"n":9223372036854775808,"o":{},"\\u0000":1.0}}'


def test_numbers_in_a_query_and_results_in_an_envelope_are_exact(site):
    query = {"input[n]": str(2**70), "_envelope": "1"}
    answer = site.rest(
        "customer", "GET", "/wp-abilities/v1/abilities/mirror/read/run", params=query
    )

    assert exact(answer.json()["body"]["result"]) == exact({"got": {"n": 2**70}})


def test_a_broken_body_on_the_run_route_runs_nothing(site):
    answer = post(site, "/wp-abilities/v1/abilities/mirror/echo/run", '{"input":{')

    assert (answer.status_code, answer.json()["code"]) == (400, "rest_invalid_json")


def test_another_plugins_answer_is_left_alone(site):
    code = """add_action( 'rest_api_init', fn () => register_rest_route( 'other', '/own', [
        'permission_callback' => '__return_true',
        'callback' => fn () => [ 'own' => 2.0, 'ran' => is_array( wp_get_ability( 'mirror/say' )->execute( [ 'json' => '1.0' ] ) ) ],
    ] ) );"""
    with site.plugin(code):
        assert site.rest("customer", "GET", "/other/own").text == '{"own":2,"ran":true}'


@pytest.mark.usefixtures("adapter")
def test_what_another_plugin_takes_out_of_a_result_stays_out(site):
    code = "add_filter( 'mcp_adapter_tool_call_result', fn () => [ 'result' => 'redacted' ] );"
    with site.plugin(code):
        assert caller(site, "adapter")("echo", '{"secret":1.0}') == "redacted"


@pytest.mark.usefixtures("adapter")
def test_calls_in_a_batch_keep_their_own_numbers(site, is_strict_adapter):
    send = mcp_session(site)
    if is_strict_adapter:
        assert send(f"[{tool_call('mirror__echo', '{}')}]").status_code == 400
        assert send(tool_call("mirror__echo", f'{{"n":{2**64}}}')).status_code == 400
        return

    def batch(*numbers):
        calls = ",".join(tool_call("mirror__echo", f'{{"n":{number}}}') for number in numbers)
        return [message["result"] for message in send(f"[{calls}]").json()]

    results = [answer["structuredContent"]["result"]["got"] for answer in batch(1.0, 2, 2**64)]
    assert exact(results) == exact([{"n": 1.0}, {"n": 2}, {"n": 2**64}])
    for answer in batch(2**64, 2**64 + 1):
        assert "one at a time" in answer["content"][0]["text"]
