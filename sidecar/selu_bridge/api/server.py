"""Serves the API until a signal arrives, then lets calls finish."""

import asyncio
import contextlib
import gc
import logging
import signal
import socket
import ssl
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager
from pathlib import Path

import uvicorn

from selu_bridge.api.authentication import Authentication
from selu_bridge.application import Application
from selu_bridge.core.errors import BridgeError

log = logging.getLogger(__name__)

_LAST_ANSWERS_SECONDS = 2


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leaves signals to us. Uvicorn would re-raise one before the containers are removed."""
        yield


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise BridgeError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from error


def configure(api: Authentication, certificate: Path | None, key: Path | None) -> uvicorn.Config:
    config = uvicorn.Config(
        api,
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        # Authentication looks at the peer's address, so no header may change it.
        proxy_headers=False,
        server_header=False,
        ssl_certfile=certificate,
        ssl_keyfile=key,
        # Without any password, an encrypted key would make OpenSSL wait at a prompt.
        ssl_keyfile_password="none",  # noqa: S106
    )
    try:
        config.load()
    except ssl.SSLError as error:
        raise BridgeError(
            f"Cannot use {certificate} for TLS. It must be PEM, with its own key and no password."
        ) from error
    return config


async def serve(
    app: Application,
    config: uvicorn.Config,
    listener: socket.socket,
    while_serving: AbstractAsyncContextManager[None],
) -> None:
    """`while_serving` is entered before the first request, and left when a signal arrives."""
    signals: asyncio.Queue[None] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, None)
    server, entered = _Server(config), contextlib.AsyncExitStack()

    async def until_signal(task: asyncio.Task[None], timeout: float | None = None) -> None:
        either = [task, asyncio.create_task(signals.get())]
        await asyncio.wait(either, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)

    async def finish() -> None:
        await entered.aclose()
        server.should_exit = True
        await asyncio.wait([serving])
        await app.finish_calls()

    try:
        await app.open()
        await entered.enter_async_context(while_serving)
        # Keeps the garbage collector from scanning the imported objects at each collection.
        gc.freeze()
        gc.set_threshold(10_000)
        serving = asyncio.create_task(server.serve([listener]))
        await until_signal(serving)
        log.info("Stopping once the calls have ended. Another signal cuts them short.")
        await until_signal(asyncio.create_task(finish()), app.limits.stop_seconds)
    finally:
        server.should_exit = True
        await app.close()
    # Calls that were cut short still have their answers to send.
    await asyncio.wait([serving], timeout=_LAST_ANSWERS_SECONDS)
    if serving.done():
        serving.result()
