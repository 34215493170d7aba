"""The ability names and MCP names that tools get."""

import re

import pytest

from selu_bridge.core.names import ability_name, mcp_name


@pytest.mark.parametrize(
    ("capability", "tool", "ability", "mcp"),
    [
        ("bike-workshop", "free_slots", "bike-workshop/free-slots", "bike-workshop__free_slots"),
        ("myShop", "getHTTPStatus2", "my-shop/get-http-status2", "my-shop__get_http_status2"),
        ("a.b_c", "_x--y ", "a-b-c/x-y", "a-b-c__x_y"),
    ],
)
def test_names(capability, tool, ability, mcp):
    assert (ability_name(capability, tool), mcp_name(capability, tool)) == (ability, mcp)


def test_long_names_are_cut_to_40_and_stay_distinct():
    names = {mcp_name("bring-shopping", f"saveItemBatchToTheShoppingList{n}") for n in range(2)}

    assert len(names) == 2
    assert all(re.fullmatch("bring-shopping__save_item_batch_t-[0-9a-f]{6}", n) for n in names)
    assert mcp_name("a" * 19, "b" * 19) == f"{'a' * 19}__{'b' * 19}"
