"""Checks what a hook has answered. Like any output of a capability, it is not trusted."""

from selu_bridge.calls import checks
from selu_bridge.calls.call import Call
from selu_bridge.calls.hooks import Hook
from selu_bridge.calls.schema_checks import SchemaChecks
from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import Limits
from selu_bridge.core.threads import offload_if_large
from selu_bridge.manifests.capability import Tool
from selu_bridge.manifests.settings import as_config
from selu_bridge.protocols.results import Result


async def checked_answer(
    call: Call, hook: Hook, result: Result, schemas: SchemaChecks, limits: Limits
) -> Result:
    answer = await offload_if_large(len(result.json), lambda: hook.read(result.value))
    try:
        if call.tool:
            answer["arguments"] = await _arguments(call, call.tool, answer, schemas, limits)
        elif hook.kind == "check_settings":
            answer["settings"] = await _settings(call, answer, schemas)
    except CallError as error:
        if error.code not in ("invalid_arguments", "invalid_settings", "too_large"):
            raise
        message = f"The answer of the hook {hook.name} is not valid. {error}"
        raise CallError("container_failed", message) from error
    return await offload_if_large(len(result.json), lambda: Result.of(answer))


async def _arguments(
    call: Call, tool: Tool, answer: JsonObject, schemas: SchemaChecks, limits: Limits
) -> object:
    arguments = answer["arguments"]
    if arguments.get("attachments") != call.request.arguments.get("attachments"):
        raise CallError("invalid_arguments", "It may not change attachments.")
    if checks.split_background(tool, arguments)[0] is not arguments:
        raise CallError("invalid_arguments", "It may not set background.")
    request = call.request.model_copy(update={"arguments": arguments})
    encoded = checks.encoded_arguments(arguments, limits)
    request, _ = await schemas.arguments(call.tenant, request, tool, encoded)
    return request.arguments


async def _settings(call: Call, answer: JsonObject, schemas: SchemaChecks) -> dict[str, str]:
    """The declared settings that the hook has rewritten, as the text that a site stores."""
    capability = call.installed.capability
    declared = capability.settings.schema["properties"]
    rewritten = as_config({k: value for k, value in answer["settings"].items() if k in declared})
    if answer["errors"]:
        return {}
    request = call.request.model_copy(update={"config": call.request.config | rewritten})
    await schemas.settings(call.tenant, request, capability)
    return rewritten
