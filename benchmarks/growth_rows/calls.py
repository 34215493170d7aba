"""Manifests, and what a call carries."""

import asyncio
import json
from collections.abc import AsyncIterator

import yaml

from growth_rows.measuring import Work, in_python, scratch
from selu_bridge.calls import checks
from selu_bridge.calls.mail import requested_in
from selu_bridge.core.environment import EXAMPLES
from selu_bridge.core.jsontext import JsonObject, encode
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.protocols.base import Reply
from selu_bridge.protocols.results import read_result
from selu_bridge.schemas.validation import Validator
from selu_bridge.storage.user_files import CHUNK_BYTES, Files

WORKSHOP = yaml.safe_load((EXAMPLES / "bike-workshop/manifest.yaml").read_text())
# The copies have other tools than those that its views name.
del WORKSHOP["bridge"]["views"]
ROW = {"properties": {"id": {"type": "integer"}, "note": {"type": "string", "pattern": "^[^<]*$"}}}


def catalog_of(manifests: list[JsonObject]) -> Work:
    folder = scratch()
    for index, manifest in enumerate(manifests):
        (folder / str(index)).mkdir()
        # Through JSON, so that it has no aliases.
        text = yaml.safe_dump(json.loads(encode(manifest)))
        (folder / str(index) / "manifest.yaml").write_text(text)

    def load() -> bytes:
        catalog = load_catalog([folder], Limits())
        if catalog.has_errors:
            raise RuntimeError(catalog.problems)
        return encode(catalog.to_json())

    return load


def tools(count: int) -> Work:
    copies = [WORKSHOP["tools"][n % 4] | {"name": f"tool_{n}"} for n in range(count)]
    return catalog_of([WORKSHOP | {"tools": copies}])


def capabilities(count: int) -> Work:
    return catalog_of([WORKSHOP | {"id": f"workshop-{n}"} for n in range(count)])


def parameters(count: int) -> Work:
    properties = {f"row_{n}": {"$ref": "#/$defs/row"} for n in range(count)}
    schema = {"properties": properties, "$defs": {"row": ROW}}
    return catalog_of([WORKSHOP | {"tools": [WORKSHOP["tools"][0] | {"input_schema": schema}]}])


def rows(count: int) -> JsonObject:
    return {"rows": [{"id": n, "note": f"Grüße from row {n} of many"} for n in range(count)]}


def arguments(count: int, rule: JsonObject = ROW) -> Work:
    validator = Validator({"properties": {"rows": {"items": rule, "uniqueItems": True}}})
    value = rows(count)
    return lambda: (checks.encoded_arguments(value, Limits()), validator.complaints(value, "all"))


def wrong_arguments(count: int) -> Work:
    return arguments(count, ROW | {"required": ["absent"]})


def result(count: int) -> Work:
    text = encode(rows(count))
    return lambda: read_result(Reply(text), Limits())


def upload(mebibytes: int) -> Work:
    async def chunks() -> AsyncIterator[bytes]:
        for _ in range(mebibytes * MIB // CHUNK_BYTES):
            yield bytes(CHUNK_BYTES)

    return lambda: asyncio.run(Files(scratch(), Limits()).of("t", "s", "u").put("a", "", chunks()))


def mails(count: int) -> Work:
    text = {f"en-{n}": "Grüße. " * 1400 for n in range(20)}
    sent = encode({"notify": [{"user": "7", "subject": "Booked", "text": text}] * count})
    return lambda: requested_in(json.loads(sent))


ROWS = [
    in_python("A manifest, in tools", tools, 50),
    in_python("A schema, in parameters", parameters, 100),
    in_python("A folder, in capabilities", capabilities, 20),
    in_python("Valid arguments, in rows", arguments, 7000),
    in_python("Arguments with a fault in each row", wrong_arguments, 7000),
    in_python("A result, in rows", result, 7000),
    in_python("A file, in MiB", upload, 3),
    in_python("A mail request in the sidecar, in mails", mails, 1),
]
