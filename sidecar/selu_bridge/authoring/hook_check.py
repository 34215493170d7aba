"""Tries a running capability's hooks, for `check --run`."""

from collections.abc import AsyncIterator, Awaitable, Callable

from selu_bridge.calls.hooks import Hook
from selu_bridge.core.errors import CallError
from selu_bridge.core.findings import Finding, verdict
from selu_bridge.manifests.capability import Capability
from selu_bridge.protocols.results import Result

UNKNOWN = "no_such_tool_of_yours"

# Runs a function with no arguments. Raises CallError if it fails.
Invoke = Callable[[str], Awaitable[Result]]


async def try_hooks(capability: Capability, invoke: Invoke) -> AsyncIterator[Finding]:
    """The trial's volumes are empty and are deleted afterwards, so erasing is safe."""
    for kind, name in capability.manifest.bridge.hooks.of_site.items():
        yield await _try(Hook(kind, name), invoke)
    # A `prepare` hook needs arguments, so it is only told apart from an unknown name.
    unknown = await _error_of(UNKNOWN, invoke)
    for tool in capability.tools.values():
        if prepare := tool.spec.bridge.prepare:
            yield verdict(
                not unknown
                or await _error_of(prepare, invoke) != unknown.replace(UNKNOWN, prepare),
                f"It has the hook {prepare}",
                f"It lacks the hook {prepare}",
                f"Serve it, or every call of {tool.spec.name} that needs approval is refused.",
            )


async def _try(hook: Hook, invoke: Invoke) -> Finding:
    try:
        answer = hook.read((await invoke(hook.name)).value)
    except CallError as error:
        remedy = "Serve it, and give it what it needs with --config."
        return Finding("fault", f"The hook {hook.name} failed: {error}", remedy)
    if errors := answer.get("errors"):
        text = f"The hook {hook.name} refuses these settings: {errors[0]['message']}"
        return Finding("warning", text, "Correct the defaults, or give others with --config.")
    return Finding("ok", f"The hook {hook.name} answers in the right form")


async def _error_of(name: str, invoke: Invoke) -> str | None:
    try:
        await invoke(name)
    except CallError as error:
        return str(error)
    return None
