"""Tests whether the cluster enforces the NetworkPolicy. Some clusters accept it but ignore it."""

import asyncio
from contextlib import AsyncExitStack, closing

from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.kubernetes import helper_script, spec
from selu_bridge.runtimes.kubernetes.cluster import Cluster
from selu_bridge.runtimes.kubernetes.helper_pods import helper_pod
from selu_bridge.runtimes.kubernetes.settings import Settings
from selu_bridge.state.replicas import Replica

# A network plugin can take a moment to apply its rules to a new pod.
_TRIES = 3


async def find_leaks(
    cluster: Cluster, settings: Settings, own: Replica, labels: dict[str, str]
) -> list[str]:
    """Returns the forbidden connections that worked, using a confined and an unconfined pod."""
    async with AsyncExitStack() as stack:
        inside, outside = [
            await stack.enter_async_context(
                helper_pod(
                    cluster, settings.helper_image, f"probe-{own.id}-{side}", labels | role, []
                )
            )
            for side, role in (("inside", spec.CONFINED), ("outside", {}))
        ]
        forbidden = await asyncio.start_server(lambda _, writer: writer.close(), own.host, 0)
        stack.enter_context(closing(forbidden))
        ports = (settings.proxy_port, forbidden.sockets[0].getsockname()[1])
        # Wait until the outside pod listens, or a failure to reach it would prove nothing.
        await outside.reaches()
        for tries_left in reversed(range(_TRIES)):
            has_proxy, *gets_out = await inside.reaches(
                *((own.host, port) for port in ports), (outside.host, helper_script.PORT)
            )
            [gets_in] = await outside.reaches((inside.host, helper_script.PORT))
            found = ["a confined pod reached more than the proxy"] * any(gets_out)
            found += ["another pod reached a confined one"] * gets_in
            if (has_proxy and not found) or not tries_left:
                break
            await asyncio.sleep(1)
    if not has_proxy:
        raise RuntimeFault(f"A confined pod cannot reach the proxy at {own.host}:{ports[0]}.")
    return found
