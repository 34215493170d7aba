"""Moves slow work from the event loop to a thread."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, asynccontextmanager
from typing import TypeVar

_QUICK_BYTES = 64 * 1024

T = TypeVar("T")


async def offload_if_large(bytes_to_read: int, work: Callable[[], T]) -> T:
    """Runs `work` in a thread, unless it reads so little that a thread would cost more."""
    return work() if bytes_to_read <= _QUICK_BYTES else await asyncio.to_thread(work)


@asynccontextmanager
async def in_thread(manager: AbstractContextManager[T]) -> AsyncIterator[T]:
    """Enters and exits a blocking context manager in a thread. It is not told of exceptions."""
    entered = await asyncio.to_thread(manager.__enter__)
    try:
        yield entered
    finally:
        await asyncio.to_thread(manager.__exit__, None, None, None)
