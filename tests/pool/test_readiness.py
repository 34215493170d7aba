"""The error for a capability that listens but is not ready in time."""

import asyncio
from types import SimpleNamespace

import grpc
import pytest

from selu_bridge.pool.readiness import await_ready
from selu_bridge.protocols.grpc.client import GrpcClient
from selu_bridge.runtimes.base import NotReady
from selu_kit.capability_pb2 import HealthResponse


async def refusal_after(answers):
    """Its health check gives these answers, and then hangs."""

    async def health(_request, _context):
        if not answers:
            await asyncio.Event().wait()
        return HealthResponse(message=answers.pop(0)).SerializeToString()

    methods = {"Healthcheck": grpc.unary_unary_rpc_method_handler(health)}
    service = grpc.method_handlers_generic_handler("selu.capability.v1.Capability", methods)
    server = grpc.aio.server(handlers=[service])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    instance = SimpleNamespace(host="127.0.0.1", port=port, ending=lambda: asyncio.sleep(0))
    client = GrpcClient("slow", instance.host, port, 1000)
    try:
        with pytest.raises(NotReady) as refusal:
            await await_ready("slow", instance, client, 3)
    finally:
        await client.close()
        await server.stop(None)
    return str(refusal.value)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [([], "Healthcheck gave no answer."), (["No database."], "Healthcheck said: No database.")],
)
@pytest.mark.integration
def test_a_check_that_the_limit_cuts_short_hides_no_earlier_answer(answers, cause):
    assert asyncio.run(refusal_after(answers)) == f"slow was not ready within 3 s. {cause}"
