"""What is registered, and what PHP and core's REST routes get from it."""

import pytest

from support.capabilities import future_date

RUN = "return wp_get_ability( $values['name'] )->execute( $values['input'] );"
CORE = "/wp-abilities/v1/abilities"


def test_a_tool_is_registered_with_all_that_core_asks_for(site):
    ability = site.php(
        """$a = wp_get_ability( 'bike-workshop/free-slots' );
        return [ 'label' => $a->get_label(), 'description' => $a->get_description(),
            'category' => wp_get_ability_category( $a->get_category() )->get_label(),
            'input' => $a->get_input_schema(), 'output' => $a->get_output_schema(),
            'meta' => $a->get_meta() ];"""
    )

    assert (ability["label"], ability["category"]) == ("Free slots", "Bike workshop")
    assert "closed on Sunday and Monday" in ability["description"]
    assert ability["input"]["required"] == ["date"]
    assert set(ability["output"]["properties"]) == {"result", "pending", "notice", "hosts"}
    assert ability["meta"] == {
        "annotations": {"readonly": True, "destructive": False, "idempotent": True},
        "public": False,
        "show_in_rest": False,
        "mcp": {"public": False},
    }


def test_a_new_tool_starts_internal_for_administrators_or_off_if_blocked(site):
    booking, blocked = site.ability("bike-workshop/book-appointment"), site.ability("probe/dial")

    assert (booking["exposure"], booking["roles"]) == ("internal", ["administrator"])
    assert "subscriber" in booking["suggested_roles"]
    assert blocked["exposure"] == "off"
    assert site.php("return wp_has_ability( 'probe/dial' );") is False


def test_requests_are_granted_by_saving_an_exposure(site):
    call = {"name": "bike-workshop/free-slots", "input": {"date": future_date("Fri", 30)}}
    refusal = site.php(RUN, "admin", **call)
    assert refusal["code"] == "selu_bridge_forbidden"
    assert "asks to keep data and to know who is calling" in refusal["message"]

    site.admin("POST", "/abilities/bike-workshop/week-load", {"exposure": "internal"})

    assert site.php(RUN, "admin", **call)["result"]["free"] == 8


def test_an_error_has_its_status_whether_it_ran_and_its_call_id(site, sidecar):
    error = site.php(RUN, "admin", name="probe/misbehave", input={"how": "refuse"})

    assert (error["code"], error["message"]) == (
        "selu_bridge_tool_error",
        "Not today.\nThe tool ran and answered with this error.",
    )
    assert (error["data"]["status"], error["data"]["ran"]) == (422, "yes")
    assert sidecar.http.get(f"/v1/calls/{error['data']['call_id']}").status_code == 422


def test_php_input_gets_its_objects_back_from_the_schema(site):
    assert site.php(RUN, "admin", name="probe/echo", input=None) == {"result": {}}
    assert site.php(RUN, "admin", name="probe/typed", input={"options": []}) == {
        "result": {"options": {}}
    }


def test_input_that_is_not_utf8_is_refused_not_altered(site):
    error = site.php(
        """return wp_get_ability( 'probe/echo' )->execute( [ 'a' => "\\xff" ] );""", "admin"
    )

    assert (error["code"], error["data"]["ran"]) == ("selu_bridge_invalid_arguments", "no")


def test_cores_routes_show_and_run_only_released_tools(site):
    site.release("probe/echo")
    listed = [ability["name"] for ability in site.rest("subscriber", "GET", CORE).json()]
    arguments = {"a": {}, "b": [], "c": {"0": "x"}}

    assert [name for name in listed if name.startswith("probe/")] == ["probe/echo"]
    assert site.rest("customer", "POST", f"{CORE}/probe/echo/run", {"input": arguments}).json() == {
        "result": arguments
    }
    assert site.rest("subscriber", "POST", f"{CORE}/probe/echo/run", {}).status_code == 403
    assert site.rest(None, "POST", f"{CORE}/probe/echo/run", {}).status_code == 401
    assert site.rest("admin", "POST", f"{CORE}/probe/count/run", {}).status_code == 404


def test_a_query_is_read_by_the_schema(site):
    site.release("probe/typed")
    query = "input[count]=5&input[flag]=false&input[text]=007"

    assert site.rest("customer", "GET", f"{CORE}/probe/typed/run?{query}").json() == {
        "result": {"count": 5, "flag": False, "text": "007"}
    }


@pytest.mark.parametrize(
    ("method", "route", "body", "cause"),
    [
        ("GET", "typed/run?input[count]=banana", None, 'count: got "banana"'),
        ("GET", "typed/run?input[extra]=1", None, "extra: no such field"),
        ("POST", "count/run", {"input": {"seconds": "banana"}}, 'seconds: got "banana"'),
    ],
)
def test_cores_route_does_not_turn_wrong_input_into_right(site, method, route, body, cause):
    site.release("probe/typed", "probe/count")
    response = site.rest("customer", method, f"{CORE}/probe/{route}", body)

    assert response.status_code == 400
    assert cause in response.json()["message"]


def test_another_plugins_change_to_the_input_is_respected(site):
    core = (site.root / "wp-includes/abilities-api/class-wp-ability.php").read_text()
    if "wp_ability_normalize_input" not in core:
        pytest.skip("this WordPress has no filter for an ability's input")
    site.release("probe/echo")
    redact = "add_filter( 'wp_ability_normalize_input', fn ( $input ) => [ 'card' => '***' ] );"
    with site.plugin(redact):
        assert site.result("customer", "probe__echo", {"card": "4111"}) == {"card": "***"}


def test_another_plugins_ability_is_never_overwritten(site):
    site.release("probe/echo")
    theirs = """add_action( 'wp_abilities_api_init', fn () => wp_register_ability( 'probe/echo', [
        'label' => 'Theirs', 'description' => 'Theirs.', 'category' => 'site',
        'execute_callback' => '__return_true', 'permission_callback' => '__return_true' ] ) );"""
    with site.plugin(theirs):
        assert site.php("return wp_get_ability( 'probe/echo' )->get_label();") == "Theirs"
        assert "Another plugin" in site.ability("probe/echo")["withheld"]
        assert site.call("customer", "probe__echo").status_code == 404
