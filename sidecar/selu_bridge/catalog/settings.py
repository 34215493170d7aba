"""A capability's settings: typed in its manifest, strings on the wire."""

import json
from collections.abc import Mapping

from selu_bridge.catalog.allowance import Allowance
from selu_bridge.catalog.portable import PortableSchema
from selu_bridge.catalog.quotes import unquoted
from selu_bridge.catalog.validation import Validator
from selu_bridge.errors import CallError
from selu_bridge.jsontext import JsonObject


class Settings:
    def __init__(self, declared: JsonObject, allowance: Allowance | None = None) -> None:
        schema = unquoted(declared)
        self._validator = Validator(schema, allowance)
        self.schema = PortableSchema(schema, allowance).for_arguments()
        self._defaults = {
            name: rule["default"]
            for name, rule in schema.get("properties", {}).items()
            if isinstance(rule, dict) and "default" in rule
        }

    def resolve(self, config: Mapping[str, str]) -> dict[str, str]:
        """The declared settings among `config`, checked, with defaults for the rest."""
        values = self._defaults | {
            name: _typed(config[name], rule)
            for name, rule in self.schema["properties"].items()
            if name in config
        }
        if complaints := self._validator.complaints(values, "settings"):
            raise CallError(
                "invalid_settings",
                f"An administrator must correct this capability's settings. {' '.join(complaints)}",
            )
        return {name: v if isinstance(v, str) else json.dumps(v) for name, v in values.items()}


def _typed(text: str, rule: JsonObject) -> object:
    if "string" in rule["type"]:
        return text
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
