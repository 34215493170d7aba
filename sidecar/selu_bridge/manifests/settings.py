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
        rules = {n: r for n, r in schema.get("properties", {}).items() if isinstance(r, dict)}
        self._defaults = {name: r["default"] for name, r in rules.items() if "default" in r}
        # The portable form would put a list's default into its description, and drop readOnly.
        lists = {name: rule for name, rule in rules.items() if rule.get("type") == "array"}
        bare = {n: {k: v for k, v in rule.items() if k != "default"} for n, rule in lists.items()}
        properties = schema.get("properties", {}) | bare
        portable = PortableSchema(schema | {"properties": properties}, admission.budget)
        self.schema = portable.for_arguments()
        self.losses = portable.losses
        for name in lists.keys() & self.schema["properties"].keys():
            _restore_for_form(self.schema["properties"][name], lists[name])

    def values(self, config: Mapping[str, str]) -> JsonObject:
        """Returns the declared settings in `config`, typed and completed with defaults."""
        return self._defaults | {
            name: _typed(config[name], rule)
            for name, rule in self.schema["properties"].items()
            if name in config
        }


def _restore_for_form(portable: JsonObject, declared: JsonObject) -> None:
    if "default" in declared:
        portable["default"] = declared["default"]
    match declared:
        case {"items": {"properties": dict(columns)}}:
            for name, column in portable.get("items", {}).get("properties", {}).items():
                if isinstance(columns.get(name), dict) and columns[name].get("readOnly") is True:
                    column["readOnly"] = True


def as_config(values: JsonObject) -> dict[str, str]:
    return {name: v if isinstance(v, str) else json.dumps(v) for name, v in values.items()}


def _typed(text: str, rule: JsonObject) -> object:
    if "string" in rule["type"]:
        return text
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
