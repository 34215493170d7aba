"""The routes declare their arguments, and refuse what the declarations exclude."""

import re

import pytest


def declared(site, route):
    endpoints = site.ours("admin", "OPTIONS", route).json()["endpoints"]
    return next(endpoint["args"] for endpoint in endpoints if "POST" in endpoint["methods"])


def wrong_values(schema):
    yield "x" * (schema["maxLength"] + 1) if "maxLength" in schema else "neither"
    if "minimum" in schema:
        yield from (schema["minimum"] - 1, schema["maximum"] + 1, str(schema["minimum"]))


def test_every_path_parameter_and_argument_is_described(site):
    routes = site.ours("admin", "GET", "").json()["routes"]
    del routes["/selu-bridge/v1"]

    assert len(routes) > 20
    for route, about in routes.items():
        for endpoint in about["endpoints"]:
            arguments = dict(endpoint["args"])
            assert set(re.findall(r"\?P<(\w+)>", route)) <= arguments.keys(), route
            assert all({"type", "description"} <= each.keys() for each in arguments.values()), route


def test_the_settings_route_declares_what_it_shows(site):
    assert declared(site, "/settings").keys() == site.admin("GET", "/settings").keys()


@pytest.mark.parametrize(
    "route",
    [
        "/settings",
        "/abilities/probe/echo",
        "/capabilities/probe/follow",
        "/capabilities/probe/hosts",
    ],
)
def test_a_value_outside_its_declaration_is_refused_by_name(site, route):
    fields = {name: schema for name, schema in declared(site, route).items() if name != "name"}

    assert fields
    for name, schema in fields.items():
        for value in wrong_values(schema):
            refusal = site.ours("admin", "POST", route, {name: value}).json()
            assert refusal["code"] == "selu_bridge_invalid_request", (name, value)
            assert refusal["message"].startswith(name)


def test_a_stranger_is_refused_before_any_argument_is_checked(site):
    assert site.ours(None, "POST", "/settings", {"retention_days": "many"}).status_code == 401


def test_a_tool_may_have_an_argument_called_name(site):
    site.release("probe/echo")

    assert site.result("customer", "probe__echo", {"name": [1]}) == {"name": [1]}


@pytest.mark.parametrize("body", [7, "text", True])
@pytest.mark.parametrize("route", ["/settings", "/abilities/probe/echo", "/tools/probe__echo"])
def test_a_body_that_is_one_value_is_refused_without_a_php_warning(site, route, body):
    site.release("probe/echo")

    refusal = site.ours("admin", "POST", route, body)

    assert (refusal.status_code, "object" in refusal.json()["message"]) == (400, True)
    assert site.ours(None, "POST", route, body).status_code == 401
