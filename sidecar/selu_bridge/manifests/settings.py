"""Converts a capability's settings, which are typed in its manifest but sent as strings."""

import json
from collections.abc import Mapping

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.schemas.admission import Admission
from selu_bridge.schemas.coerce_numbers import coerce_numbers
from selu_bridge.schemas.older_drafts import modernize
from selu_bridge.schemas.portable import PortableSchema


class Settings:
    """The schema and defaults of the settings that one capability declares."""

    def __init__(self, declared: JsonObject, admission: Admission) -> None:
        schema = modernize(coerce_numbers(declared))
        self.rules = admission.admit(schema)
        portable = PortableSchema(schema, admission.budget)
        self.schema = portable.for_arguments()
        self.losses = portable.losses
        self._defaults = {
            name: rule["default"]
            for name, rule in schema.get("properties", {}).items()
            if isinstance(rule, dict) and "default" in rule
        }

    def values(self, config: Mapping[str, str]) -> JsonObject:
        """Returns the declared settings in `config`, typed and completed with defaults."""
        return self._defaults | {
            name: _typed(config[name], rule)
            for name, rule in self.schema["properties"].items()
            if name in config
        }


def as_config(values: JsonObject) -> dict[str, str]:
    return {name: v if isinstance(v, str) else json.dumps(v) for name, v in values.items()}


def _typed(text: str, rule: JsonObject) -> object:
    if "string" in rule["type"]:
        return text
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
