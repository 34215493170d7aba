"""The sources of `wrap`, on generated input."""

import json
import re
import shlex
import subprocess

from hypothesis import given
from hypothesis import strategies as st

from selu_bridge.core import names
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.models import Manifest
from selu_bridge.wrapping.command_lines import words_of
from selu_bridge.wrapping.manifest_file import manifest_for
from selu_bridge.wrapping.sources import names_a_server, read_pasted
from support.inputs.damage import odd_values, with_edits, with_other_members
from support.inputs.properties import batches, seeded

SECRET = "Zq7hunter9Kx"
RUNNERS = {
    "uvx": [["uvx"], ["uv", "tool", "run", "-q"], ["pipx", "run"], ["/usr/bin/uvx", "--python", "3.12"]],
    "npx": [["npx", "-y"], ["bunx"], ["pnpm", "dlx"], ["cmd", "/c", "npx", "--yes"]],
    "docker": [["docker", "run", "-i", "--rm"], ["podman", "run", "-it", "--network", "host"]],
}  # fmt: skip
PACKAGES = {
    "uvx": ["mcp-server-time", "Notes_2[all]"],
    "npx": ["notes", "@acme/server-notes"],
    "docker": ["mcp/time", "r.test:5000/a/b"],
}
PIECES = [*"\"'\\ \n\0{}[],:=-$#@/", "\ud83d", "ü", "```", "//", "--", "-e ", "null", "\nRUN "]
QUOTINGS = [
    shlex.quote,
    lambda word: '"{}"'.format(re.sub(r'(["\\])', r"\\\1", word)),
    lambda word: re.sub(r"(\W)", r"\\\1", word) or "''",
]
ARGUMENTS = ["serve", "-v", "--mode=calm", "two words", "it's", '"a"', "a # b", "ü😀", "a```b", "a\\b", "{,}"]  # fmt: skip


@st.composite
def sources(draw):
    """One server in each form that people have in hand: as texts, as JSON values, and as meant."""
    kind = draw(st.sampled_from(list(RUNNERS)))
    runner, name = draw(st.sampled_from(RUNNERS[kind])), draw(st.sampled_from(PACKAGES[kind]))
    args = draw(st.lists(st.sampled_from(ARGUMENTS), max_size=3))
    secret_name = draw(st.sampled_from(["API_KEY", "githubToken", "ANYTHING"]))
    env = {"REGION": "us-east-1", secret_name: SECRET}
    pairs = [f"{key}={value}" for key, value in env.items()]
    package = name + (":1.10" if kind == "docker" else "@1.10")
    passed = lambda given: [word for one in given for word in ("-e", one)] * (kind == "docker")
    command = [*runner, *passed(env), package, *args, "--token", SECRET]
    if kind == "docker":
        line = [*runner, *passed(pairs), *command[-len(args) - 3 :]]
    else:
        line = [*pairs, *command[2 * (runner[0] == "cmd") :]]
    entry = {"command": command[0], "args": command[1:], "env": env}
    file = {
        "registryType": {"uvx": "pypi", "npx": "npm", "docker": "oci"}[kind],
        "identifier": name,
        "version": "1.10",
        "transport": {"type": "stdio"},
        "environmentVariables": [{"name": key, "value": value} for key, value in env.items()],
        "packageArguments": [
            *({"type": "positional", "value": word} for word in args),
            {"type": "named", "name": "--token", "value": SECRET},
        ],
    }
    documents = [entry, {"mcpServers": {"a": entry}}, {"server": {"packages": [file]}}]
    quote, gap = draw(st.sampled_from(QUOTINGS)), draw(st.sampled_from([" ", " \\\n  "]))
    text = json.dumps(
        draw(st.sampled_from(documents)),
        indent=draw(st.sampled_from([None, "\t"])),
        ensure_ascii=draw(st.booleans()),
    )
    texts = [gap.join(map(quote, line)), text, f"// Add this:\n{text[:-1]},}}"]
    meant = (
        f"{kind}://{package.replace('@', '==') if kind == 'uvx' else package}",
        [*args, "--token", "${TOKEN}"],
        {"REGION": "us-east-1", secret_name: None, "TOKEN": None},
    )
    return texts, documents, meant


@seeded(25)
@given(sources(), st.sampled_from(["{}", "\ufeff{}\n", "```sh\n{}\n```\n"]), st.booleans())
def test_each_form_of_a_source_gives_the_same_server_without_its_secret(source, frame, has_crlf):
    texts, _, meant = source
    for text in map(frame.format, texts):
        server = read_pasted(text.replace("\n", "\r\n") if has_crlf else text, None)
        defaults = {name: variable.default for name, variable in server.variables.items()}

        assert (str(server), server.args, defaults) == meant, text
        assert SECRET not in repr(server)


def test_a_command_is_split_as_the_shell_splits_it():
    word = st.tuples(st.sampled_from(QUOTINGS), st.text("ab #'\"\\=-ü", max_size=6))
    gap = st.sampled_from([" ", "\t ", " \\\n", ""])
    comment = st.sampled_from(["", " # it's new", ' # the "new" one'])
    for batch in batches(st.tuples(st.lists(st.tuples(gap, word), max_size=4), comment), 80):
        lines = [
            "uvx" + "".join(gap + quote(text) for gap, (quote, text) in words) + comment
            for words, comment in batch
        ]
        # Each line is only the arguments of printf, and has no character that the shell expands.
        script = "".join(f"printf '%s\\0' {line}\necho\n" for line in lines)
        printed = subprocess.run(["sh"], input=script, capture_output=True, text=True, check=True)
        for line, words in zip(lines, printed.stdout.splitlines(), strict=True):
            assert words_of(line) == words.split("\0")[:-1], line


damaged_texts = with_edits(sources().flatmap(lambda one: st.sampled_from(one[0])), PIECES)
damaged_documents = with_other_members(
    sources().flatmap(lambda one: st.sampled_from(one[1])), odd_values | st.sampled_from(PIECES)
).map(json.dumps)


@seeded(100)
@given(damaged_texts | damaged_documents)
def test_a_damaged_source_is_refused_or_gives_a_sound_manifest(text):
    try:
        # `install` asks this first.
        names_a_server(text)
        server = read_pasted(text, None)
    except BridgeError as error:
        said = str(error)
    else:
        manifest = manifest_for(server, "image", ["a"], Limits())
        said = json.dumps([manifest, server.notes], ensure_ascii=False)
        Manifest.model_validate(manifest)
        assert names.is_usable(server.id)
        # It goes into a build's files, and must be no flag, path or further line there.
        assert re.fullmatch(r"[\w@][ -~]*", server.package)
    # No process can get a null byte, and no file half of a character.
    assert b"\\u0000" not in said.encode()
