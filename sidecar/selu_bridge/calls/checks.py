"""The checks that can refuse a call before it reaches a container."""

from selu_bridge.calls.request import CallRequest, Grants
from selu_bridge.catalog.installed import Installed
from selu_bridge.core import jsontext
from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import Limits
from selu_bridge.core.remedies import remedy
from selu_bridge.manifests.capability import Capability, Tool
from selu_bridge.manifests.tools import BACKGROUND
from selu_bridge.schemas.quoted_values import unquoted

_REQUESTS_IN_WORDS = {
    "storage": "keep data",
    "caller": "know who is calling",
    "site_access": "reach the site",
}
_WHERE_TO_SET = {
    "system": "An administrator sets that in wp-admin, on the capability's page.",
    "user": "You set that yourself, on your profile page in wp-admin; never give it to an agent.",
}


def encoded_arguments(arguments: object, limits: Limits) -> bytes:
    """The arguments as JSON, if they are an object within the limits."""
    if not isinstance(arguments, dict):
        got = jsontext.preview(arguments)
        raise CallError("invalid_arguments", f"The arguments must be a JSON object; got {got}.")
    if jsontext.depth(arguments) > limits.max_json_depth:
        most = limits.describe("max_json_depth", "levels")
        raise CallError("too_large", f"The arguments are nested deeper than {most}.")
    try:
        encoded = jsontext.encode(arguments)
    except ValueError:
        raise CallError("invalid_arguments", "A number in the arguments is too large.") from None
    if len(encoded) > limits.max_json_bytes:
        raise arguments_too_large(limits)
    return encoded


def arguments_too_large(limits: Limits) -> CallError:
    most = limits.describe("max_json_bytes", "bytes")
    return CallError("too_large", f"The arguments are over {most}.")


def check_identity(request: CallRequest, installed: Installed, tool: Tool | None) -> None:
    """Refuses code that has changed since the site's sync, as its grants were for the old one."""
    name = tool.ability if tool else installed.capability.id
    if request.installation not in (None, installed.installation):
        raise CallError("stale_pin", f"{name} now comes from another package.")
    if request.pin not in (None, installed.pins[tool.spec.name] if tool else installed.pin):
        raise CallError("stale_pin", f"{name} has changed since it was last synced.")


def split_background(tool: Tool, arguments: JsonObject) -> tuple[JsonObject, bool]:
    """Returns the arguments without `background`, and whether that was true."""
    if not tool.spec.bridge.background or BACKGROUND not in arguments:
        return arguments, False
    wanted = given = arguments[BACKGROUND]
    if isinstance(given, str):
        wanted = unquoted(given, ["boolean"])
    if not isinstance(wanted, bool):
        fault = f"{BACKGROUND}: got {jsontext.preview(given)}; allowed is true or false."
        raise CallError("invalid_arguments", f"Invalid arguments. {fault}")
    return {name: value for name, value in arguments.items() if name != BACKGROUND}, wanted


def lacking_grants(capability: Capability, grants: Grants) -> list[str]:
    """The requests without which no tool runs, in words. Hosts and mail are checked later."""
    requested = capability.manifest.requests
    return [
        words
        for name, words in _REQUESTS_IN_WORDS.items()
        if requested[name] and not getattr(grants, name)
    ]


def check_grants(capability: Capability, grants: Grants) -> None:
    if lacking := lacking_grants(capability, grants):
        raise CallError(
            "forbidden",
            f"{capability.label} asks to {' and to '.join(lacking)}. An administrator must grant "
            "that on its page in wp-admin before its tools can run.",
        )


def credentials_for(
    capability: Capability, request: CallRequest, only_system: bool
) -> dict[str, str]:
    """The declared credentials from the request: all of them, or only the site's own."""
    declared = [
        c for c in capability.manifest.credentials if c.scope == "system" or not only_system
    ]
    given = {name: value for name, value in request.config.items() if value.strip()}
    advice = []
    for scope, where in _WHERE_TO_SET.items():
        required = (c.name for c in declared if c.scope == scope and c.required)
        if missing := [name for name in required if name not in given]:
            noun = "credentials" if len(missing) > 1 else "credential"
            how = remedy(where, call=f"Give --config {'=VALUE --config '.join(missing)}=VALUE.")
            advice.append(f"{capability.label} needs the {noun} {', '.join(missing)}. {how}")
    if advice:
        raise CallError("missing_credential", " ".join(advice))
    return {c.name: given[c.name] for c in declared if c.name in given}


def site_values(
    capability: Capability, request: CallRequest, site_url: str | None
) -> dict[str, str]:
    """The WP_ values, which only the sidecar may set."""
    config = {}
    if capability.manifest.bridge.caller:
        config = {
            "WP_USER_ID": str(request.caller.id),
            "WP_USER_ROLES": ",".join(request.caller.roles),
            "WP_USER_IS_STAFF": "true" if request.caller.staff else "false",
        }
    if capability.manifest.bridge.locale:
        config |= {"WP_LOCALE": request.locale or "en", "WP_TIME_ZONE": request.time_zone or ""}
    return config | ({"WP_SITE_URL": site_url} if site_url else {})
