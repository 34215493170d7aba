"""Helpers for moving bytes between two connections."""

import asyncio
from asyncio import StreamReader, StreamWriter
from collections.abc import Callable, Coroutine

CHUNK_BYTES = 64 * 1024


async def write(writer: StreamWriter, data: bytes) -> None:
    # Writing to a closed transport is a RuntimeError in uvloop, and callers expect an OSError.
    if writer.is_closing():
        raise ConnectionResetError("the connection was closed")
    writer.write(data)
    await writer.drain()


def write_eof(writer: StreamWriter) -> None:
    if not writer.is_closing():
        writer.write_eof()


async def copy(
    source: StreamReader, target: StreamWriter, on_data: Callable[[], None] = lambda: None
) -> None:
    while data := await source.read(CHUNK_BYTES):
        on_data()
        await write(target, data)
    write_eof(target)


async def race(until: str, *jobs: Coroutine[None, None, None]) -> None:
    """Runs the jobs as `asyncio.wait(return_when=until)`, cancels the rest and raises failures."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=until)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()
