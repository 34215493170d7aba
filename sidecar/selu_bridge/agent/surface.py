"""Reads a site's surface: the tools and abilities that it exposes to agents."""

import re
from typing import Any

from selu_bridge.agent.wordpress import SiteError, WordPress
from selu_bridge.core.jsontext import JsonObject

VERSION = 1


async def read_surface(site: str, user: str, password: str) -> JsonObject:
    """Returns the surface with the site's address as {site}, so that copies compare equal."""
    async with WordPress(site, user, password) as wordpress:
        try:
            live = await wordpress.request("GET", "/surface")
        except SiteError as error:
            if error.code == "rest_forbidden" and "login" not in str(error):
                raise SiteError(f"Log in as an administrator: {user} is not one.") from error
            raise
        abilities = (await wordpress.request("GET", "/abilities"))["abilities"]
    # A tool of ours that is not in the catalog is built into the plugin.
    tools = {name: {"exposure": "built-in"} for name in live["ours"]}
    tools |= {tool["name"]: _rules(tool) for tool in abilities}
    surface = {
        "version": VERSION,
        "tools": {
            name: tool | {"registered": name in live["ours"]} | live["ours"].get(name, {})
            for name, tool in tools.items()
        },
        "others": live["others"],
    }
    hosts = sorted({url.partition("://")[2].rstrip("/") for url in live["addresses"]}, key=len)
    own_address = re.compile(rf"https?://({'|'.join(map(re.escape, hosts[::-1]))})(?![\w-])")
    return dict(_replace_address(own_address, surface))


def _rules(tool: JsonObject) -> JsonObject:
    rules = {key: tool[key] for key in ("mcp_name", "exposure", "confirm", "held", "withheld")}
    return rules | {"roles": sorted(tool["roles"])}


def _replace_address(address: re.Pattern[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _replace_address(address, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_replace_address(address, item) for item in value]
    return address.sub("{site}", value) if isinstance(value, str) else value


def leaks(surface: JsonObject) -> list[str]:
    return [
        f"{name} is internal, but another plugin has exposed it: {', '.join(tool['routes'])}. "
        "Calls from outside are still refused, but its description and parameters may be seen."
        for name, tool in sorted(surface["tools"].items())
        if tool["exposure"] == "internal" and tool.get("routes")
    ]
