"""Seeded JSON values, and JSON Schemas of every draft."""

import json
import struct

DRAFTS = {
    4: "http://json-schema.org/draft-04/schema#",
    6: "http://json-schema.org/draft-06/schema#",
    7: "http://json-schema.org/draft-07/schema#",
    2019: "https://json-schema.org/draft/2019-09/schema",
    2020: "https://json-schema.org/draft/2020-12/schema",
}
TYPES = ["string", "integer", "number", "boolean", "array", "object", "null"]
TEXTS = [
    "", "0", "1", "-1", "007", "1.0", "5", "true", "null", "{}", "[]", "a,b c", "\0", "\0a", "\\",
    '"', '\\"', "\\\\", "\\u0041", "/", "<b>&amp;", "\n\t", "\u2028", "é", "🚲", "\ufeff", "\uffff",
    '{"0":', "12345678901234567890", "%s",
]  # fmt: skip
NUMBERS = [
    0, 1, -1, 0.0, -0.0, 1.0, 0.1, 1e15, 1e21, 1e-7, 5e-324, 1.7976931348623157e308, 2**53 + 1,
    2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 10**40,
]  # fmt: skip


def exact(value):
    """Equal only for the same types, the same order of keys and the same sign of zero."""
    return json.dumps(value)


def any_value(rng, depth=3):
    members = lambda: (any_value(rng, depth - 1) for _ in range(rng.randrange(4)))
    match rng.randrange(9 if depth else 5):
        case 0:
            return rng.choice([None, True, False, {}, []])
        case 1:
            return rng.choice(NUMBERS)
        case 2:
            [number] = struct.unpack("d", rng.randbytes(8))
            return number if abs(number) < 1e308 and rng.random() < 0.7 else rng.getrandbits(70)
        case 3:
            return "".join(rng.choices(TEXTS, k=rng.randrange(4)))
        case 4:
            return chr(rng.choice([rng.randrange(0xD800), rng.randrange(0xE000, 0x110000)]))
        case 5:
            return list(members())
        case 6:
            return {str(index): member for index, member in enumerate(members())}
        case _:
            return {rng.choice(TEXTS): member for member in members()}


_NAMES = ["a", "b", "type", "7", ""]
_SCALARS = [
    None, True, False, 0, 1, 1.0, 2.5, 19.99, -3, 2**64, 2**64 + 1, "", "a", "5", "ab", "é", "a#b",
    "x y", "a@b", "2027-01-05", "2027-01-05t10:00:00z", "urn:a", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11",
]  # fmt: skip
_PATTERNS = [
    "^a", "^[a-z]*$", r"^\w+$", r"^\W$", r"^[^\w]$", r"\u00e9", r"^\S+$", "#", r"\d{1,2}",
    r"^[\w.-]+$", r"\p{Letter}", "(?:a|5)+", "[.a.]", "^(a{1,9}){0,900}",
]  # fmt: skip


def small_value(rng, depth=2):
    """Built from few distinct values, so that a random schema often accepts it."""
    kind = rng.randrange(4 if depth else 2)
    if kind < 2:
        return rng.choice([*_SCALARS, {}, []])
    if kind == 2:
        return [small_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return arguments(rng, depth - 1)


def arguments(rng, depth=2):
    return {name: small_value(rng, depth) for name in rng.sample(_NAMES, rng.randrange(4))}


def input_schema(rng):
    draft = rng.choice(list(DRAFTS))
    shared = {"shared": _schema(rng, draft, 1, may_refer=False)}
    root = {"$schema": DRAFTS[draft], "definitions": shared}
    if rng.random() < 0.8:
        root["properties"] = _properties(rng, draft, 3)
    for keyword in rng.sample(["anyOf", "oneOf", "allOf"], rng.choice([0, 0, 1, 2])):
        root[keyword] = [_object(rng, draft, 2) for _ in range(rng.randint(1, 2))]
    return (_object(rng, draft, 2) if rng.random() < 0.3 else {}) | root


def _properties(rng, draft, depth):
    names = rng.sample(_NAMES, rng.randint(1, 3))
    return {name: _schema(rng, draft, depth - 1) for name in names}


def _object(rng, draft, depth):
    rules = {"properties": _properties(rng, draft, depth)}
    if rng.random() < 0.3:
        rules["required"] = [rng.choice(_NAMES)]
    if rng.random() < 0.4:
        rules["additionalProperties"] = rng.choice([False, _schema(rng, draft, depth - 1)])
    if rng.random() < 0.15:
        rules["patternProperties"] = {"^[ab]": _schema(rng, draft, depth - 1)}
    return rules


def _schema(rng, draft, depth, may_refer=True):
    if draft > 4 and rng.random() < 0.08:
        return rng.random() < 0.7
    inner = lambda: _schema(rng, draft, depth - 1, may_refer)
    several = lambda: [inner() for _ in range(rng.randint(1, 3))]
    makers = [
        lambda: {"type": rng.choice(TYPES)},
        lambda: {"type": rng.sample(TYPES, rng.randint(2, 5))},
        lambda: {"enum": rng.sample(["", "a", "5", "é", 1, 2.5, None, {}, []], rng.randint(1, 4))},
        lambda: {rng.choice(["const", "default"]): small_value(rng, 1)},
        lambda: {"pattern": rng.choice(_PATTERNS)},
        lambda: {"format": rng.choice(["date", "date-time", "email", "uri", "uuid", "ip"])},
        lambda: {rng.choice(["minimum", "maximum"]): rng.choice([0, 1.0, 2.5, 2**64 + 1])},
        lambda: {"minimum": 0, "exclusiveMinimum": rng.random() < 0.5 if draft == 4 else 1},
        lambda: {"multipleOf": rng.choice([0.01, 2])},
        lambda: {rng.choice(["min", "max"]) + rng.choice(["Length", "Items", "Properties"]): 1},
        lambda: {"uniqueItems": True},
    ]
    if may_refer:
        makers.append(lambda: {"$ref": rng.choice(["#", "#/definitions/shared"])})
    if depth > 0:
        makers += 2 * [
            lambda: {rng.choice(["anyOf", "oneOf", "allOf"]): several()},
            lambda: {"type": "array", "items": inner()},
            lambda: {rng.choice(["items", "not", "contains", "if", "then"]): inner()},
            lambda: {"prefixItems": several(), "items": inner()} if draft == 2020 else {"items": several(), "additionalItems": inner()},
            lambda: _object(rng, draft, depth) if may_refer else {},
        ]  # fmt: skip
    return {key: v for make in rng.sample(makers, rng.randrange(4)) for key, v in make().items()}


def profile_faults(schema):
    """Lists what the common MCP clients would not accept in a published input schema."""
    faults = [key for key in ("anyOf", "oneOf", "allOf", "not", "enum") if key in schema]
    if schema["type"] != "object" or not isinstance(schema["properties"], dict):
        faults.append("root")
    for node in nodes(schema):
        faults += [key for key in node if key.startswith("$")]
        if not node or (node is not schema and node.get("properties") in ({}, [])):
            faults.append("empty")
        if "array" in node.get("type", "") and "items" not in node:
            faults.append("items")
        choices = node.get("enum", ["none"])
        if not all(c and isinstance(c, str) and choices.count(c) == 1 for c in choices or [""]):
            faults.append("enum")
    return faults


def nodes(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", [])]
    inner += [schema[key] for key in ("items", "additionalProperties") if schema.get(key)]
    for node in inner:
        yield from nodes(node)
