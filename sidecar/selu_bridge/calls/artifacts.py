"""Moves a call's files: `attachments` into the container, `artifact` and `artifacts` out."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.masking import Mask
from selu_bridge.pool.worker import Worker
from selu_bridge.protocols.base import Upload
from selu_bridge.storage.user_files import StoredFile, UserFiles

MAX_FILES = 20
_REMOTE_ID = "capability_artifact_id"


async def find_attachments(
    arguments: JsonObject, aliases: dict[str, str], files: UserFiles
) -> dict[int, StoredFile]:
    """The user's stored files that the arguments name, by their index in `attachments`."""
    items = arguments.get("attachments")
    found = {}
    for index, item in enumerate(items if isinstance(items, list) else []):
        if not isinstance(item, dict):
            continue
        # In a shared container, a capability's own id could name another user's file.
        if forbidden := next((key for key in (_REMOTE_ID, "data_base64") if key in item), None):
            message = f"attachments[{index}].{forbidden}: not allowed; give an artifact_id."
            raise CallError("invalid_arguments", message)
        if isinstance(artifact_id := item.get("artifact_id"), str):
            found[index] = await files.get(aliases.get(artifact_id, artifact_id))
        if len(found) > MAX_FILES:
            raise CallError("too_large", f"attachments: one call takes at most {MAX_FILES} files.")
    return found


async def send_attachments(
    arguments: JsonObject, attachments: dict[int, StoredFile], worker: Worker, seconds: float
) -> JsonObject:
    """Uploads the files, and returns the arguments with the capability's ids for them."""
    items = list(arguments["attachments"])
    for index, file in attachments.items():
        rest = {key: value for key, value in items[index].items() if key != "artifact_id"}
        items[index] = rest | file.describe() | {_REMOTE_ID: await _upload(file, worker, seconds)}
    return arguments | {"attachments": items}


async def _upload(file: StoredFile, worker: Worker, seconds: float) -> str:
    try:
        async with file.opened() as chunks:
            return await worker.upload(Upload(file.filename, file.mime_type, chunks), seconds)
    except CallError as error:
        message = f"{worker.launch.capability.id} did not take {file.filename}. {error}"
        raise CallError(error.code, message) from error


def artifacts_in(result: object) -> list[JsonObject]:
    if not isinstance(result, dict):
        return []
    several = result.get("artifacts")
    items = [result.get("artifact"), *(several if isinstance(several, list) else [])]
    return [i for i in items if isinstance(i, dict) and (_REMOTE_ID in i or "data_base64" in i)]


async def collect_artifacts(
    artifacts: list[JsonObject], worker: Worker, files: UserFiles, mask: Mask, seconds: float
) -> list[str]:
    """Downloads and stores each file, rewrites its entry in place, and returns the new ids."""
    # A result may name a file twice, but a capability gives it out only once.
    stored: dict[str, StoredFile] = {}
    try:
        for artifact in artifacts:
            remote_id = artifact.get(_REMOTE_ID)
            if "data_base64" in artifact or not isinstance(remote_id, str):
                raise CallError("tool_error", f"It must name the file by a {_REMOTE_ID}.")
            if remote_id not in stored:
                if len(stored) == MAX_FILES:
                    raise CallError("too_large", f"One result holds at most {MAX_FILES} files.")
                filename, mime_type = (_text(artifact.get(k)) for k in ("filename", "mime_type"))
                name = await asyncio.to_thread(mask.text, filename)
                chunks = _not_empty(worker.download(remote_id, seconds))
                stored[remote_id] = await files.add(name, mime_type, chunks, stored.values())
            artifact.clear()
            artifact |= stored[remote_id].to_json()
    except CallError as error:
        await files.discard(stored.values())
        message = f"The file that the tool made could not be collected. {error}"
        # The tool has done its work, so this must not pass for its refusal.
        code = "container_failed" if error.code == "tool_error" else error.code
        raise CallError(code, message, "yes") from error
    await files.make_room()
    return [file.path.name for file in stored.values()]


async def _not_empty(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    has_data = False
    async for data in chunks:
        has_data = has_data or bool(data)
        yield data
    if not has_data:
        raise CallError("tool_error", "The file is empty.")


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""
