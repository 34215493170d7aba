"""Measures CPU time and memory at a usual size of each input, and at ten times it."""

import asyncio
import ctypes
import importlib
import json
import multiprocessing
import os
import re
import shutil
import sys
import tarfile
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import yaml

from selu_bridge.calls import checks
from selu_bridge.core.environment import EXAMPLES
from selu_bridge.core.jsontext import JsonObject, encode
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.packages.sources import PackageSource
from selu_bridge.protocols.base import Reply
from selu_bridge.protocols.results import read_result
from selu_bridge.schemas.validation import Validator
from selu_bridge.storage import backups
from selu_bridge.storage.user_files import CHUNK_BYTES, Files
from selu_kit import Call, File

FACTOR = 10
ROUNDS = 2
WORKSHOP = yaml.safe_load((EXAMPLES / "bike-workshop/manifest.yaml").read_text())
# The copies have other tools than those that its views name.
del WORKSHOP["bridge"]["views"]
ROW = {"properties": {"id": {"type": "integer"}, "note": {"type": "string", "pattern": "^[^<]*$"}}}
SERIALIZED = 'a:1:{i:0;s:20:"https://old.example/";}'

Work = Callable[[], object]
# Creates an input of the given size in the working folder, and returns the work to measure.
Setup = Callable[[int], Work]


def scratch() -> Path:
    return Path(tempfile.mkdtemp(dir=Path.cwd()))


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


def folder_of(count: int) -> Path:
    folder = scratch() / "data"
    folder.mkdir()
    for index in range(count):
        (folder / str(index)).write_bytes(os.urandom(4096))
    return folder


def package(count: int) -> Work:
    archive = shutil.make_archive(str(scratch() / "package"), "gztar", folder_of(count))
    return lambda: PackageSource(archive).fetch(scratch(), Limits(), Path("state"))


def backup(count: int) -> Work:
    folder = scratch()
    with tarfile.open(folder / "volume", "w") as volume:
        volume.add(folder_of(count), "data")
    backups.pack(folder / "volume", folder / "backup", "notes", "site")
    return lambda: backups.unpack(folder / "backup", folder / "restored", "notes", Limits())


def export_of(items: str) -> Work:
    sys.path.insert(0, str(EXAMPLES / "export-inspector"))
    inspector, folder = importlib.import_module("main"), scratch()
    os.environ["SELU_WORKSPACE_ROOT"] = str(folder)
    text = f"<rss><channel><wp:wxr_version>1.2</wp:wxr_version>{items}</channel></rss>"
    (folder / "sample").write_text(text)

    def rewrite() -> object:
        attached = shutil.copy(folder / "sample", folder / "attached")
        inspector.open_export(Call({}), [File(Path(attached))])
        return inspector.rewrite_domain(Call({}), "old.example", "a-new.example")

    return rewrite


def meta(value: str) -> str:
    return f"<wp:postmeta><wp:meta_value><![CDATA[{value}]]></wp:meta_value></wp:postmeta>"


def posts(count: int) -> Work:
    content = f"<content:encoded>{'Some words. ' * 200}https://old.example/</content:encoded>"
    return export_of(f"<item><title>A post</title>{content}{meta(SERIALIZED)}</item>" * count)


def one_value(count: int) -> Work:
    members = "".join(f"i:{index};{SERIALIZED}" for index in range(count))
    return export_of(f"<item>{meta(f'a:{count}:{{{members}}}')}</item>")


INPUTS: list[tuple[str, Setup, int]] = [
    ("A manifest, in tools", tools, 50),
    ("A schema, in parameters", parameters, 100),
    ("A folder, in capabilities", capabilities, 20),
    ("Valid arguments, in rows", arguments, 7000),
    ("Arguments with a fault in each row", wrong_arguments, 7000),
    ("A result, in rows", result, 7000),
    ("A file, in MiB", upload, 3),
    ("A package, in files", package, 200),
    ("A backup, in files", backup, 200),
    ("An export, in posts", posts, 500),
    ("A serialized value, in members", one_value, 3000),
]


def resident(kind: str) -> float:
    return int(re.findall(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(work: Work) -> tuple[float, float]:
    """Milliseconds of the best round, and the MiB that the first added at its peak."""
    Path("/proc/self/clear_refs").write_text("5")
    before, seconds, peaks = resident("VmRSS"), [], []
    for _ in range(ROUNDS):
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)
        peaks.append(resident("VmHWM") - before)
    return min(seconds) * 1000, peaks[0]


def prepare_and_measure(setup: Setup, size: int, folder: str) -> tuple[float, float]:
    os.chdir(folder)
    setup(1)()
    work = setup(size)
    # Return freed memory to the system, or the work would reuse it and its peak would look lower.
    ctypes.CDLL(None).malloc_trim(0)
    return measure(work)


def in_new_process(setup: Setup, size: int) -> tuple[float, float]:
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process,
    ):
        return process.submit(prepare_and_measure, setup, size, folder).result()


def main() -> None:
    print(f"| Input | Usual size | CPU ms | At {FACTOR} times | Ratio | MiB | At {FACTOR} times |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, setup, size in INPUTS:
        ms, memory = in_new_process(setup, size)
        more_ms, more_memory = in_new_process(setup, size * FACTOR)
        times = f"{ms:,.0f} | {more_ms:,.0f} | {more_ms / ms:.1f}"
        print(f"| {name} | {size:,} | {times} | {memory:.1f} | {more_memory:.1f} |", flush=True)


if __name__ == "__main__":
    main()
