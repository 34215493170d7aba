"""Moves a call's files: `attachments` into the container, `artifact` and `artifacts` out."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from typing import Any

from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import JsonObject, preview
from selu_bridge.core.masking import Mask
from selu_bridge.pool.worker import Worker
from selu_bridge.protocols.base import MAX_FILES, REMOTE_ID, Upload
from selu_bridge.storage.user_files import StoredFile, UserFiles, safe_name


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
        if forbidden := next((key for key in (REMOTE_ID, "data_base64") if key in item), None):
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
        items[index] = rest | file.describe() | {REMOTE_ID: await _upload(file, worker, seconds)}
    return arguments | {"attachments": items}


async def put_in_folder(
    arguments: JsonObject, attachments: dict[int, StoredFile], worker: Worker, seconds: float
) -> JsonObject:
    """Uploads the files under the names that the caller chose. Returns the other arguments."""
    named: dict[str, StoredFile] = {}
    for index, file in attachments.items():
        name = arguments["attachments"][index].get("filename") or file.filename
        if name != safe_name(name) or name in named:
            fault = "is given twice" if name in named else "is not a plain name without a folder"
            message = f"attachments[{index}].filename: {preview(name)} {fault}. Choose another."
            raise CallError("invalid_arguments", message)
        named[name] = replace(file, filename=name)
    for file in named.values():
        await _upload(file, worker, seconds)
    return {name: value for name, value in arguments.items() if name != "attachments"}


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
    return [i for i in items if isinstance(i, dict) and (REMOTE_ID in i or "data_base64" in i)]


async def collect_artifacts(
    artifacts: list[JsonObject],
    received: Mapping[str, bytes],
    worker: Worker,
    files: UserFiles,
    mask: Mask,
    seconds: float,
) -> list[str]:
    """Downloads and stores each file, rewrites its entry in place, and returns the new ids."""
    # A result may name a file twice, but a capability gives it out only once.
    stored: dict[str, StoredFile] = {}
    try:
        for artifact in artifacts:
            remote_id = artifact.get(REMOTE_ID)
            if "data_base64" in artifact or not isinstance(remote_id, str):
                raise CallError("tool_error", f"It must name the file by a {REMOTE_ID}.")
            if remote_id not in stored:
                if len(stored) == MAX_FILES:
                    raise CallError("too_large", f"One result holds at most {MAX_FILES} files.")
                filename, mime_type = (_text(artifact.get(k)) for k in ("filename", "mime_type"))
                name = await asyncio.to_thread(mask.text, filename)
                chunks = _not_empty(
                    _as_chunks(received[remote_id])
                    if remote_id in received
                    else worker.download(remote_id, seconds)
                )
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


async def _as_chunks(data: bytes) -> AsyncIterator[bytes]:
    yield data


async def _not_empty(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    has_data = False
    async for data in chunks:
        has_data = has_data or bool(data)
        yield data
    if not has_data:
        raise CallError("tool_error", "The file is empty.")


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""
