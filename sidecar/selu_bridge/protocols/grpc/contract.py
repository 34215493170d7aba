"""The gRPC methods of proto/capability.proto."""

from collections.abc import AsyncIterator

import grpc

from selu_bridge.core import jsontext
from selu_bridge.protocols.base import Invocation, Reply, RequestFailedError, Upload
from selu_bridge.protocols.grpc import variants_pb2 as other
from selu_kit import capability_pb2 as pb

# The protocol has no field for it, so this is how the kit reports an exception.
_CRASH = "The tool broke: "


def unary(channel: grpc.aio.Channel, path: str) -> "grpc.aio.UnaryUnaryMultiCallable[bytes, bytes]":
    return channel.unary_unary(path)


class Contract:
    """The gRPC service that Selu itself and every published capability speak."""

    service = "/selu.capability.v1.Capability"
    health_method = "Healthcheck"

    def __init__(self, channel: grpc.aio.Channel) -> None:
        self._channel = channel
        self._invoke = unary(channel, f"{self.service}/Invoke")

    async def health(self, timeout: float) -> pb.HealthResponse:
        ask = unary(self._channel, f"{self.service}/{self.health_method}")
        return pb.HealthResponse.FromString(await ask(b"", timeout=timeout))

    async def invoke(self, invocation: Invocation, timeout: float) -> Reply:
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
        return Reply(
            response.result_json, response.error, has_crashed=response.error.startswith(_CRASH)
        )

    async def upload(self, upload: Upload, timeout: float) -> str:
        async def messages() -> AsyncIterator[bytes]:
            filename, mime_type = upload.filename, upload.mime_type
            async for data in upload.chunks:
                yield self._upload_chunk(filename, mime_type, data)
                filename = mime_type = ""

        send: grpc.aio.StreamUnaryMultiCallable[bytes, bytes]
        send = self._channel.stream_unary(f"{self.service}/UploadInputArtifact")
        response = self._upload_response(await send(messages(), timeout=timeout))
        if response.error or not response.capability_artifact_id:
            raise RequestFailedError(response.error or "It gave the file no id.", "yes")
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
                    raise RequestFailedError(chunk.error, "yes")
                yield chunk.data
                if chunk.done:
                    return
        finally:
            call.cancel()

    def _upload_chunk(self, filename: str, mime_type: str, data: bytes) -> bytes:
        return pb.UploadChunk(filename=filename, mime_type=mime_type, data=data).SerializeToString()

    def _upload_response(self, answer: bytes) -> pb.UploadResponse | other.UploadResponseB:
        return pb.UploadResponse.FromString(answer)
