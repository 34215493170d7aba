"""The hooks that a site has run, and the form of their answers."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, Field, JsonValue, StringConstraints, ValidationError

from selu_bridge.catalog.installed import Installed
from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.manifests.capability import Tool
from selu_bridge.manifests.models import SiteHook
from selu_bridge.schemas.errors import dotted

Kind = Literal["prepare"] | SiteHook
Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Model = TypeVar("Model", bound=BaseModel)


class Prepared(BaseModel):
    """A call as it will run if it is approved, and what it means in words."""

    arguments: JsonObject
    summary: Sentence


class SettingError(BaseModel):
    """Why a value cannot be saved."""

    # A setting's name, perhaps followed by a row's index and a column's name.
    field: list[str | int] = Field(default_factory=list, max_length=3)
    message: Sentence


class ViewLink(BaseModel):
    """One of the capability's views, with values for its filters."""

    id: str
    filters: dict[str, bool | int | str] = Field(
        default_factory=dict, max_length=10, fail_fast=True
    )


class SettingsCheck(BaseModel):
    """Refuses settings by its errors. Otherwise they are saved, with these in their place."""

    settings: JsonObject = Field(default_factory=dict)
    errors: list[SettingError] = Field(default_factory=list, fail_fast=True)
    warnings: list[Sentence] = Field(default_factory=list, max_length=50)
    view: ViewLink | None = None


class Export(BaseModel):
    """What the capability keeps about a user. Each record has values by their labels."""

    records: list[dict[str, JsonValue]] = Field(fail_fast=True)


class Erasure(BaseModel):
    """How many of a user's records are gone or anonymous now, and why any others stay."""

    removed: int = Field(ge=0)
    retained: Sentence | None = None


_ANSWERS: dict[Kind, type[BaseModel]] = {
    "prepare": Prepared,
    "check_settings": SettingsCheck,
    "export_user": Export,
    "erase_user": Erasure,
}


@dataclass(frozen=True)
class Hook:
    """A function of a capability that is no ability."""

    kind: Kind
    # Its name in the container.
    name: str

    @classmethod
    def of(cls, installed: Installed, kind: Kind, tool: Tool | None) -> "Hook":
        capability = installed.capability
        name = getattr(tool.spec.bridge if tool else capability.manifest.bridge.hooks, kind)
        if name is None:
            owner = tool.ability if tool else capability.id
            raise CallError("unknown_tool", f"{owner} has no hook {kind}.")
        return cls(kind, name)

    @property
    def gets_credentials(self) -> bool:
        """The two checks run before anyone has agreed to anything."""
        return self.kind not in ("prepare", "check_settings")

    def read(self, answer: object) -> JsonObject:
        """The answer with its defaults. Raises CallError if it has the wrong form."""
        subject = f"The answer of the hook {self.name}"
        return read_as(_ANSWERS[self.kind], answer, subject).model_dump()


def read_as(model: type[Model], value: object, subject: str) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{dotted(first['loc'])}: {first['msg']}" if first["loc"] else "It is no object"
        raise CallError("container_failed", f"{subject} is not valid. {fault}.") from None
