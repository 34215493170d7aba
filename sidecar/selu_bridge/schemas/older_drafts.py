"""Rewrites an older draft's spellings where the schema's own draft would refuse them."""

import re
from typing import Any
from urllib.parse import unquote

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.schemas.errors import value_at
from selu_bridge.schemas.subschemas import APPLICATORS, EXCLUSIVE_BOUNDS, MAPS, Subschema

_ANCHOR = re.compile(r"#[A-Za-z_][-\w.]*", re.ASCII)
_TUPLE_KEYWORDS = {"items": "prefixItems", "additionalItems": "items"}


def modernize(schema: JsonObject) -> JsonObject:
    """Returns a corrected copy. The original must stay unchanged, as the pin hashes it."""
    modern: JsonObject = _modernized(Subschema.root(schema))
    return modern


def _modernized(schema: Subschema) -> Any:
    if isinstance(schema.rules, list):
        return [_modernized(schema.child(member)) for member in schema.rules]
    if not isinstance(schema.rules, dict):
        return schema.rules
    rules = dict(schema.rules)
    for keyword, value in schema.rules.items():
        if keyword in MAPS and isinstance(value, dict):
            rules[keyword] = {name: _modernized(schema.child(v)) for name, v in value.items()}
        elif keyword in APPLICATORS:
            rules[keyword] = _modernized(schema.child(value))
    if schema.draft > 4:
        _bounds_for_flags(rules)
    if schema.draft > 7 and str(rules.get("$id")).startswith("#") and rules["$id"] != "#":
        # Any other fragment only repeats where the schema is.
        name = rules.pop("$id")
        rules |= {"$anchor": name[1:]} if _ANCHOR.fullmatch(name) else {}
    if schema.draft < 2020:
        return rules
    if schema.target():
        rules["$ref"] = _moved(rules["$ref"], schema.resource)
    if _is_old_tuple(rules):
        return {_TUPLE_KEYWORDS.get(keyword, keyword): value for keyword, value in rules.items()}
    return rules


def _bounds_for_flags(rules: JsonObject) -> None:
    for flag, bound in EXCLUSIVE_BOUNDS:
        if rules.get(flag) is False:
            del rules[flag]
        elif rules.get(flag) is True and bound in rules:
            rules[flag] = rules.pop(bound)


def _is_old_tuple(rules: Any) -> bool:
    is_list = isinstance(rules, dict) and isinstance(rules.get("items"), list)
    return is_list and "prefixItems" not in rules


def _moved(reference: str, resource: JsonObject) -> str:
    """The same reference, once the tuples that it leads through have their new keywords."""
    steps, holder = reference.split("/"), resource
    for index, step in enumerate(steps[1:], 1):
        if _is_old_tuple(holder):
            steps[index] = _TUPLE_KEYWORDS.get(step, step)
        holder = value_at(holder, (unquote(step).replace("~1", "/").replace("~0", "~"),))
    return "/".join(steps)
