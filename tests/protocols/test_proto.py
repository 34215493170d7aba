"""The proto file, and the code made from it."""

import subprocess
import sys

import pytest

from selu_kit import capability_pb2
from support import ROOT

FIELDS = {
    "HealthResponse": "ready message",
    "InvokeRequest": "tool_name args_json config_json session_id capability_id thread_id",
    "InvokeResponse": "result_json error",
    "InvokeChunk": "data done error",
    "UploadChunk": "filename mime_type data",
    "UploadResponse": "capability_artifact_id size_bytes error",
    "DownloadRequest": "capability_artifact_id",
    "DownloadChunk": "data filename mime_type done error",
}


def test_methods_and_field_numbers_are_selus():
    service = capability_pb2.DESCRIPTOR.services_by_name["Capability"]
    messages = capability_pb2.DESCRIPTOR.message_types_by_name

    assert service.full_name == "selu.capability.v1.Capability"
    assert [(m.name, m.client_streaming, m.server_streaming) for m in service.methods] == [
        ("Healthcheck", False, False),
        ("Invoke", False, False),
        ("StreamInvoke", False, True),
        ("UploadInputArtifact", True, False),
        ("DownloadOutputArtifact", False, True),
    ]
    for name, fields in FIELDS.items():
        assert {f.number: f.name for f in messages[name].fields} == dict(
            enumerate(fields.split(), 1)
        )


@pytest.mark.parametrize(
    ("name", "package", "folder"),
    [
        ("capability", "selu_kit", "capabilities/kit"),
        ("variants", "selu_bridge/protocols/grpc", "sidecar"),
    ],
)
def test_the_generated_code_is_current(tmp_path, name, package, folder):
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{package}=proto"]
    subprocess.run(
        [*protoc, f"--python_out={tmp_path}", f"proto/{name}.proto"], cwd=ROOT, check=True
    )
    module = f"{package}/{name}_pb2.py"

    assert (tmp_path / module).read_text() == (ROOT / folder / module).read_text()
