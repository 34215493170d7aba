"""Every call has its row, whatever it is sent and whatever the database is like."""

import json

import pytest

from selu_bridge.demo.mcp_clients import over_adapter
from support.agents import connected

CORE = "/wp-abilities/v1/abilities"
JSON = {"Content-Type": "application/json"}
CHARSET = (
    "$GLOBALS['wpdb']->query( 'ALTER TABLE wp_selu_bridge_calls CONVERT TO CHARACTER SET %s' );"
)


def rows(site):
    return [(call["state"], call["code"]) for call in site.calls()]


def test_call_ids_do_not_depend_on_phps_seed(site):
    site.release("probe/echo")
    code = "mt_srand( 7 ); return SeluBridge\\Support\\Uuid::random();"
    ids = {site.php(code) for _ in range(3)}

    assert len(ids) == 3
    assert site.php("return wp_is_uuid( $values['id'], 4 );", id=ids.pop())


def test_a_write_whose_id_is_taken_is_not_sent(site):
    site.release("probe/count")
    same_id = "namespace SeluBridge\\Support; function random_bytes( $n ) { return str_repeat( 'a', $n ); }"
    with site.plugin(same_id):
        before = site.result("customer", "probe__count")["count"]
        error = site.error("other_customer", "probe__count")

    assert (error["code"], error["data"]["ran"]) == ("selu_bridge_not_recorded", "no")
    assert site.result("customer", "probe__count")["count"] == before + 1


@pytest.mark.parametrize("route", ["/selu-bridge/v1/tools/probe__echo", f"{CORE}/probe/echo/run"])
def test_invalid_json_gets_a_row(site, route):
    site.release("probe/echo")
    response = site.rest("customer", "POST", route, content='{"a":', headers=JSON)

    assert (response.status_code, response.json()["data"]["ran"]) == (400, "no")
    assert rows(site) == [("refused", "invalid_arguments")]
    assert site.calls()[0]["id"] == response.json()["data"]["call_id"]


@pytest.mark.parametrize("item", ["1", "[1]", '{"a":1}', '"a"'])
def test_a_list_too_long_for_phps_memory_gets_a_refusal_and_a_row(site, item):
    site.release("probe/echo", deduplicate_seconds=60)
    arguments = '{"list":[' + ",".join([item] * (6_000_000 // (len(item) + 1))) + "]}"
    errors = [
        site.rest("customer", "POST", route, content=body, headers=JSON).json()
        for route, body in [
            ("/selu-bridge/v1/tools/probe__echo", arguments),
            (f"{CORE}/probe/echo/run", f'{{"input":{arguments}}}'),
        ]
    ]

    assert [error["code"] for error in errors] == ["selu_bridge_too_large"] * 2
    assert "memory_limit is 256M" in errors[0]["message"]
    assert rows(site) == [("refused", "too_large")] * 2


@pytest.mark.usefixtures("adapter")
@pytest.mark.slow
def test_over_mcp_that_refusal_is_the_tools_answer(site):
    site.release("probe/echo")
    with connected(over_adapter(site, site.users["customer"])) as client:
        assert "too many values" in client.error("probe__echo", {"list": [[1]] * 1_500_000})

    assert rows(site) == [("refused", "too_large")]


@pytest.mark.slow
@pytest.mark.usefixtures("adapter")
@pytest.mark.parametrize(
    ("item", "count"), [(1, 1_100_000), ([1], 120_000), ({"a": 1}, 110_000), ("a", 680_000)]
)
def test_the_longest_list_that_is_let_through_is_answered(site, item, count):
    site.release("probe/echo", deduplicate_seconds=60)
    site.admin("POST", "/settings", {"keep_payloads": True})
    arguments = {"list": [item] * count}
    body = json.dumps(arguments, separators=(",", ":"))
    answer = site.ours("customer", "POST", "/tools/probe__echo", content=body, headers=JSON).json()
    assert site.wait_for_outcome("customer", answer)["result"] == arguments

    with connected(over_adapter(site, site.users["admin"])) as client:
        assert "artifact" in client.result("probe__echo", arguments)


def test_emoji_are_kept_in_a_utf8mb3_table(site):
    site.release("probe/echo", deduplicate_seconds=60)
    site.admin("POST", "/settings", {"keep_payloads": True})
    sent = {"🚲": "ü \\🚲🚲"}
    site.php(CHARSET % "utf8mb3")
    try:
        answers = [site.call("customer", "probe__echo", sent).json() for _ in range(2)]
        first = site.calls()[0]
    finally:
        site.php(CHARSET % "utf8mb4 COLLATE utf8mb4_unicode_520_ci")

    assert [(answer["result"], "repeat" in answer) for answer in answers] == [
        (sent, False),
        (sent, True),
    ]
    assert (first["arguments"], first["answer"]) == (sent, {"result": sent})
