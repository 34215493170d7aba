"""Small inputs that would cause unbounded work. Run as a program, it tries each under a cap."""

import asyncio
import gzip
import json
import os
import random
import resource
import sys
import tarfile
import time
from functools import reduce
from pathlib import Path

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.packages.archives import unpack
from selu_bridge.packages.tree import TreeWriter
from selu_bridge.storage import backups
from selu_kit import ToolError
from support.checks import Checked
from support.examples import HEAD, Inspector, export, item, meta

MEMORY_BYTES = 400 * MIB
SECONDS_EACH = 10
# Only for inputs that must miss the deadline. On a busy machine, the others would miss it too.
SHORT_DEADLINE = 0.3
FIRST = {"$ref": "#/$defs/0"}


def nested(levels, wrap, core):
    return reduce(lambda inner, _: wrap(inner), range(levels), core)


def chain(levels, link):
    """Definitions of which each refers to the next."""
    links = {str(n): link({"$ref": f"#/$defs/{n + 1}"}) for n in range(levels)}
    return {"$defs": links | {str(levels): {"type": "string"}}}


def manifest(text, **limits):
    Path("manifest.yaml").write_text(f"id: x\nimage: y\n{text}")
    return [p.message for p in load_catalog([Path()], Limits(**limits)).problems][-1]


def aliases(levels, form):
    lines = [f"x-{n + 1}: &a{n + 1} {form.replace('*', f'*a{n}')}\n" for n in range(levels)]
    return manifest(f"x-0: &a0 lol\n{''.join(lines)}class: *a{levels}")


def tools(schema, count=1, **limits):
    entries = [{"name": f"t{n}", "description": "d", "input_schema": schema} for n in range(count)]
    return manifest(f"tools: {json.dumps(entries)}", **limits)


def call(rules, value, seconds=SECONDS_EACH, **root):
    schema = {"properties": {"a": rules}, **root}
    return asyncio.run(Checked.once(schema, {"a": value}, check_seconds=seconds))


def tar_start(kind, size, megabytes):
    """A header and then zeros, in gzip members that repeat."""
    header = tarfile.TarInfo("a")
    header.type, header.size = kind, size
    zeros = gzip.compress(bytes(MIB))
    Path("tar").write_bytes(gzip.compress(header.tobuf(tarfile.GNU_FORMAT)) + zeros * megabytes)
    return Path("tar")


def package(archive, **limits):
    unpack(archive, TreeWriter(Path("files"), Limits(**limits)), Limits(**limits))


def inspect(data):
    os.environ["SELU_WORKSPACE_ROOT"] = str(Path.cwd())
    return json.dumps(Inspector(Path.cwd()).open(data))


twice = lambda keyword: lambda rule: {keyword: [rule, rule]}
fork = lambda rule: {"properties": {"a": rule, "b": rule}}
patterns = lambda form: {"properties": {f"p{n}": {"pattern": f"{form}{n}"} for n in range(2000)}}
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(30)).encode()
NODE = {"anyOf": [{"type": "array", "items": FIRST, "title": name} for name in "abc"]}
# Each with the text that its refusal must contain.
BOMBS = {
    "aliases that multiply": ("aliases written out", lambda: aliases(30, "[*, *, *, *]")),
    "aliases that nest": ("no deeper than 64", lambda: aliases(80, "[" * 50 + "*" + "]" * 50)),
    "deep nesting": ("no deeper than 64", lambda: manifest("a: " + "[" * 10**6)),
    "a line of dashes": ("Invalid YAML", lambda: manifest("-" * 10**6 + "a: [")),
    "unknown keys": ("no tools", lambda: manifest("".join(f"tool{n}: 1\n" for n in range(9000)))),
    "references that multiply": ("too large", lambda: tools(chain(40, fork) | FIRST)),
    "references in many tools": ("too large together", lambda: tools(chain(10, fork) | FIRST, 30, max_manifest_bytes=40_000)),
    "a long chain of references": ("too large", lambda: tools(chain(5001, dict) | FIRST)),
    "many alternatives": ("too large together", lambda: tools({"anyOf": [{"properties": {f"p{n}": {}}} for n in range(2400)]})),
    "a remote reference": ("schemas.invalid", lambda: tools({"$ref": "https://schemas.invalid/a"})),
    "a reference to a file": ("not present", lambda: tools({"$ref": Path("manifest.yaml").absolute().as_uri()})),
    "a loop of references": ("allowed is a string", lambda: call(FIRST, 1, **{"$defs": {"0": FIRST | {"type": "string"}}})),
    "a huge pattern": ("not a usable pattern", lambda: tools({"pattern": "((a{999}){999}){999}"})),
    "many large patterns": ("Compiling the schema takes over", lambda: tools(patterns(r"\p{L}{200}"), check_seconds=SHORT_DEADLINE)),
    "a short pattern that is slow to compile": ("Compiling the schema takes over", lambda: tools({"pattern": "(?i)" + r"\p{Any}" * 1000}, check_seconds=SHORT_DEADLINE)),
    "a pattern that backtracks": ("matching", lambda: call({"pattern": "^(a+)+$"}, "a" * MIB + "!")),
    "a slow pattern": ("Checking the arguments takes over", lambda: call({"pattern": "a[ab]{5000}c"}, "".join(random.Random(1).choices("ab", k=MIB)), SHORT_DEADLINE)),
    "a million faults": ("a[0]: got 1; allowed is a string", lambda: call({"items": {"type": "string"}}, [1] * MIB)),
    "a million faults in a choice": ("does not fit", lambda: call({"anyOf": [{"items": {"type": "string"}}]}, [1] * MIB)),
    "choices inside choices": ("does not fit", lambda: call(FIRST, nested(60, lambda v: [v], 1), **{"$defs": {"0": NODE}})),
    "faults that multiply": ("a: got 1; allowed is a string", lambda: call(FIRST, 1, **chain(50, twice("allOf")))),
    "huge integers": ("Checking the arguments takes over", lambda: call({"uniqueItems": True}, [*range(10**30, 10**30 + 10**5), 10**30 + 10**5 - 1], SHORT_DEADLINE)),
    "a package's header": ("header is over", lambda: package(tar_start(tarfile.XHDTYPE, 2**33, 900))),
    "a package of zeros": ("MAX_PACKAGE_MB", lambda: package(tar_start(tarfile.REGTYPE, 0, 9000), max_package_mb=1)),
    "a backup's header": ("header is over", lambda: backups.unpack(tar_start(tarfile.GNUTYPE_LONGNAME, 2**33, 900), Path("out"), "x", Limits())),
    "entities that multiply": ("has a DTD", lambda: inspect(b"<!DOCTYPE rss [%b]>%b" % (LAUGHS, export(b"<a>&e30;</a>")))),
    "an external entity": ("has a DTD", lambda: inspect(b'<!DOCTYPE rss [<!ENTITY a SYSTEM "attached">]>' + export())),
    "nested elements": ("nested more than", lambda: inspect(HEAD + b"<a>" * MIB)),
    "a nested serialized value": ("nested more than", lambda: inspect(export(item(meta("a:1:{i:0;" * MIB))))),
}  # fmt: skip

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for name, (_, attempt) in BOMBS.items():
        seconds = int(time.process_time()) + SECONDS_EACH
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, resource.RLIM_INFINITY))
        Path(sys.argv[1], name).mkdir()
        os.chdir(Path(sys.argv[1], name))
        try:
            said = attempt()
        except (BridgeError, ToolError) as error:
            said = str(error)
        print(json.dumps([name, said]), flush=True)
