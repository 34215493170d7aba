"""Tools that a capability lists at run time, not in its manifest."""

import json

import pytest

from support import eventually
from support.capabilities import QUIRKY, write_probe

REQUEST = {"name": "request", "description": "Describes it.", "input_schema": {"type": "object"}}
CREDENTIALS = [{"name": "LIST", "scope": "system"}, {"name": "OWN", "scope": "user"}]


@pytest.fixture(autouse=True)
def shop(tmp_path):
    write_probe(tmp_path, "shop", QUIRKY, tool_source="dynamic", tools=[], credentials=CREDENTIALS)


def sync(site, listing):
    """The fixture lists whatever its system credential spells backwards."""
    site.configure("shop", "credentials", {"LIST": json.dumps(listing)[::-1]})
    answer = site.admin("POST", "/sync")
    return [a["name"] for a in answer["abilities"]], [p["message"] for p in answer["problems"]]


@pytest.mark.slow
def test_tools_are_discovered_with_the_sites_credentials_in_a_throwaway_container(
    site, serve, best_runtime
):
    api = serve(runtime=best_runtime)
    assert "needs the credential LIST" in site.admin("GET", "/abilities")["problems"][0]["message"]
    save = REQUEST | {"name": "saveItem", "recommended_policy": "allow"}

    assert sync(site, [REQUEST, save]) == (["shop/request", "shop/save-item"], [])
    assert [site.ability(f"shop/{name}")["exposure"] for name in ("request", "save-item")] == [
        "off",
        "internal",
    ]
    if api.runtime == "docker":
        eventually(lambda: api.containers() == [])

    site.release("shop/request")
    site.ours("customer", "POST", "/credentials/shop", {"OWN": "my own"})
    assert site.result("customer", "shop__request")["number"] == 1
    assert api.error("shop/request", site="another")["code"] == "unknown_tool"


@pytest.mark.slow
def test_the_last_good_list_survives_a_failed_refresh_and_a_restart(site, serve):
    api = serve()
    sync(site, [REQUEST])
    api.stop()
    api.start()

    for broken in ({"tools": [REQUEST]}, [REQUEST, REQUEST], {"error": "Backend down."}):
        abilities, [problem] = sync(site, broken)
        assert abilities == ["shop/request"]
        assert "those of its last list stay" in problem
    assert "Backend down." in problem
    assert sync(site, []) == ([], [])
