"""Sends JSON as raw text through each WordPress route, to a capability that echoes it."""

import json

import yaml

from support import FIXTURES
from support.capabilities import SHARED

ROUTES = ["tools", "run", "adapter", "default server"]
_JSON = {"Content-Type": "application/json"}


def tool(name, input_schema=None, **bridge):
    return {
        "name": name,
        "description": "Answers with its arguments.",
        "recommended_policy": "allow",
        "input_schema": input_schema or {"type": "object"},
        "bridge": bridge,
    }


def write_mirror(parent, tools):
    manifest = {
        "id": "mirror",
        "image": "mirror",
        "sharing": SHARED,
        "bridge": {"command": ["python", str(FIXTURES / "mirror/main.py")]},
        "tools": json.loads(json.dumps(tools)),
    }
    file = parent / "mirror/manifest.yaml"
    file.parent.mkdir()
    file.write_text(yaml.safe_dump(manifest, sort_keys=False))
    return file


def post(site, route, text, **headers):
    return site.rest("customer", "POST", route, content=text.encode(), headers=_JSON | headers)


def mcp_session(site, server="selu-bridge"):
    """Opens an MCP session, and returns a function that posts one body in it."""
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    opened = post(site, f"/mcp/{server}", rpc("initialize", json.dumps(hello)))
    session = {"Mcp-Session-Id": opened.headers["Mcp-Session-Id"]}
    return lambda body: post(site, f"/mcp/{server}", body, **session)


def rpc(method, params="{}"):
    return f'{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}'


def tool_call(name, arguments):
    return rpc("tools/call", f'{{"name":"{name}","arguments":{arguments}}}')


def caller(site, route, loads=json.loads):
    """Returns a function from a tool's name and its arguments as text to its result."""
    if route == "tools":
        address = "/selu-bridge/v1/tools/mirror__{}".format
        return lambda name, text: _read(post(site, address(name), text), loads)["result"]
    if route == "run":
        address = "/wp-abilities/v1/abilities/mirror/{}/run".format
        return lambda n, text: _read(post(site, address(n), f'{{"input":{text}}}'), loads)["result"]
    send = mcp_session(site, "selu-bridge" if route == "adapter" else "mcp-adapter-default-server")

    def call(name, text):
        body = tool_call(f"mirror__{name}", text)
        if route != "adapter":
            wish = f'{{"ability_name":"mirror/{name}","parameters":{text}}}'
            body = tool_call("mcp-adapter-execute-ability", wish)
        answer = _read(send(body), loads)["result"]
        assert not answer["isError"], answer
        content = answer["structuredContent"]
        assert repr(loads(answer["content"][0]["text"])) == repr(content)
        return content.get("data", content)["result"]

    return call


def _read(response, loads):
    assert response.status_code == 200, response.text[:500]
    return loads(response.text)
