"""`selu-bridge call`: runs one tool through a temporary sidecar, without WordPress."""

import json
import mimetypes
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.local import api_client
from selu_bridge.local.sidecar import Sidecar
from selu_bridge.manifests.capability import Capability
from selu_bridge.state.tenants import DEFAULT

_OWNER = {"site": "default", "user": "1"}
_ADMINISTRATOR = {"id": 1, "roles": ["administrator"], "staff": True}


@dataclass
class ToolCaller:
    """Calls one capability's tools as an administrator, with all its requests granted."""

    capability_id: str
    api: httpx.Client
    config: dict[str, str]

    def tools(self) -> dict[str, JsonObject]:
        """Returns the tools by name. A dynamic capability is started to discover them."""
        [first] = self.api.get("/v1/catalog").json()["capabilities"]
        body = {"installations": {first["installation"]: {"config": self.config}}}
        catalog = self.api.post("/v1/catalog", json=body).json()
        [listed] = catalog["capabilities"]
        if not listed["tools"] and catalog["problems"]:
            raise BridgeError("\n".join(problem["message"] for problem in catalog["problems"]))
        return {tool["name"]: tool for tool in listed["tools"]}

    def upload(self, file: Path) -> JsonObject:
        kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
        query = _OWNER | {"filename": file.name, "mime_type": kind}
        with file.open("rb") as content:
            answer = self.api.post("/v1/files", params=query, content=content).json()
        return {"artifact_id": answer["artifact_id"]}

    def download(self, artifact_id: str, folder: Path) -> Path:
        # Saved under its id, as the file name comes from the capability and is not trusted.
        file = folder / artifact_id
        file.write_bytes(self.api.get(f"/v1/files/{artifact_id}", params=_OWNER).content)
        return file

    def invoke(self, tool: str, arguments: JsonObject, kind: str = "invoke") -> JsonObject:
        """`kind` names the API's route: `invoke`, `prepare` or `hooks`."""
        body = _OWNER | {"arguments": arguments, "config": self.config, "caller": _ADMINISTRATOR}
        route = f"/v1/{kind}/{quote(self.capability_id, safe='')}/{quote(tool, safe='')}"
        return dict(self.api.post(route, content=json.dumps(body)).json())

    def show_output(self, show: Callable[[str], None]) -> None:
        """Shows what the capability has printed, or nothing if the sidecar has died."""
        try:
            report = self.api.get(f"/v1/capabilities/{quote(self.capability_id, safe='')}").json()
        except httpx.HTTPError:
            return
        for text in dict.fromkeys(log["text"] for log in report["logs"] if log["text"]):
            show(text.rstrip())


@contextmanager
def tool_caller(
    capability: Capability,
    runtime: str,
    config: Mapping[str, str],
    keep_in: Path | None,
    variables: Mapping[str, str],
) -> Iterator[ToolCaller]:
    """`variables` are for the sidecar."""
    with ExitStack() as stack:
        state = keep_in or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="selu-")))
        sidecar = Sidecar(state, [capability.folder], runtime, variables)
        if keep_in is None:
            stack.callback(sidecar.delete_data)
        stack.enter_context(sidecar)
        # No timeout here: the sidecar enforces the capability's.
        with api_client.connect(sidecar.state, DEFAULT, seconds=None) as api:
            yield ToolCaller(capability.id, api, dict(config))


def read_pairs(pairs: Sequence[str], option: str) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise BridgeError(f"{option} takes NAME=VALUE; got {pair!r}.")
    return dict(pair.split("=", 1) for pair in pairs)


def typed(texts: Mapping[str, str], schema: JsonObject) -> JsonObject:
    """Converts `--arg` values: each is parsed as JSON if it can be, unless the tool takes text."""

    def value(name: str, text: str) -> object:
        kind = schema.get("properties", {}).get(name, {}).get("type")
        try:
            return text if kind == "string" else json.loads(text)
        except ValueError:
            return text

    return {name: value(name, text) for name, text in texts.items()}
