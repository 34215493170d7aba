"""Keeps the keywords that WordPress and all clients read alike, and describes the others."""

import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.schemas.quoted_values import json_type
from selu_bridge.schemas.size_budget import SizeBudget
from selu_bridge.schemas.subschemas import RECURSIVE, Subschema

# WordPress takes the first type that a value can be coerced to, so the order matters.
ANY_TYPE = ("string", "integer", "number", "boolean", "array", "object", "null")

_BOUNDS: dict[str, tuple[Callable[..., Any], str]] = {
    "minLength": (max, "string"), "maxLength": (min, "string"),
    "minimum": (max, "number"), "maximum": (min, "number"),
    "minItems": (max, "array"), "maxItems": (min, "array"),
    "minProperties": (max, "object"), "maxProperties": (min, "object"),
}  # fmt: skip
# Those that are still there after flattening.
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_NEVER_KEPT = (
    "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "not", "if", "then", "else", "contains",
    "minContains", "maxContains", "prefixItems", "propertyNames", "patternProperties",
    "dependentRequired", "dependentSchemas", "dependencies", "unevaluatedProperties",
    "unevaluatedItems", "contentEncoding", "contentMediaType", *_REFERENCES,
)  # fmt: skip
# WordPress refuses or rewrites some valid values of these.
_MISREAD_FORMATS = (
    "date-time", "email", "hex-color", "ip", "text-field", "textarea-field", "uri", "uuid",
)  # fmt: skip

_ENCODER = json.JSONEncoder(ensure_ascii=False)
_MAX_PATTERN = 4000
_ESCAPE = r"\\[nrt^$.*+?()\[\]{}|/\\]"
_IN_CLASS = rf"(?:[^\\\[\]\x00-\x1f-]|{_ESCAPE}|\\-)"
_RANGE = rf"{_IN_CLASS}(?:-{_IN_CLASS})?"
_CLASS = rf"\[(?![:.=][^\]]*[:.=]\])(?:\^-?(?:{_RANGE})++|(?!\^)-?(?:{_RANGE}|\\[dw])++)-?\]"
_ATOM = rf"[^\\\[\]{{}}()|^$*+?\x00-\x1f]|{_ESCAPE}|\\[dw]|{_CLASS}|\)"
_REPEAT = r"(?:[*+?]|\{\d{1,4}(?:,\d{0,4})?\})\??"
_PORTABLE_PATTERN = re.compile(rf"(?!.*(?:&&|~~))(?:(?:{_ATOM})(?:{_REPEAT})?|\((?:\?:)?|[|^$])*+")


class Node:
    """Builds one node of the portable schema. Dropped rules go into its description."""

    def __init__(self, parts: list[Subschema], budget: SizeBudget | None = None) -> None:
        self.parts = parts
        self._budget = budget or SizeBudget()
        # A warning for each text that is not published whole.
        self.losses: list[str] = []
        self.kept: JsonObject = {}
        self.notes: list[str] = []
        self._dropped: list[str] = []
        self._choices = [[value] for value in self.values("const")] + self.values("enum")
        self.types = list(ANY_TYPE)
        for named in self.values("type"):
            self.narrow([named] if isinstance(named, str) else named)
        for choices in self._choices:
            self.narrow(list(map(json_type, choices)))

    def values(self, keyword: str) -> list[Any]:
        return [part.rules[keyword] for part in self.parts if keyword in part.rules]

    def narrow(self, types: list[str]) -> None:
        """Intersects the node's types with `types`.

        An empty intersection is ignored: no value is valid then, so any published schema is
        correct.
        """
        both = {*self.types} & {*types}
        if "number" not in both and all({"integer", "number"} & {*t} for t in (self.types, types)):
            both.add("integer")
        self.types = [name for name in ANY_TYPE if name in both] or self.types

    @property
    def allows_list_rules(self) -> bool:
        """Whether list rules are safe to publish: WordPress applies them to {"5": 1} too."""
        return "array" in self.types and "object" not in self.types

    def drop(self, keyword: str, value: Any) -> None:
        self._dropped.append(f'"{keyword}": {self._json(keyword, value)}')

    def drop_from(self, part: Subschema, keyword: str) -> None:
        if keyword in part.rules:
            text = self._text(keyword, part.child(part.rules[keyword]).as_json())
            self._dropped.append(f'"{keyword}": {text}')

    def _json(self, keyword: str, value: Any) -> str:
        return self._text(keyword, _ENCODER.iterencode(value))

    def _text(self, keyword: str, pieces: Iterable[str]) -> str:
        text, is_whole = self._budget.spend_on_text(pieces)
        if not is_whole:
            self.losses.append(
                f"{keyword} is published as text in a description, and is cut there after "
                f"{len(text) - 1:,} characters. Shorten it, or split the tool."
            )
        return text

    def build(self) -> JsonObject:
        self._keep_limits()
        self._keep_choices()
        for part in self.parts:
            for keyword in _NEVER_KEPT:
                self.drop_from(part, keyword)
        if any(map(self.values, _REFERENCES)):
            self.losses.append(
                "This reference is enforced, but clients see nothing of its target. Refer by "
                "path, as in $ref: '#/$defs/name'."
            )
        types = self.types[0] if len(self.types) == 1 else self.types
        return {"type": types, **self._annotations(), **self.kept}

    def _keep_limits(self) -> None:
        for keyword, (tightest, kind) in _BOUNDS.items():
            if bounds := self.values(keyword):
                is_safe = kind != "array" or self.allows_list_rules
                self._keep(
                    keyword, tightest(bounds), is_safe and _is_portable_scalar(tightest(bounds))
                )
        for name in self.values("format"):
            self._keep("format", name, name not in _MISREAD_FORMATS)
        for pattern in self.values("pattern"):
            self._keep("pattern", pattern, _is_portable_pattern(pattern))
        if any(self.values("uniqueItems")):
            # To PHP, {} equals [] and one very large integer equals the next.
            self._keep("uniqueItems", True, self.kept.get("items", {}).get("type") == "string")

    def _keep_choices(self) -> None:
        for choices in self._choices:
            if self.types == ["string"] and (texts := [c for c in choices if isinstance(c, str)]):
                self._keep("enum", list(dict.fromkeys(texts)), all(texts))
            else:
                self.drop("enum", choices)

    def _keep(self, keyword: str, value: Any, is_safe: bool) -> None:
        if not is_safe or self.kept.setdefault(keyword, value) != value:
            self.drop(keyword, value)

    def _annotations(self) -> JsonObject:
        annotations: JsonObject = {}
        if titles := self._texts("title"):
            annotations["title"] = titles[0]
        # A field and the definition that it refers to may each have a description.
        if descriptions := self._texts("description"):
            annotations["description"] = "\n".join(descriptions)
        notes = ["Deprecated."] if True in self.values("deprecated") else []
        notes += self.notes
        for default in self.values("default")[:1]:
            if _is_portable_scalar(default):
                annotations["default"] = default
            elif default:
                notes.append(f"Default: {self._json('default', default)}.")
        notes += [f"Examples: {self._json('examples', v)}." for v in self.values("examples") if v]
        if self.values(RECURSIVE):
            notes.append("Has the same form as a value that encloses it.")
        if self._dropped:
            notes.append(f"Must also satisfy: {{{', '.join(dict.fromkeys(self._dropped))}}}")
        if notes:
            annotations["description"] = " ".join(
                [annotations.get("description", ""), *notes]
            ).strip()
        return annotations

    def _texts(self, keyword: str) -> list[str]:
        return list(dict.fromkeys(text for text in self.values(keyword) if isinstance(text, str)))


def _is_portable_pattern(pattern: str) -> bool:
    """Whether PCRE and JavaScript compile it, and match at least what the sidecar matches."""
    if len(pattern) > _MAX_PATTERN:
        return False
    # PCRE expands a counted group, and refuses a pattern that then gets too long.
    copies = math.prod(int(n) or 1 for n in re.findall(r"\)\{(?:\d+,)?(\d{1,4})[,}]", pattern))
    return (
        copies * len(pattern) <= _MAX_PATTERN and _PORTABLE_PATTERN.fullmatch(pattern) is not None
    )


def _is_portable_scalar(value: object) -> bool:
    """Whether it is text or a number that PHP and JavaScript pass on unchanged."""
    return isinstance(value, str) or (isinstance(value, int | float) and abs(value) <= 2**53)
