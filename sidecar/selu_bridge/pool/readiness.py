"""Waits until a started capability can take calls."""

import asyncio
import time

from selu_bridge.protocols.base import IncompatibleError, ToolClient
from selu_bridge.runtimes.base import Instance, NotReady

_LISTENING_POLL_SECONDS = 0.005
_HEALTH_POLL_SECONDS = 0.1
_EXIT_POLL_SECONDS = 0.25
_HEALTH_TIMEOUT_SECONDS = 5


async def await_ready(name: str, instance: Instance, client: ToolClient, seconds: float) -> None:
    """Raises NotReady if it exits, speaks another protocol, or is not ready in time."""
    next_exit_check = time.monotonic() + _EXIT_POLL_SECONDS
    cause, reason = f"Nothing listens on port {instance.port}.", None
    try:
        # One limit around the loop, so that a check which it cuts short replaces no earlier reason.
        async with asyncio.timeout(seconds):
            while True:
                if time.monotonic() >= next_exit_check:
                    next_exit_check = time.monotonic() + _EXIT_POLL_SECONDS
                    if ending := await instance.ending():
                        raise NotReady(f"{name} {ending} while starting.")
                if await client.is_listening():
                    cause = "Healthcheck gave no answer."
                    if (reason := await client.why_unready(_HEALTH_TIMEOUT_SECONDS)) is None:
                        return
                await asyncio.sleep(_HEALTH_POLL_SECONDS if reason else _LISTENING_POLL_SECONDS)
    except IncompatibleError as error:
        raise NotReady(f"{name} cannot be called. {error}") from error
    except TimeoutError:
        raise NotReady(f"{name} was not ready within {seconds:g} s. {reason or cause}") from None
