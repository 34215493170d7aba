"""Which credentials are masked in a container's answers and log."""

import asyncio

import pytest

from selu_bridge.pool import container_secrets
from selu_bridge.pool.container_secrets import ContainerSecrets


@pytest.mark.parametrize(("is_shared", "earlier"), [(True, "first-key"), (False, "[hidden]")])
def test_earlier_values_mask_answers_only_in_a_users_own_container(is_shared, earlier):
    given = ContainerSecrets(["gateway"], is_shared)
    given.add("ann", ["first-key"])

    assert given.add("ann", ["new-key"]).text("gateway new-key first-key").split() == [
        "[hidden]",
        "[hidden]",
        earlier,
    ]


def test_the_log_hides_every_users_latest_values_within_a_bound(monkeypatch):
    monkeypatch.setattr(container_secrets, "KEEP_USERS", 2)
    given = ContainerSecrets([], is_shared=True)
    for user in ("cem", "ann"):
        given.add(user, [f"{user}-key"])
    for number in range(20):
        given.add("bob", [f"bob-{number:02}"])

    logged = asyncio.run(given.for_log("cem-key ann-key bob-00 bob-18 bob-19"))
    assert logged == "cem-key [hidden] bob-00 [hidden] [hidden]"
