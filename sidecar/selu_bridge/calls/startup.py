"""Waits for a started capability to become ready."""

import asyncio
import time

from selu_bridge.runtimes.base import Instance, NotReady
from selu_bridge.wire.client import Client
from selu_bridge.wire.variants import WireError

_POLL_SECONDS = 0.005
_INSPECT_SECONDS = 0.25
_CHECK_SECONDS = 5


async def await_ready(name: str, instance: Instance, client: Client, seconds: float) -> None:
    next_inspection = time.monotonic() + _INSPECT_SECONDS
    cause, reason = f"Nothing listens on port {instance.port}.", None
    try:
        # Around the checks rather than in them: one that the end cuts short tells nothing.
        async with asyncio.timeout(seconds):
            while True:
                if time.monotonic() >= next_inspection:
                    next_inspection = time.monotonic() + _INSPECT_SECONDS
                    if ending := await instance.ending():
                        raise NotReady(f"{name} {ending} while starting.")
                # The port first: a refused gRPC channel backs off for longer than a start takes.
                if await _is_listening(instance):
                    cause = "Healthcheck gave no answer."
                    if (reason := await client.why_unready(_CHECK_SECONDS)) is None:
                        return
                await asyncio.sleep(_POLL_SECONDS if reason is None else 0.1)
    except WireError as error:
        raise NotReady(f"{name} cannot be called. {error}") from error
    except TimeoutError:
        raise NotReady(f"{name} was not ready within {seconds:g} s. {reason or cause}") from None


async def _is_listening(instance: Instance) -> bool:
    try:
        async with asyncio.timeout(_INSPECT_SECONDS):
            _, writer = await asyncio.open_connection(instance.host, instance.port)
    except OSError:
        return False
    writer.close()
    return True
