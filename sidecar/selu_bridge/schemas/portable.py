"""Reduces a JSON Schema to what WordPress and the common MCP clients all accept.

The result never refuses a value that the original allows. It has no $ref, no combinator at its
root, `items` wherever a list is allowed and no empty object but the root's `properties`, since PHP
cannot tell an empty object from an empty list. The sidecar goes on enforcing the original.
"""

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.schemas.errors import Location, SchemaError
from selu_bridge.schemas.keywords import ANY_TYPE, Node
from selu_bridge.schemas.size_budget import SizeBudget
from selu_bridge.schemas.subschemas import (
    MAX_DEPTH,
    Flattener,
    Subschema,
    allows_nothing,
    member_rules,
    restricts_additional,
)

# Clients need `items` with every type array, and WordPress needs a type in every `items`. This
# ends the recursion: WordPress matches a list to the type object and skips the second branch.
_ANY_ITEM = {
    "anyOf": [{"type": ["string", "number", "boolean", "object", "null"]}, {"title": "A list"}]
}
ANYTHING: JsonObject = {"type": list(ANY_TYPE), "items": _ANY_ITEM}

_STRUCTURAL = ("type", "enum", "const", "properties", "additionalProperties", "items")
_UNUSED = {"description": "Only if the arguments fit an alternative that ignores this field."}
_LOOKUPS_PER_NODE = 20

Parts = list[Subschema]


class PortableSchema:
    """Converts one schema to its portable form, and collects warnings about it."""

    def __init__(self, original: JsonObject, budget: SizeBudget | None = None) -> None:
        self._root = Subschema.root(original)
        self._budget = budget or SizeBudget()
        self._flatten = Flattener(self._budget).parts
        self.warnings: list[tuple[Location, str]] = []
        # Warnings about text that is not published whole.
        self.losses: dict[tuple[Location, str], None] = {}

    def for_arguments(self) -> JsonObject:
        """Returns it as an input schema, whose root is one object without combinators."""
        parts = self._flatten(self._root)
        if "object" not in Node(parts).types:
            raise SchemaError("Arguments are always an object. Set type: object.", ("type",))
        merged = [
            self._merge_alternatives(parts, self._alternatives(*union)) for union in _unions(parts)
        ]
        shape = self._root.child({"type": "object"})
        reduced = self._node([shape, *parts, *merged], ())
        reduced.pop("default", None)
        return reduced | {"properties": reduced.get("properties", {})}

    def for_result(self) -> JsonObject:
        return self._node(self._flatten(self._root), ())

    def _node(self, parts: Parts, at: Location) -> JsonObject:
        if len(at) > 2 * MAX_DEPTH:
            raise SchemaError("The schema is nested too deeply. Simplify it.", at)
        node = Node(parts, self._budget)
        unions = _unions(parts)
        if unions and not any(map(node.values, _STRUCTURAL)):
            self._add_union(node, *unions.pop(0), at)
        for part, keyword in unions:
            node.drop_from(part, keyword)
        if "object" in node.types:
            self._add_properties(node, at)
        if "array" in node.types:
            node.kept["items"] = self._items(node, at)
        built = node.build()
        self.losses |= dict.fromkeys((at, loss) for loss in node.losses)
        return built

    def _add_union(self, node: Node, part: Subschema, keyword: str, at: Location) -> None:
        branches = [
            self._node(self._flatten(part.child(branch)), (*at, keyword, index))
            for index, branch in enumerate(part.rules[keyword])
        ]
        types = [[b["type"]] if isinstance(b["type"], str) else b["type"] for b in branches]
        node.narrow([name for names in types for name in names])
        node.kept["anyOf"] = branches
        kinds = [{name.replace("integer", "number") for name in names} for names in types]
        if keyword == "oneOf" and sum(map(len, kinds)) > len(set().union(*kinds)):
            node.notes.append("Must fit exactly one of the alternatives.")

    def _add_properties(self, node: Node, at: Location) -> None:
        closed = [
            p.child(p.rules["additionalProperties"]) for p in node.parts if restricts_additional(p)
        ]
        others = self._flatten(*closed)
        properties: JsonObject = {}
        for name in self._names_to_look_up(node.parts):
            member = self._flatten(*member_rules(node.parts, name))
            if not allows_nothing(member):
                properties[name] = self._node(member, (*at, "properties", name))
            elif not allows_nothing(others):
                node.drop("properties", {name: False})
        if properties:
            _check_names(list(properties), (*at, "properties"))
            node.kept["properties"] = properties
        if required := [name for names in node.values("required") for name in names]:
            node.kept["required"] = list(dict.fromkeys(required))
        if allows_nothing(others):
            node.kept["additionalProperties"] = False
        elif others:
            node.kept["additionalProperties"] = self._node(others, (*at, "additionalProperties"))
        for part in node.parts:
            if "patternProperties" in part.rules:
                node.drop_from(part, "additionalProperties")

    def _items(self, node: Node, at: Location) -> JsonObject:
        rules = []
        for part in node.parts:
            if "prefixItems" in part.rules or not node.allows_list_rules:
                node.drop_from(part, "items")
            elif "items" in part.rules:
                rules.append(part.child(part.rules["items"]))
        if rules:
            return self._node(self._flatten(*rules), (*at, "items"))
        if node.types == list(ANY_TYPE) or "anyOf" in node.kept:
            return _ANY_ITEM
        if node.values("type") and not (node.values("items") or node.values("prefixItems")):
            self.warnings.append((at, "This list has no items. Say what it holds."))
        return ANYTHING

    def _alternatives(self, part: Subschema, keyword: str) -> list[Parts]:
        """Returns the branches that an object can fit, with nested unions expanded."""
        alternatives = []
        for branch in part.rules[keyword]:
            parts = self._flatten(part.child(branch))
            if "object" in Node(parts).types and not allows_nothing(parts):
                unions = _unions(parts)
                inner = self._alternatives(*unions[0]) if unions else [[]]
                alternatives += [parts + more for more in inner]
        return alternatives

    def _merge_alternatives(self, root: Parts, alternatives: list[Parts]) -> Subschema:
        """Allows every alternative's properties, and requires only what all of them require."""
        properties: JsonObject = {}
        declared = set(_names(root))
        for name in self._names_to_look_up([part for parts in alternatives for part in parts]):
            if name in declared:
                continue
            rule_lists = [member_rules(parts, name) for parts in alternatives]
            # Each distinct list of rules once, with the empty list last.
            possible = {
                repr([(rule.rules, id(rule.resource)) for rule in rules]): rules
                for rules in sorted(rule_lists, key=lambda rules: not rules)
                if not allows_nothing(self._flatten(*rules))
            }
            variants = [{"allOf": rules} if rules else _UNUSED for rules in possible.values()]
            if variants:
                properties[name] = variants[0] if len(variants) == 1 else {"anyOf": variants}
        first, *rest = [
            dict.fromkeys(name for names in Node(parts).values("required") for name in names)
            for parts in alternatives or [[]]
        ]
        always = [name for name in first if all(name in names for names in rest)]
        return self._root.child({"properties": properties, "required": always})

    def _names_to_look_up(self, parts: Parts) -> list[str]:
        """Returns the property names, and charges the budget for finding each in every part."""
        names = _names(parts)
        self._budget.spend(len(names) * len(parts) // _LOOKUPS_PER_NODE)
        return names


def _unions(parts: Parts) -> list[tuple[Subschema, str]]:
    return [(part, key) for part in parts for key in ("anyOf", "oneOf") if key in part.rules]


def _names(parts: Parts) -> list[str]:
    return list(dict.fromkeys(name for part in parts for name in part.rules.get("properties", {})))


def _check_names(names: list[str], at: Location) -> None:
    if names == [str(index) for index in range(len(names))]:
        raise SchemaError("PHP reads properties named 0, 1, … as a list. Rename them.", at)
    if any(name.startswith("\0") for name in names):
        raise SchemaError("PHP hides a property whose name starts with NUL. Rename it.", at)
