"""Reads a `server.json` of the MCP registry."""

import re
from dataclasses import replace

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from selu_bridge.core.errors import BridgeError
from selu_bridge.wrapping import values
from selu_bridge.wrapping.command_lines import from_package
from selu_bridge.wrapping.server import REMOTE, Kind, Server, Variable

_KINDS: dict[str, Kind] = {"pypi": "uvx", "npm": "npx", "oci": "docker"}


class _Part(BaseModel):
    # Files from before September 2025 write the keys with underscores.
    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, coerce_numbers_to_str=True
    )


class _Input(_Part):
    """An argument, an environment variable, or a `{variable}` in the value of one."""

    type: str = ""
    name: str = ""
    value_hint: str = ""
    description: str = ""
    format: str = ""
    value: str | bool | None = None
    default: str | bool | None = None
    is_required: bool = False
    is_secret: bool = False
    variables: dict[str, "_Input"] = Field(default_factory=dict)

    @property
    def text(self) -> str | None:
        """Its value with the defaults of its variables, or None if a user must give it."""
        given = self.default if self.value is None else self.value
        text = str(given).lower() if isinstance(given, bool) else given
        for name, variable in self.variables.items():
            if text is None or variable.text is None:
                return None
            text = text.replace(f"{{{name}}}", variable.text)
        return text

    @property
    def holds_secret(self) -> bool:
        return self.is_secret or any(one.is_secret for one in self.variables.values())

    def to_fill_in(self, name: str) -> Variable:
        is_required = self.is_required or any(v.is_required for v in self.variables.values())
        is_secret = self.holds_secret or values.has_secret_name(name)
        return Variable(is_secret, None, is_required, self.description)


class _Package(_Part):
    registry_type: str
    identifier: str
    version: str = ""
    transport: dict[str, object] = Field(default_factory=dict)
    runtime_arguments: list[_Input] = Field(default_factory=list)
    package_arguments: list[_Input] = Field(default_factory=list)
    environment_variables: list[_Input] = Field(default_factory=list)


class ServerFile(_Part):
    """The parts of the file that we use."""

    title: str = ""
    description: str = ""
    packages: list[_Package] = Field(default_factory=list)

    def server(self) -> Server:
        if not self.packages:
            raise BridgeError(REMOTE)
        local = [p for p in self.packages if p.transport.get("type", "stdio") == "stdio"]
        package = next((p for p in local if p.registry_type in _KINDS), None)
        if package is None:
            raise BridgeError(
                "The server.json has no package of the type pypi, npm or oci with the transport "
                "stdio. Only those can be wrapped."
            )
        kind, name = _KINDS[package.registry_type], package.identifier
        if package.version and not (kind == "docker" and re.search(r"[:@][^/]*$", name)):
            name += f"{':' if kind == 'docker' else '@'}{package.version}"
        server = from_package(kind, name)
        server.label, server.description = self.title.strip(), self.description.strip()
        for one in [*_variables_among(package.runtime_arguments), *package.environment_variables]:
            _add_variable(server, one)
        if package.runtime_arguments:
            server.notes.append("Of its runtimeArguments, only the variables were taken over.")
        for one in package.package_arguments:
            _add_argument(server, one)
        return server


def _variables_among(runtime_arguments: list[_Input]) -> list[_Input]:
    pairs = (
        (one, *str(one.value or "").partition("="))
        for one in runtime_arguments
        if one.name in ("-e", "--env")
    )
    return [
        one.model_copy(update={"name": name, "value": value or None})
        for one, name, _, value in pairs
        if name
    ]


def _add_variable(server: Server, one: _Input) -> None:
    if one.holds_secret or not one.text:
        server.variables[one.name] = one.to_fill_in(one.name)
        return
    values.add_variable(server, one.name, one.text, is_typed=False)
    if added := server.variables.pop(one.name, None):
        # A default is the server's own, so it can do without a value.
        is_required = one.is_required or one.value is not None
        server.variables[one.name] = replace(
            added, description=one.description, is_required=is_required
        )


def _add_argument(server: Server, one: _Input) -> None:
    flag = ""
    if one.type == "named":
        flag = one.name if one.name.startswith("-") else f"--{one.name}"
    wanted = one.to_fill_in(flag)
    if one.value is None and not wanted.is_required:
        return
    if flag and one.format == "boolean" and not one.holds_secret:
        server.args += [] if one.text == "false" else [flag]
    elif one.text is not None and not one.holds_secret:
        values.add_arguments(server, list(filter(None, (flag, one.text))), is_typed=False)
    elif one.format == "filepath" and not one.holds_secret:
        values.add_arguments(server, list(filter(None, (flag, "."))), is_typed=False)
    else:
        server.args += filter(None, [flag])
        server.args.append(values.add_for_argument(server, flag or one.value_hint, wanted))
