"""The gRPC side of a capability."""

import json
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import grpc

from selu_kit import capability_pb2 as pb
from selu_kit.call import Call, ToolError
from selu_kit.describe import describe, is_hook
from selu_kit.files import Shelf
from selu_kit.tool import Tool

# Threads count against the manifest's pids_limit.
WORKER_THREADS = 16
# The host enforces its own, smaller limit on arguments.
MAX_MESSAGE_BYTES = 16 * 1024 * 1024
# With this variable set, serve() prints its tools after the same word, and returns.
DESCRIBE = "SELU_KIT_DESCRIBE"


class Service:
    def __init__(self, functions: Iterable[Callable[..., object]]) -> None:
        self._shelf = Shelf()
        self._tools = {function.__name__: Tool(function, self._shelf) for function in functions}

    def healthcheck(self, _request: pb.HealthRequest, _context: object) -> pb.HealthResponse:
        return pb.HealthResponse(ready=True)

    def invoke(self, request: pb.InvokeRequest, _context: object) -> pb.InvokeResponse:
        tool = self._tools.get(request.tool_name)
        if tool is None:
            known = ", ".join(self._tools)
            return pb.InvokeResponse(error=f"No tool is named {request.tool_name!r}. Try: {known}.")
        try:
            call = Call(
                json.loads(request.config_json or b"{}"), request.session_id, request.thread_id
            )
            text = tool.run(json.loads(request.args_json or b"{}"), call)
            return pb.InvokeResponse(result_json=text.encode())
        except ToolError as error:
            return pb.InvokeResponse(error=str(error) or "The tool refused the call.")
        except Exception as error:
            traceback.print_exc()
            return pb.InvokeResponse(error=f"The tool broke: {type(error).__name__}: {error}")

    def stream_invoke(self, request: pb.InvokeRequest, context: object) -> Iterator[pb.InvokeChunk]:
        response = self.invoke(request, context)
        yield pb.InvokeChunk(data=response.result_json, error=response.error, done=True)

    def handler(self) -> grpc.GenericRpcHandler:
        return grpc.method_handlers_generic_handler(
            "selu.capability.v1.Capability",
            {
                "Healthcheck": grpc.unary_unary_rpc_method_handler(
                    self.healthcheck,
                    pb.HealthRequest.FromString,
                    pb.HealthResponse.SerializeToString,
                ),
                "Invoke": grpc.unary_unary_rpc_method_handler(
                    self.invoke, pb.InvokeRequest.FromString, pb.InvokeResponse.SerializeToString
                ),
                "StreamInvoke": grpc.unary_stream_rpc_method_handler(
                    self.stream_invoke,
                    pb.InvokeRequest.FromString,
                    pb.InvokeChunk.SerializeToString,
                ),
                "UploadInputArtifact": grpc.stream_unary_rpc_method_handler(
                    self._shelf.upload,
                    pb.UploadChunk.FromString,
                    pb.UploadResponse.SerializeToString,
                ),
                "DownloadOutputArtifact": grpc.unary_stream_rpc_method_handler(
                    self._shelf.download,
                    pb.DownloadRequest.FromString,
                    pb.DownloadChunk.SerializeToString,
                ),
            },
        )


def _print_tools(functions: Iterable[Callable[..., object]]) -> None:
    try:
        tools = [describe(function) for function in functions if not is_hook(function)]
        print(f"\n{DESCRIBE} {json.dumps(tools, default=str)}")
    except TypeError as error:
        sys.exit(str(error))


def serve(*functions: Callable[..., object]) -> None:
    """Serves each function as the tool of the same name, until SIGTERM or SIGINT."""
    if os.environ.get(DESCRIBE):
        _print_tools(functions)
        return
    service = Service(functions)
    server = grpc.server(
        ThreadPoolExecutor(WORKER_THREADS),
        handlers=[service.handler()],
        options=[("grpc.max_receive_message_length", MAX_MESSAGE_BYTES), ("grpc.so_reuseport", 0)],
    )
    host = os.environ.get("SELU_BRIDGE_LISTEN", "[::]")
    server.add_insecure_port(f"{host}:{os.environ.get('PORT', '50051')}")
    server.start()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: server.stop(grace=2))
    server.wait_for_termination()
