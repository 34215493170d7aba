"""Moves slow work from the event loop to a thread."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, asynccontextmanager
from functools import cache
from typing import TypeVar

_QUICK_BYTES = 64 * 1024
_THREADS_PER_TENANT = 3

T = TypeVar("T")


async def offload_if_large(bytes_to_read: int, work: Callable[[], T]) -> T:
    """Runs `work` in a thread, unless it reads so little that a thread would cost more."""
    return work() if bytes_to_read <= _QUICK_BYTES else await asyncio.to_thread(work)


async def offload_long(tenant: str, work: Callable[[], T]) -> T:
    """Runs work that can take minutes on the tenant's own threads. Calls need the default ones."""
    return await asyncio.get_running_loop().run_in_executor(_threads_of(tenant), work)


@cache
def _threads_of(tenant: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_THREADS_PER_TENANT, f"tenant-{tenant}")


@asynccontextmanager
async def in_thread(manager: AbstractContextManager[T]) -> AsyncIterator[T]:
    """Enters and exits a blocking context manager in a thread. It is not told of exceptions."""
    entered = await asyncio.to_thread(manager.__enter__)
    try:
        yield entered
    finally:
        await asyncio.to_thread(manager.__exit__, None, None, None)
