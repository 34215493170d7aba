"""Turns the validator's errors into faults. In a union, it follows the branch that was meant."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from jsonschema_rs import ValidationError

from selu_bridge.core.jsontext import JsonObject, preview
from selu_bridge.schemas.compiler import BASE_URI
from selu_bridge.schemas.errors import Location
from selu_bridge.schemas.quoted_values import json_type, unquoted
from selu_bridge.schemas.wording import DESCRIBED, Rule, describe_any, root_rule


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with a value."""

    at: Location
    keyword: str
    value: Any
    # Called only for the few faults that are reported.
    sentence: Callable[[], str]
    # The JSON types that can fit here, if the fault is in the type or the list of values.
    types: frozenset[str] | None = None

    @property
    def meant(self) -> Any:
        """The number or boolean that the value spells, if that fits and text does not, or None."""
        is_text = isinstance(self.value, str)
        return unquoted(self.value, self.types) if is_text and self.types else None


class FaultFinder:
    """Explains the errors of one schema."""

    def __init__(self, schema: JsonObject) -> None:
        self._rule_at = cache(root_rule(schema, BASE_URI).at)

    def faults(self, errors: Iterable[ValidationError]) -> Iterator[Fault]:
        for error in errors:
            rule = self._rule_at((error.absolute_keyword_location or "").rpartition("/")[0])
            if error.kind.name in ("anyOf", "oneOf"):
                yield from self._in_union(error, rule)
            elif error.kind.name == "propertyNames":
                yield from map(_as_name, self.faults([error.kind.as_dict()["error"]]))
            else:
                yield from _simple_faults(error, rule)

    def _in_union(self, error: ValidationError, union: Rule) -> list[Fault]:
        at, keyword, value = tuple(error.instance_path), error.kind.name, error.instance
        rules = [union.child(branch) for branch in union.keywords.get(keyword, [])]
        found = [list(self.faults(errors)) for errors in error.kind.as_dict()["context"]]
        if not all(found):
            several = [rule for rule, faults in zip(rules, found, strict=False) if not faults]
            said = "which fits several alternatives; it must fit exactly one of"
            text = f"got {preview(value)}, {said}: {describe_any(several)}."
            return [Fault(at, keyword, value, lambda: text)]
        types = [_types_of_branch(faults, at, value) for faults in found]
        whole = _not_allowed(at, keyword, value, rules, frozenset().union(*types))
        branches = [
            (rule, faults)
            for rule, faults in zip(rules, found, strict=False)
            if not any(fault.at == at and fault.types is not None for fault in faults)
        ]
        if not branches:
            return [whole]
        if not isinstance(value, dict | list):
            undescribed = [
                f for _, faults in branches for f in faults if f.keyword not in DESCRIBED
            ]
            return undescribed[:1] or [Fault(at, keyword, value, whole.sentence)]
        for tag in _tags(branches) if isinstance(value, dict) else ():
            place, choices = (*at, tag), [rule.member(tag) for rule, _ in branches]
            branches = [b for b in branches if all(fault.at != place for fault in b[1])]
            if not branches:
                return [_wrong_tag(place, value, choices)]
        return _closest(
            [faults for _, faults in branches], Fault(at, keyword, value, whole.sentence)
        )


def _types_of_branch(faults: list[Fault], at: Location, value: Any) -> frozenset[str]:
    narrowed = [fault.types for fault in faults if fault.at == at and fault.types is not None]
    return frozenset.intersection(*narrowed) if narrowed else frozenset({json_type(value)})


def _tags(branches: list[tuple[Rule, list[Fault]]]) -> list[str]:
    """The fields that tell the branches apart: every branch lists the values that they may have."""
    names = branches[0][0].keywords.get("properties", {}) if len(branches) > 1 else {}
    choices = {name: [rule.member(name).choices for rule, _ in branches] for name in names}
    return [name for name, lists in choices.items() if all(lists) and lists[1:] != lists[:-1]]


def _wrong_tag(at: Location, holder: Any, rules: list[Rule]) -> Fault:
    if at[-1] not in holder:
        return _missing(at, rules)
    types = frozenset(json_type(choice) for rule in rules for choice in rule.choices)
    return _not_allowed(at, "enum", holder[str(at[-1])], rules, types)


def _closest(branches: list[list[Fault]], whole: Fault) -> list[Fault]:
    """The faults of the branch that is nearest to fitting. If in doubt, all branches are named."""

    def distance(faults: list[Fault]) -> tuple[int, int]:
        fields = [fault for fault in faults if fault.keyword in ("required", "unknown")]
        misplaced = sum(fault.at[:-1] == whole.at for fault in fields)
        return misplaced, sum(fault.meant is None for fault in faults)

    best, *others = sorted(branches, key=distance)
    if not others or (distance(best) < distance(others[0]) and not distance(best)[0]):
        return best
    return [whole, *(f for f in best if f.keyword != "required" or f.at[:-1] != whole.at)]


def _simple_faults(error: ValidationError, rule: Rule) -> Iterator[Fault]:
    at, keyword, value = tuple(error.instance_path), error.kind.name, error.instance
    details = error.kind.as_dict()

    def fault(said: str) -> Fault:
        return Fault(at, keyword, value, lambda: f"got {preview(value)}, which {said}.")

    if keyword == "required":
        name = details["property"]
        yield _missing((*at, name), [rule.child(rule.keywords).member(name)])
    elif keyword in ("additionalProperties", "unevaluatedProperties"):
        holder = rule.child(rule.keywords) if keyword.startswith("un") else rule
        names = holder.keywords.get("properties")
        known = f"the fields are {', '.join(names)}" if names else "leave it out"
        for name in details["unexpected"]:
            yield Fault((*at, name), "unknown", None, lambda: f"no such field; {known}.")
    elif keyword == "falseSchema" or (keyword == "not" and details["schema"] == {}):
        yield replace(fault("is not allowed; leave it out"), types=frozenset())
    elif keyword == "additionalItems":
        yield fault(f"is too long; allowed is at most {details['limit']} items")
    elif keyword in DESCRIBED:
        yield _not_allowed(at, keyword, value, [rule], _allowed_types(keyword, rule, details))
    else:
        broken = {keyword: rule.keywords.get(keyword, False)}
        if isinstance(inner := broken[keyword], dict) and "$ref" in inner:
            broken[keyword] = {k: v for k, v in rule.child(inner).keywords.items() if k != "$ref"}
        yield fault(f"breaks the rule {preview(broken, 200)}")


def _allowed_types(keyword: str, rule: Rule, details: JsonObject) -> frozenset[str] | None:
    if keyword in ("enum", "const"):
        return frozenset(map(json_type, rule.choices))
    if keyword != "type":
        return None
    return frozenset(details["types"]) | ({"integer"} if "number" in details["types"] else set())


def _not_allowed(
    at: Location, keyword: str, value: Any, rules: list[Rule], types: frozenset[str] | None
) -> Fault:
    def sentence() -> str:
        return f"got {preview(value)}; allowed is {describe_any(rules)}."

    return Fault(at, keyword, value, sentence, types)


def _missing(at: Location, rules: list[Rule]) -> Fault:
    return Fault(at, "required", None, lambda: f"missing; required is {describe_any(rules)}.")


def _as_name(fault: Fault) -> Fault:
    return Fault(fault.at, "propertyNames", None, lambda: f"as a field's name, {fault.sentence()}")
