"""The sidecar's OpenAPI document."""

import pytest

from support.capabilities import SHARED, write_probe


@pytest.fixture
def folder(tmp_path):
    return write_probe(tmp_path / "served", "notes", bridge={"storage": True}, sharing=SHARED)


def test_the_description_has_every_route_whole(start_sidecar, folder):
    answer = start_sidecar("process", folder).http.get("/openapi.json")
    document = answer.json()
    invoke = document["paths"]["/v1/invoke/{capability}/{tool}"]["post"]

    assert [parameter["name"] for parameter in invoke["parameters"]] == ["capability", "tool"]
    assert set(invoke["responses"]) == {"200", "202", "default"}
    assert "call_id" in document["components"]["schemas"]["CallRequest"]["properties"]
    for reference in answer.text.split('"#/components/schemas/')[1:]:
        assert reference.partition('"')[0] in document["components"]["schemas"]
    for path, operations in document["paths"].items():
        assert all(operation["description"] for operation in operations.values()), path
        assert "requestBody" in operations.get("post", {"requestBody": 1}) or path.endswith("/stop")
