"""How the routes read bodies and parameters, on a sidecar inside the test's process."""

import pytest

from support.fakes import fake_sidecar

pytestmark = pytest.mark.anyio


@pytest.fixture
async def http(tmp_path):
    async with fake_sidecar(tmp_path) as app, app.http() as client:
        yield client


@pytest.mark.parametrize("label", [None, "application/x-www-form-urlencoded", "text/plain"])
async def test_a_body_is_json_however_it_is_labelled(http, label):
    headers = {"Content-Type": label} if label else {}
    answer = await http.post("/v1/invoke/fake/read", content='{"call_id": "a"}', headers=headers)

    assert answer.json()["meta"]["call_id"] == "a"


@pytest.mark.parametrize("route", ["invoke/fake/read", "catalog", "capabilities/fake/restart"])
async def test_an_empty_body_means_the_defaults(http, route):
    assert (await http.post(f"/v1/{route}")).status_code == 200


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("POST /v1/lint", "", "name: Field required."),
        ("POST /v1/catalog", "[]", "The body: Input should be an object."),
        ("POST /v1/catalog", '{"site": 1}', "site: Input should be a valid string."),
        ("GET /v1/catalog", '{"site": 1}', "site: Input should be a valid string."),
        ("GET /v1/capabilities/fake?site=", "", "site: String should match"),
        ("POST /v1/files?user=a%0Ab", "a file", "user: String should match"),
        ("POST /v1/packages/inspect?locale=", "", "locale: String should match"),
    ],
)
async def test_a_bad_field_is_named(http, route, body, cause):
    answer = await http.request(*route.split(), content=body)
    error = answer.json()["error"]

    assert (answer.status_code, error["code"], error["ran"]) == (400, "invalid_request", "no")
    assert error["message"].startswith(cause)


async def test_the_description_says_which_routes_need_the_token(http):
    document = (await http.get("/openapi.json")).json()
    needs = {
        path: operation.get("security", document["security"])
        for path, operations in document["paths"].items()
        for operation in operations.values()
    }

    assert needs.pop("/healthz") == []
    assert all(security == [{"token": []}] for security in needs.values())
