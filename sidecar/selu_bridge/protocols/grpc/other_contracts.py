"""Contracts B and C, which Selu describes but does not call itself. See proto/variants.proto."""

import grpc

from selu_bridge.protocols.base import IncompatibleError, Invocation, Reply
from selu_bridge.protocols.grpc import variants_pb2 as other
from selu_bridge.protocols.grpc.contract import Contract, unary
from selu_kit import capability_pb2 as pb


class ContractB(Contract):
    """Like Selu's own, with another service name and other messages for uploads."""

    service = "/selu.capability.Capability"

    def _upload_chunk(self, filename: str, mime_type: str, data: bytes) -> bytes:
        chunk = other.UploadChunkB(filename=filename, mime_type=mime_type, data=data)
        return chunk.SerializeToString()

    def _upload_response(self, answer: bytes) -> other.UploadResponseB:
        return other.UploadResponseB.FromString(answer)


class ContractC(Contract):
    """Passes text in place of bytes. It has no files, so transfers end in UNIMPLEMENTED."""

    service = "/selu.capability.v1.CapabilityService"
    health_method = "HealthCheck"

    async def health(self, timeout: float) -> pb.HealthResponse:
        try:
            return await super().health(timeout)
        except grpc.aio.AioRpcError as error:
            if error.code() != grpc.StatusCode.UNIMPLEMENTED:
                raise
            return pb.HealthResponse(ready=True)

    async def invoke(self, invocation: Invocation, timeout: float) -> Reply:
        user = invocation.config.get("WP_USER_ID", invocation.pseudonym)
        request = other.InvokeRequestC(
            tool_name=invocation.tool,
            parameters=invocation.arguments.decode(),
            context={**invocation.config, "session_id": invocation.session, "user_id": user},
        )
        answer = await self._invoke(request.SerializeToString(), timeout=timeout)
        response = other.InvokeResponseC.FromString(answer)
        error = response.error or response.result or "The tool failed and did not say why."
        return Reply(response.result.encode(), "" if response.success else error)


async def detect_contract(channel: grpc.aio.Channel, timeout: float) -> Contract:
    """Finds out which contract a server speaks from the methods it has, without running one."""

    async def exists(path: str) -> bool:
        try:
            # This is no valid message, so the server rejects it before any handler runs.
            await unary(channel, path)(b"\xff", timeout=timeout)
        except grpc.aio.AioRpcError as error:
            if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                raise
            return error.code() != grpc.StatusCode.UNIMPLEMENTED
        return True

    if await exists(f"{ContractB.service}/Invoke"):
        return ContractB(channel)
    if not await exists(f"{ContractC.service}/Invoke"):
        raise IncompatibleError(
            "It speaks gRPC, but not the Healthcheck and Invoke of a Selu capability. Generate its "
            "server from proto/capability.proto."
        )
    if await exists(f"{ContractC.service}/InvokeStream"):
        raise IncompatibleError(
            "It speaks the contract of Selu's reference page (variant D: CapabilityService with "
            "InvokeStream), which names no tool and which Selu cannot call either. Generate its "
            "server from proto/capability.proto: parameters_json becomes args_json, HealthCheck "
            "becomes Healthcheck, and tool_name says which tool is meant."
        )
    return ContractC(channel)
