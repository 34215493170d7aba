"""Lists a tool's parameters as its author wrote them, following references and branches."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.schemas.errors import Location, value_at

_MAX_RULES = 64


@dataclass(frozen=True)
class Parameter:
    """One property of an input schema, at any depth."""

    name: str
    at: Location
    is_nested: bool
    # Every schema that applies to its value.
    rules: list[JsonObject]

    def values(self, keyword: str) -> list[Any]:
        return [rule[keyword] for rule in self.rules if keyword in rule]

    @property
    def description(self) -> str:
        return " ".join(map(str, self.values("description"))).strip()

    @property
    def choices(self) -> list[Any]:
        enums = [enum for enum in self.values("enum") if isinstance(enum, list)]
        return self.values("const") + [choice for enum in enums for choice in enum]

    @property
    def is_free_text(self) -> bool:
        is_text = any("string" in str(kind) for kind in self.values("type"))
        return is_text and not (self.choices or self.values("format") or self.values("pattern"))


def parameters(schema: JsonObject) -> Iterator[Parameter]:
    pending = deque([(_applicable_rules(schema, (), schema), False)])
    seen: set[Location] = set()
    while pending:
        rules, is_nested = pending.popleft()
        # Several branches may declare the same property.
        by_name: dict[str, dict[Location, JsonObject]] = {}
        for at, rule in rules.items():
            if at in seen:
                continue
            seen.add(at)
            if isinstance(rule.get("items"), dict):
                pending.append((_applicable_rules(rule["items"], (*at, "items"), schema), True))
            properties = rule.get("properties")
            for name, declared in properties.items() if isinstance(properties, dict) else ():
                if declared is not False:
                    found = _applicable_rules(declared, (*at, "properties", name), schema)
                    by_name.setdefault(name, {}).update(found)
        for name, found in by_name.items():
            yield Parameter(name, next(iter(found)), is_nested, list(found.values()))
            pending.append((found, True))


def _applicable_rules(first: object, at: Location, root: JsonObject) -> dict[Location, JsonObject]:
    """Collects a schema and those that it refers to or branches into, by their location."""
    found: dict[Location, JsonObject] = {}
    pending = deque([(at, first)])
    while pending and len(found) < _MAX_RULES:
        at, given = pending.popleft()
        if at in found:
            continue
        rule = found[at] = given if isinstance(given, dict) else {}
        if str(rule.get("$ref")).startswith("#/"):
            steps = unquote(rule["$ref"]).split("/")[1:]
            target = tuple(step.replace("~1", "/").replace("~0", "~") for step in steps)
            pending.append((target, value_at(root, target)))
        for keyword in ("allOf", "anyOf", "oneOf"):
            if isinstance(branches := rule.get(keyword), list):
                pending += (((*at, keyword, i), b) for i, b in enumerate(branches[:_MAX_RULES]))
    return found
