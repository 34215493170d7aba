"""The `ToolClient` for Selu's gRPC protocol."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import grpc
from google.protobuf.message import DecodeError

from selu_bridge.protocols import base
from selu_bridge.protocols.base import Introduction, Invocation, Reply, Upload
from selu_bridge.protocols.grpc.contract import Contract
from selu_bridge.protocols.grpc.other_contracts import detect_contract

# Room for the other fields of a message whose JSON is at the limit.
_FRAME_BYTES = 64 * 1024
# Selu accepts messages of this size, so a capability may send a file in chunks this large.
_SELU_MESSAGE_BYTES = 16 * 1024 * 1024
_CONNECT_SECONDS = 0.25
# A server chooses these to turn a request down. An exception in it gives UNKNOWN or INTERNAL.
_REFUSALS = {
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.NOT_FOUND,
    grpc.StatusCode.ALREADY_EXISTS,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.FAILED_PRECONDITION,
    grpc.StatusCode.OUT_OF_RANGE,
    grpc.StatusCode.UNAUTHENTICATED,
}


class GrpcClient:
    """One gRPC channel to one container."""

    introduction = Introduction()

    def __init__(self, capability_id: str, host: str, port: int, max_result_bytes: int) -> None:
        self._capability_id = capability_id
        self._address = (host, port)
        self._max_message_bytes = max(max_result_bytes + _FRAME_BYTES, _SELU_MESSAGE_BYTES)
        self._channel = grpc.aio.insecure_channel(
            f"{host}:{port}",
            options=[
                ("grpc.max_receive_message_length", self._max_message_bytes),
                # A shared pool would pass one container's back-off to the next at its address.
                ("grpc.use_local_subchannel_pool", 1),
                ("grpc.enable_http_proxy", 0),
                # A call that may have arrived is never sent again.
                ("grpc.enable_retries", 0),
                ("grpc.initial_reconnect_backoff_ms", 100),
                ("grpc.max_reconnect_backoff_ms", 200),
            ],
        )
        # The first health check replaces it if the server speaks another.
        self._contract = Contract(self._channel)

    @property
    def is_connected(self) -> bool:
        return self._channel.get_state() == grpc.ChannelConnectivity.READY

    async def is_listening(self) -> bool:
        # A plain socket, because a refused gRPC channel backs off for longer than a start takes.
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                _, writer = await asyncio.open_connection(*self._address)
        except OSError:
            return False
        writer.close()
        return True

    async def why_unready(self, timeout: float) -> str | None:
        try:
            try:
                health = await self._contract.health(timeout)
            except grpc.aio.AioRpcError as error:
                if error.code() != grpc.StatusCode.UNIMPLEMENTED:
                    raise
                self._contract = await detect_contract(self._channel, timeout)
                health = await self._contract.health(timeout)
        except grpc.aio.AioRpcError as error:
            return f"Healthcheck failed with {error.code().name}: {error.details()}"
        return None if health.ready else f"Healthcheck said: {health.message or 'not ready'}"

    async def reconnect(self, timeout: float) -> bool:
        try:
            await asyncio.wait_for(self._channel.channel_ready(), timeout)
        except TimeoutError:
            return False
        return True

    async def invoke(self, invocation: Invocation, timeout: float) -> Reply:
        async with self._translating_errors():
            return await self._contract.invoke(invocation, timeout)

    # Selu lists tools through an ordinary tool, which the invocation names.
    list_tools = invoke

    async def upload(self, upload: Upload, timeout: float) -> str:
        async with self._translating_errors():
            return await self._contract.upload(upload, timeout)

    async def download(self, artifact_id: str, timeout: float) -> AsyncIterator[bytes]:
        async with self._translating_errors():
            async for data in self._contract.download(artifact_id, timeout):
                yield data

    async def close(self) -> None:
        await self._channel.close()

    @asynccontextmanager
    async def _translating_errors(self) -> AsyncIterator[None]:
        try:
            yield
        except grpc.aio.AioRpcError as error:
            raise await self._translate(error.code(), error.details() or "") from error
        except DecodeError as error:
            message = f"The answer of {self._capability_id} does not follow proto/capability.proto."
            raise base.RequestCrashedError(message, "maybe") from error

    async def _translate(self, code: grpc.StatusCode, details: str) -> base.ClientError:
        if code == grpc.StatusCode.DEADLINE_EXCEEDED:
            return base.TimedOutError()
        # A server may send this code too. Only gRPC's own message names our limit.
        is_our_limit = f"vs. {self._max_message_bytes})" in details
        if code == grpc.StatusCode.RESOURCE_EXHAUSTED and is_our_limit:
            return base.ResultTooLargeError()
        message = f"The tool failed with {code.name}: {details}"
        if code in _REFUSALS:
            return base.RequestFailedError(message, "yes")
        if code not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
            return base.RequestCrashedError(message, "yes")
        # A tool can send these two codes itself. Its server then still answers a health check.
        if self.is_connected and await self.why_unready(1) is None:
            return base.RequestCrashedError(message, "maybe")
        return base.ConnectionLostError()
