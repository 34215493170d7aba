"""The three contracts that we speak, each as the calls that the client needs."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field

import grpc

from selu_bridge import jsontext
from selu_bridge.errors import BridgeError
from selu_bridge.wire import variants_pb2 as other
from selu_kit import capability_pb2 as pb


class WireError(BridgeError):
    """The capability turned down a transfer, or speaks no contract of ours."""


@dataclass(frozen=True)
class Invocation:
    capability_id: str
    tool: str
    arguments: bytes
    config: Mapping[str, str] = field(repr=False)
    session: str
    thread: str
    # Tells users apart without saying who they are.
    pseudonym: str


@dataclass(frozen=True)
class Upload:
    filename: str
    mime_type: str
    # At least one, even for an empty file.
    chunks: AsyncIterator[bytes]


def _unary(
    channel: grpc.aio.Channel, path: str
) -> "grpc.aio.UnaryUnaryMultiCallable[bytes, bytes]":
    return channel.unary_unary(path)


class VariantA:
    """The contract of Selu itself and of every published capability."""

    service = "/selu.capability.v1.Capability"
    health_method = "Healthcheck"

    def __init__(self, channel: grpc.aio.Channel) -> None:
        self._channel = channel
        self._invoke = _unary(channel, f"{self.service}/Invoke")

    async def health(self, timeout: float) -> pb.HealthResponse:
        ask = _unary(self._channel, f"{self.service}/{self.health_method}")
        return pb.HealthResponse.FromString(await ask(b"", timeout=timeout))

    async def invoke(self, invocation: Invocation, timeout: float) -> tuple[bytes, str]:
        """The result and the error text."""
        request = pb.InvokeRequest(
            tool_name=invocation.tool,
            args_json=invocation.arguments,
            config_json=jsontext.encode_own(invocation.config),
            session_id=invocation.session,
            capability_id=invocation.capability_id,
            thread_id=invocation.thread,
        )
        answer = await self._invoke(request.SerializeToString(), timeout=timeout)
        response = pb.InvokeResponse.FromString(answer)
        return response.result_json, response.error

    async def upload(self, upload: Upload, timeout: float) -> str:
        """Returns the capability's id for the file."""

        async def messages() -> AsyncIterator[bytes]:
            filename, mime_type = upload.filename, upload.mime_type
            async for data in upload.chunks:
                yield self._upload_chunk(filename, mime_type, data)
                filename = mime_type = ""

        send: grpc.aio.StreamUnaryMultiCallable[bytes, bytes]
        send = self._channel.stream_unary(f"{self.service}/UploadInputArtifact")
        response = self._upload_response(await send(messages(), timeout=timeout))
        if response.error or not response.capability_artifact_id:
            raise WireError(response.error or "It gave the file no id.")
        return response.capability_artifact_id

    async def download(self, artifact_id: str, timeout: float) -> AsyncIterator[bytes]:
        request = pb.DownloadRequest(capability_artifact_id=artifact_id).SerializeToString()
        fetch: grpc.aio.UnaryStreamMultiCallable[bytes, bytes]
        fetch = self._channel.unary_stream(f"{self.service}/DownloadOutputArtifact")
        call = fetch(request, timeout=timeout)
        try:
            async for message in call:
                chunk = pb.DownloadChunk.FromString(message)
                if chunk.error:
                    raise WireError(chunk.error)
                yield chunk.data
                if chunk.done:
                    return
        finally:
            call.cancel()

    def _upload_chunk(self, filename: str, mime_type: str, data: bytes) -> bytes:
        return pb.UploadChunk(filename=filename, mime_type=mime_type, data=data).SerializeToString()

    def _upload_response(self, answer: bytes) -> pb.UploadResponse | other.UploadResponseB:
        return pb.UploadResponse.FromString(answer)


class VariantB(VariantA):
    service = "/selu.capability.Capability"

    def _upload_chunk(self, filename: str, mime_type: str, data: bytes) -> bytes:
        chunk = other.UploadChunkB(filename=filename, mime_type=mime_type, data=data)
        return chunk.SerializeToString()

    def _upload_response(self, answer: bytes) -> other.UploadResponseB:
        return other.UploadResponseB.FromString(answer)


class VariantC(VariantA):
    """It has no files, so the inherited transfers end in UNIMPLEMENTED."""

    service = "/selu.capability.v1.CapabilityService"
    health_method = "HealthCheck"

    async def health(self, timeout: float) -> pb.HealthResponse:
        try:
            return await super().health(timeout)
        except grpc.aio.AioRpcError as error:
            if error.code() != grpc.StatusCode.UNIMPLEMENTED:
                raise
            return pb.HealthResponse(ready=True)

    async def invoke(self, invocation: Invocation, timeout: float) -> tuple[bytes, str]:
        user = invocation.config.get("WP_USER_ID", invocation.pseudonym)
        request = other.InvokeRequestC(
            tool_name=invocation.tool,
            parameters=invocation.arguments.decode(),
            context={**invocation.config, "session_id": invocation.session, "user_id": user},
        )
        answer = await self._invoke(request.SerializeToString(), timeout=timeout)
        response = other.InvokeResponseC.FromString(answer)
        error = response.error or response.result or "The tool failed and did not say why."
        return response.result.encode(), "" if response.success else error


async def recognise(channel: grpc.aio.Channel, timeout: float) -> VariantA:
    """Finds the contract by the methods that exist, and runs none of them."""

    async def exists(path: str) -> bool:
        try:
            # No message can be read from this, so a server turns it down before its handler.
            await _unary(channel, path)(b"\xff", timeout=timeout)
        except grpc.aio.AioRpcError as error:
            if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                raise
            return error.code() != grpc.StatusCode.UNIMPLEMENTED
        return True

    if await exists(f"{VariantB.service}/Invoke"):
        return VariantB(channel)
    if not await exists(f"{VariantC.service}/Invoke"):
        raise WireError(
            "It speaks gRPC, but not the Healthcheck and Invoke of a Selu capability. Generate its "
            "server from proto/capability.proto."
        )
    if await exists(f"{VariantC.service}/InvokeStream"):
        raise WireError(
            "It speaks the contract of Selu's reference page (variant D: CapabilityService with "
            "InvokeStream), which names no tool and which Selu cannot call either. Generate its "
            "server from proto/capability.proto: parameters_json becomes args_json, HealthCheck "
            "becomes Healthcheck, and tool_name says which tool is meant."
        )
    return VariantC(channel)
