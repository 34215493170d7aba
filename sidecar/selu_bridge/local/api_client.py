"""An HTTP client for the API of the sidecar that runs from a state folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.remedies import remedy, sidecar_broke
from selu_bridge.state.folder import State
from selu_bridge.state.serving import ListenInfo
from selu_bridge.state.tenants import Tenants, active


def tenant_names(state: State) -> list[str]:
    return list(active(Tenants(state).read()))


@contextmanager
def connect(state: State, tenant: str, seconds: float | None = 30) -> Iterator[httpx.Client]:
    """Yields a client with the tenant's token. Any failure or error status raises BridgeError."""
    advice = remedy(
        "Start it with selu-bridge serve, or name its state folder with --state.",
        call=sidecar_broke(),
    )
    if not ListenInfo.exists(state):
        raise BridgeError(f"No sidecar has run from {state.folder}. {advice}")
    listening = ListenInfo.of(state)
    with listening.client(Tenants(state).token(tenant), seconds) as client:
        client.event_hooks = {"response": [_raise_for_error]}
        try:
            yield client
        except httpx.ConnectError as error:
            raise BridgeError(f"No sidecar answers at {listening.url}. {advice}") from error
        except httpx.HTTPError as error:
            raise BridgeError(f"The sidecar gave no answer ({type(error).__name__}).") from error


def _raise_for_error(response: httpx.Response) -> None:
    if response.is_success:
        return
    response.read()
    if response.status_code == 401:
        advice = remedy(
            "Give the same --state and SELU_BRIDGE_TOKEN as it was started with.",
            call="Name another folder with --keep.",
        )
        raise BridgeError(f"The sidecar refused this state folder's token. {advice}")
    try:
        message: Any = response.json()["error"]["message"]
    except (ValueError, KeyError, TypeError):
        message = f"What answers at {response.url.netloc.decode()} is no sidecar."
    raise BridgeError(message)
