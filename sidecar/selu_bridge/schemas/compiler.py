"""Compiles a JSON Schema, and says how to correct one that is invalid."""

import jsonschema_rs

from selu_bridge.core.jsontext import JsonObject, preview
from selu_bridge.schemas.errors import SchemaError
from selu_bridge.schemas.wording import TYPES

# The address of a schema that has no $id. Nothing is ever fetched from it.
BASE_URI = "https://schema.invalid/"

# Formats newer than draft 7. zod writes them into schemas that declare draft 7.
_LATER_FORMATS = {
    name: jsonschema_rs.Draft202012Validator({"format": name}, validate_formats=True).is_valid
    for name in ("uuid", "duration")
}


def compile_schema(schema: JsonObject, pattern_bytes: int | None = None) -> jsonschema_rs.Validator:
    """Raises SchemaError if the schema is invalid, or a pattern needs over `pattern_bytes`."""
    try:
        return jsonschema_rs.validator_for(
            schema,
            validate_formats=True,
            formats=_LATER_FORMATS,
            base_uri=BASE_URI,
            offline=True,
            pattern_options=jsonschema_rs.RegexOptions(pattern_bytes, pattern_bytes),
        )
    except jsonschema_rs.ValidationError as error:
        raise SchemaError(_advice(error), tuple(error.instance_path)) from error
    except (jsonschema_rs.ReferencingError, ValueError) as error:
        raise SchemaError(f"{error}. A $ref must point inside the schema.") from error


def _advice(error: jsonschema_rs.ValidationError) -> str:
    keyword = error.instance_path[-1] if error.instance_path else None
    if keyword == "type":
        advice = (
            " For a date, use type: string and a format." if "date" in str(error.instance) else ""
        )
        return f"{preview(error.instance)} is no type. Use one of {', '.join(TYPES)}.{advice}"
    if keyword == "items" and isinstance(error.instance, list):
        return "List a tuple's items under prefixItems only. items is one schema, for any others."
    if keyword in ("exclusiveMinimum", "exclusiveMaximum"):
        return (
            f"{keyword} must be the bound itself, as in {keyword}: 5. Only where $schema names "
            f"draft 4 it is true or false, beside {keyword.removeprefix('exclusive').lower()}."
        )
    if keyword == "pattern" or "regex" in error.message:
        return (
            f"{preview(error.instance)} is not a usable pattern. Write a regular expression "
            "without look-around or back-references, which can take unbounded time."
        )
    if keyword == "required" and isinstance(error.instance, bool):
        return "required must be a list of names, beside properties."
    return f"{error.message}. Correct the schema."
