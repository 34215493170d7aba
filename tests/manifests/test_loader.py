"""Loading manifests, and the file, line and cause given for each mistake."""

import re
import textwrap

import pytest

from selu_bridge.catalog import pins
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.loader import load_catalog
from support import WORKSHOP
from support.checks import complaints

GOOD = """\
id: notes
image: notes:1
tools:
  - name: add_note
    description: Adds a note.
    input_schema:
      type: object
      properties:
        text: {type: string}
"""


@pytest.fixture
def load(tmp_path):
    def load(**manifests):
        for name, text in manifests.items():
            (tmp_path / name).mkdir()
            data = text if isinstance(text, bytes) else textwrap.dedent(text).encode()
            (tmp_path / name / "manifest.yaml").write_bytes(data)
        return load_catalog([tmp_path], Limits())

    return load


def test_selus_defaults_apply(load):
    catalog = load(notes=GOOD)
    manifest = catalog.capabilities["notes"].manifest
    tool = catalog.capabilities["notes"].tools["add_note"].to_json()

    assert catalog.problems == []
    assert (manifest.kind, manifest.is_shared, manifest.network.mode) == ("tool", False, "none")
    assert (manifest.resources.max_memory_mb, manifest.resources.pids_limit) == (128, 64)
    assert tool["policy"] == "block"
    assert tool["annotations"] == {"readonly": False, "destructive": True, "idempotent": False}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("bridge: {args: [a]}", "args needs bridge.protocol: mcp"),
        ("bridge: {protocol: stdio}", "'grpc' or 'mcp'"),
        (
            "bridge: {protocol: mcp}\ncredentials: [{name: a-b, scope: user}]",
            "environment variable",
        ),
        ("bridge: {protocol: mcp, caller: true}\nsharing: {mode: shared}", "gets WP_USER_ID when"),
        (
            "bridge: {protocol: mcp}\nsharing: {mode: shared}\ncredentials: [{name: K, scope: user}]",
            "its container is one user's",
        ),
    ],
)
def test_what_an_mcp_server_cannot_have_is_named(load, keys, words):
    catalog = load(notes=f"{GOOD}{keys}\n")

    assert catalog.capabilities == {}
    assert words in catalog.problems[0].message


def test_an_mcp_servers_command_line_is_pinned(load):
    keys = ["", "protocol: mcp", "protocol: mcp, args: [a]", "protocol: mcp, entrypoint: [a]"]
    manifests = {
        f"n{n}": GOOD.replace("id: notes", f"id: n{n}") + f"bridge: {{{key}}}"
        for n, key in enumerate(keys)
    }
    found = load(**manifests).capabilities.values()

    assert len({repr(pins.of_capability(one, "image")) for one in found}) == len(keys)


def test_every_key_of_a_selu_manifest_is_known(load):
    catalog = load(
        mail="""
        id: mail-box
        class: environment
        image: selu-cap-mail:latest
        tool_source: manifest
        discovery_tool_name: list_tools
        filesystem: workspace
        cache: {enabled: true}
        network: {mode: allowlist, hosts: ["imap.mail.test:993", "*.mail.test"]}
        credentials:
          - {name: PASSWORD, scope: user, credential_type: secret, description: Yours.}
          - {name: SERVER, scope: system, required: false}
        resources: {max_memory_mb: 2048, max_cpu_fraction: 2, max_cpu_seconds: 300, pids_limit: 256}
        sharing: {mode: exclusive, max_concurrent: 0, idle_timeout_seconds: 600}
        tools:
          - name: sendMail
            description: |
              Sends a mail.
            requires_confirmation: true
            terminal_on_success: true
            input_schema: {type: object, properties: {}, required: []}
        """
    )
    tool = catalog.capabilities["mail-box"].tools["sendMail"].to_json()

    assert catalog.problems == []
    assert (tool["ability"], tool["mcp_name"]) == ("mail-box/send-mail", "mail-box__send_mail")
    assert (tool["description"], tool["policy"]) == ("Sends a mail.", "ask")


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("", 1, "should be a mapping"),
        ("- a\n- b\n", 1, "should be a mapping"),
        ("id: x\nimgae: y\n", 1, "Rename imgae to image"),
        ("id: x\nimage: y\nclass: gadget\n", 3, "'tool' or 'environment'"),
        ("id: x\nimage: y\nresources:\n  max_memory_mb: lots\n", 4, "valid integer"),
        ("id: x\nimage: y\nresources:\n  max_memory_mb: 9000\n", 4, "SELU_BRIDGE_MAX_MEMORY_MB"),
        ("id: x\nimage: y\nresources:\n\tpids_limit: 3\n", 4, "spaces, not tabs"),
        ("```yaml\nid: x\nimage: y\n```\n", 1, "Markdown"),
        ("id:\xa0x\nimage: y\n", 1, "no-break"),
        ("id: x\nimage: y\nnetwork:\n\xa0\xa0mode: any\n", 4, "no-break"),
        ("id: x\nimage: a: b\n", 2, "quote text"),
        ("id: x\nimage: y\nid: z\n", 3, "already set in line 1"),
        ("image: y\nid: Core\n", 2, "reserved"),
        ("image: y\nid: a/b\n", 2, "no slash"),
        ("id: x\nimage: y\nfilesystem: workspace\n", 3, "class: environment"),
        ("id: x\nimage: y\ncache:\n  enabled: true\n", 4, "class: environment"),
        ("id: x\nimage: y\nclass: environment\nsharing: {mode: shared}\n", 4, "exclusive"),
        ("id: x\nimage: y\nbridge:\n  storage: true\n", 4, "sharing.mode: shared"),
        ("id: x\nimage: y\ncredentials:\n- scope: user\n  name: WP_USER_ID\n", 5, "Rename"),
        ("id: x\nimage: y\nbridge:\n  settings:\n    properties:\n      WP_X: {}\n", 6, "Rename"),
        ("id: x\nimage: *nowhere\n", 2, "Define the anchor"),
        ("id: x\nimage: y\n---\nid: z\n", 3, "second YAML document"),
        ("id: x\nimage: \x07\n", 2, "control character"),
        ("id: x\nimage: grün\n".encode("latin-1"), 2, "Save the file as UTF-8"),
        ("id: x\nimage: " + "[" * 99, 2, "no deeper than 64"),
        ("#" * 2**20 + "\n", 1, "SELU_BRIDGE_MAX_MANIFEST_BYTES"),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_a_broken_manifest_is_located_and_the_others_load(load, tmp_path, text, line, advice):
    catalog = load(broken=text, notes=GOOD)
    [problem] = catalog.problems

    assert list(catalog.capabilities) == ["notes"]
    assert (problem.severity, problem.line) == ("error", line)
    assert problem.file == str(tmp_path / "broken/manifest.yaml")
    assert advice in problem.message


@pytest.mark.parametrize(
    ("schema", "advice"),
    [
        ("{properties: {when: {type: date-time}}}", "use type: string and a format"),
        ("{properties: {a: {type: string, required: true}}}", "list of names"),
        ("{properties: {a: {pattern: '(a+)+(?=b)'}}}", "look-around"),
        ("{$ref: 'https://schemas.invalid/a.json'}", "schemas.invalid"),
        ("{$ref: '#/$defs/missing'}", "missing"),
        ("{properties: {a: {maximum: '1,5'}}}", '"1,5" is not of type "number"'),
        ("{type: array}", "type: object"),
    ],
)
def test_a_broken_tool_is_held_back_alone(load, schema, advice):
    catalog = load(
        notes=f"{GOOD}  - name: bad\n    description: Bad.\n    input_schema: {schema}\n"
    )
    [problem] = catalog.problems

    assert list(catalog.capabilities["notes"].tools) == ["add_note"]
    assert (problem.severity, problem.line) == ("error", 12)
    assert advice in problem.message


def test_on_a_clash_the_first_keeps_the_name(load):
    twin = "  - {name: addNote, description: Again., input_schema: {}}\n"
    catalog = load(a=GOOD + twin, b=GOOD.replace("id: notes", "id: Notes"))

    assert list(catalog.capabilities) == ["notes"]
    assert list(catalog.capabilities["notes"].tools) == ["add_note"]
    assert [problem.line for problem in catalog.problems] == [10, 1]
    assert "add_note already has the name notes/add-note" in catalog.problems[0].message


def test_a_mistyped_key_is_a_warning_with_a_suggestion(load):
    [problem] = load(notes=GOOD + "    bridge:\n      readonly: true\n").problems

    assert (problem.severity, problem.line) == ("warning", 11)
    assert "Did you mean read_only?" in problem.message


def test_plain_words_dates_and_times_stay_text(load):
    catalog = load(notes=GOOD + "        when: {enum: [no, on, 2026-01-01, 09:30, 007]}\n")
    schema = catalog.capabilities["notes"].tools["add_note"].input_schema

    assert schema["properties"]["when"]["enum"] == ["no", "on", "2026-01-01", "09:30", "007"]


def untranslated_workshop():
    catalog = load_catalog([WORKSHOP], Limits()).to_json()
    catalog["capabilities"][0]["texts"] = {}
    return catalog


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_files_saved_on_windows_give_the_same_catalog(load, encoding):
    text = (WORKSHOP / "manifest.yaml").read_text().replace("\n", "\r\n")

    assert load(a=text.encode(encoding)).to_json() == untranslated_workshop()


def test_numbers_and_flags_in_quotes_give_the_same_catalog(load):
    text = (WORKSHOP / "manifest.yaml").read_text()
    quoted, count = re.subn(r": (\d+|true|false)(?=[,}\n])", r': "\1"', text)

    assert count > 10
    assert load(a=quoted).to_json() == untranslated_workshop()


def test_quotes_stay_where_text_is_allowed_and_in_the_pin(load):
    rules = """\
        maximum: {type: string, enum: ["1", "true"], default: "1"}
        size: {type: integer, enum: ["1", "2"], default: "2"}
"""
    tool = load(notes=GOOD + rules).capabilities["notes"].tools["add_note"]
    properties = tool.input_schema["properties"]

    assert properties["maximum"] == {"type": "string", "enum": ["1", "true"], "default": "1"}
    assert properties["size"]["default"] == 2
    assert complaints(tool, {"size": 1, "maximum": "true"}) == []
    assert pins.of_tool(tool)["input_schema"]["properties"]["size"]["enum"] == ["1", "2"]


def test_own_keys_win_over_merged_ones_and_earlier_over_later(load):
    anchors = "x-a: &a {type: string, minLength: 1}\nx-b: &b {minLength: 2, maxLength: 3}\n"
    catalog = load(notes=f"{anchors}{GOOD}        merged: {{maxLength: 9, <<: [*a, *b]}}\n")
    properties = catalog.capabilities["notes"].tools["add_note"].input_schema["properties"]

    assert properties["merged"] == {"type": "string", "minLength": 1, "maxLength": 9}


def test_a_manifest_under_both_names_is_pointed_out(load, tmp_path):
    load(notes=GOOD)
    (tmp_path / "notes/manifest.yml").write_text(GOOD)
    [problem] = load().problems

    assert (problem.severity, problem.file) == ("warning", str(tmp_path / "notes/manifest.yml"))


def test_a_folder_may_hold_capabilities_and_agent_packages(tmp_path):
    for name, place in {
        "one": "one/manifest.yml",
        "two": "agent/capabilities/x/manifest.yaml",
    }.items():
        (tmp_path / place).parent.mkdir(parents=True)
        (tmp_path / place).write_text(GOOD.replace("id: notes", f"id: {name}"))

    assert set(load_catalog([tmp_path], Limits()).capabilities) == {"one", "two"}
    assert set(load_catalog([tmp_path / "agent"], Limits()).capabilities) == {"two"}
    assert load_catalog([tmp_path, tmp_path / "one"], Limits()).problems == []
