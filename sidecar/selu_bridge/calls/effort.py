"""Keeps long work off the event loop, and spares short work the cost of a thread."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, asynccontextmanager
from typing import TypeVar

_QUICK_BYTES = 64 * 1024

T = TypeVar("T")


async def sized(bytes_to_read: int, work: Callable[[], T]) -> T:
    return work() if bytes_to_read <= _QUICK_BYTES else await asyncio.to_thread(work)


@asynccontextmanager
async def in_thread(manager: AbstractContextManager[T]) -> AsyncIterator[T]:
    """For one that only sets something up and takes it down, and waits for the disk to do so."""
    entered = await asyncio.to_thread(manager.__enter__)
    try:
        yield entered
    finally:
        await asyncio.to_thread(manager.__exit__, None, None, None)
