"""Finds out whether the cluster enforces the NetworkPolicy. Some only accept it."""

import asyncio
from contextlib import AsyncExitStack, closing

from selu_bridge.replicas import Replica
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.kubernetes import errand, spec
from selu_bridge.runtimes.kubernetes.cluster import Cluster
from selu_bridge.runtimes.kubernetes.helpers import helper
from selu_bridge.runtimes.kubernetes.settings import Settings

# A network plugin can take a moment to apply its rules to a new pod.
_TRIES = 3


async def leaks(
    cluster: Cluster, settings: Settings, own: Replica, labels: dict[str, str]
) -> list[str]:
    """What got through that must not. One pod is confined like a capability, and one is not."""
    async with AsyncExitStack() as stack:
        inside, outside = [
            await stack.enter_async_context(
                helper(cluster, settings.helper_image, f"probe-{own.id}-{side}", labels | role, [])
            )
            for side, role in (("inside", spec.CONFINED), ("outside", {}))
        ]
        bait = await asyncio.start_server(lambda _, writer: writer.close(), own.host, 0)
        stack.enter_context(closing(bait))
        ports = (settings.proxy_port, bait.sockets[0].getsockname()[1])
        # So that it listens before anything is concluded from its silence.
        await outside.reaches()
        for tries_left in reversed(range(_TRIES)):
            has_proxy, *gets_out = await inside.reaches(
                *((own.host, port) for port in ports), (outside.host, errand.PORT)
            )
            [gets_in] = await outside.reaches((inside.host, errand.PORT))
            found = ["a confined pod reached more than the proxy"] * any(gets_out)
            found += ["another pod reached a confined one"] * gets_in
            if (has_proxy and not found) or not tries_left:
                break
            await asyncio.sleep(1)
    if not has_proxy:
        raise RuntimeFault(f"A confined pod cannot reach the proxy at {own.host}:{ports[0]}.")
    return found
