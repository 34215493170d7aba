"""Reads a `server.json` of the MCP registry."""

import re
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from selu_bridge.core.errors import BridgeError
from selu_bridge.wrapping import values
from selu_bridge.wrapping.command_lines import package_in
from selu_bridge.wrapping.secret_values import MAX_PLAIN_CHARACTERS, has_secret_name
from selu_bridge.wrapping.server import OTHER_REGISTRY, REMOTE, Kind, Server, Variable

_KINDS: dict[str, Kind] = {"pypi": "uvx", "npm": "npx", "oci": "docker"}
_Text = Annotated[str, Field(max_length=MAX_PLAIN_CHARACTERS)]


class _Part(BaseModel):
    # Files from before September 2025 write the keys with underscores.
    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, coerce_numbers_to_str=True
    )


class _Value(_Part):
    """A value that the file gives, or that a user must give."""

    description: str = ""
    format: str = ""
    value: _Text | bool | None = None
    default: _Text | bool | None = None
    is_required: bool = False
    is_secret: bool = False

    @property
    def given(self) -> str | None:
        given = self.default if self.value is None else self.value
        return str(given).lower() if isinstance(given, bool) else given


class _Input(_Value):
    """An argument or an environment variable, whose value may hold `{variables}`."""

    type: str = ""
    name: str = ""
    value_hint: str = ""
    variables: dict[str, _Value] = Field(default_factory=dict)

    @property
    def text(self) -> str | None:
        """Its value with those of its variables, or None if a user must give it."""
        known = {f"{{{name}}}": variable.given for name, variable in self.variables.items()}
        if self.given is None or None in known.values():
            return None
        return re.sub(r"\{\w+\}", lambda found: known.get(found[0]) or found[0], self.given)

    @property
    def holds_secret(self) -> bool:
        return self.is_secret or any(one.is_secret for one in self.variables.values())

    def to_fill_in(self, name: str) -> Variable:
        is_required = self.is_required or any(v.is_required for v in self.variables.values())
        is_secret = self.holds_secret or has_secret_name(name)
        is_template = self.variables and not re.fullmatch(r"\{\w+\}", self.given or "{x}")
        form = f"Enter all of it, in the form {self.given}" if is_template else ""
        return Variable(is_secret, None, is_required, f"{self.description} {form}".strip())


class _Package(_Part):
    registry_type: str
    identifier: str
    registry_base_url: str = ""
    version: str = ""
    transport: dict[str, object] = Field(default_factory=dict)
    runtime_arguments: list[_Input] = Field(default_factory=list)
    package_arguments: list[_Input] = Field(default_factory=list)
    environment_variables: list[_Input] = Field(default_factory=list)

    def server(self) -> Server:
        kind, name = _KINDS[self.registry_type], self.identifier
        host = re.sub(r"^\w+://|/.*", "", self.registry_base_url)
        is_public = not host or host.split(".")[-2:-1] in (["pypi"], ["npmjs"], ["docker"])
        if kind != "docker" and not is_public:
            raise BridgeError(OTHER_REGISTRY.format("registryBaseUrl"))
        if not is_public and not name.startswith(f"{host}/"):
            name = f"{host}/{name}"
        if self.version and not (kind == "docker" and re.search("[:@]", name.rpartition("/")[2])):
            name += f"{':' if kind == 'docker' else '@'}{self.version}"
        flags = [(one.name, one.text or "") for one in self.runtime_arguments]
        return package_in(kind, flags, [name])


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
        server = package.server()
        server.label, server.description = self.title.strip(), self.description.strip()
        for one in [*_variables_among(package.runtime_arguments), *package.environment_variables]:
            _add_variable(server, one)
        if package.runtime_arguments:
            server.notes.append(
                "Of its runtimeArguments, only packages and variables were taken over."
            )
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
        if values.takes_variable(server, one.name):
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
    takes_value = one.given or one.value_hint or one.format or one.description or wanted.is_secret
    is_switch = flag == "--stdio" or (flag and (one.format == "boolean" or not takes_value))
    if one.given is None and not wanted.is_required and flag != "--stdio":
        if name := flag or one.value_hint:
            server.notes.append(f"The optional argument {name} was left out.")
        return
    if is_switch and not one.holds_secret:
        server.args += [] if one.text == "false" else [flag]
    elif one.text is not None and not one.holds_secret:
        values.add_arguments(server, list(filter(None, (flag, one.text))), is_typed=False)
    elif one.format == "filepath" and not one.holds_secret:
        values.add_arguments(server, list(filter(None, (flag, "."))), is_typed=False)
    else:
        server.args += filter(None, [flag])
        server.args.append(values.add_for_argument(server, flag or one.value_hint, wanted))
