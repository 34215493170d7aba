"""Serves the API until a signal arrives, then lets calls finish."""

import asyncio
import contextlib
import gc
import logging
import signal
import socket
import ssl
from collections.abc import Callable, Coroutine, Iterator
from pathlib import Path

import uvicorn

from selu_bridge.api.app import create_app
from selu_bridge.calls.service import Service
from selu_bridge.errors import BridgeError
from selu_bridge.keyring import Keyring
from selu_bridge.replicas import Replicas
from selu_bridge.serving import Serving

log = logging.getLogger(__name__)

_FIRST = asyncio.FIRST_COMPLETED
_ANSWER_SECONDS = 2
# A cluster goes on sending requests to a replica for a moment after it has told it to stop.
_LINGER_SECONDS = 5


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn would raise the signal again at its end, before containers are removed."""
        yield


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise BridgeError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from error


def configure(
    service: Service, keyring: Keyring, serving: Serving, key: Path | None
) -> uvicorn.Config:
    certificate = serving.certificate
    config = uvicorn.Config(
        create_app(service, keyring, serving),
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        # The guard judges by the peer's address, so no header may change it.
        proxy_headers=False,
        server_header=False,
        ssl_certfile=certificate,
        ssl_keyfile=key,
        # Or a key that has one would make OpenSSL wait at a prompt.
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
    service: Service,
    config: uvicorn.Config,
    listener: socket.socket,
    chore: Callable[[], Coroutine[None, None, None]] | None = None,
) -> None:
    signals: asyncio.Queue[None] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, None)
    server = _Server(config)
    try:
        await service.open()
        if service.replicas:
            await asyncio.to_thread(service.replicas.arrive)
        # The collector would visit every imported object again and again, and each call's too.
        gc.freeze()
        gc.set_threshold(10_000)
        chores = [asyncio.create_task(chore())] if chore else []
        serving = asyncio.create_task(server.serve([listener]))
        await asyncio.wait([serving, asyncio.create_task(signals.get())], return_when=_FIRST)
        for task in chores:
            task.cancel()
        log.info("Stopping once the calls have ended. Another signal cuts them short.")

        async def finish() -> None:
            if service.replicas:
                await _hand_over(service, service.replicas)
            server.should_exit = True
            await asyncio.wait([serving])
            await service.finish_calls()

        endings = [asyncio.create_task(finish()), asyncio.create_task(signals.get())]
        await asyncio.wait(endings, timeout=service.limits.stop_seconds, return_when=_FIRST)
    finally:
        server.should_exit = True
        await service.close()
    # Calls that were cut short still have their answers to send.
    await asyncio.wait([serving], timeout=_ANSWER_SECONDS)
    if serving.done():
        serving.result()


async def _hand_over(service: Service, replicas: Replicas) -> None:
    """It listens meanwhile, to pass new calls on and to answer for its own."""
    await service.storage.finish()
    calls = asyncio.create_task(service.finish_calls())
    # With nobody to take its sites, it looks for a newcomer for as long as it has calls.
    while not await asyncio.to_thread(replicas.leave):
        if (await asyncio.wait([calls], timeout=0.5))[0]:
            return
    await asyncio.sleep(_LINGER_SECONDS)
    await service.finish_calls()
    await service.runtime.drain()
