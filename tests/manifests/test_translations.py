"""A capability's translated labels and prompts."""

import os
import shutil

import pytest

from selu_bridge.core.limits import Limits
from selu_bridge.manifests.loader import load_catalog
from support import FIXTURES


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(FIXTURES / "library-agent", tmp_path / "agent")


def read(package, locale="en_US"):
    catalog = load_catalog([package], Limits())
    return catalog.capabilities["loan-desk"].to_json(locale), catalog.problems


def labels(shown):
    return [shown["label"], *(tool["label"] for tool in shown["tools"])]


@pytest.mark.parametrize("locale", ["de", "de_AT", "de_DE_formal"])
def test_every_published_shape_of_key_gives_a_label(package, locale):
    shown, problems = read(package, locale)

    assert problems == []
    assert labels(shown) == ["Bücherei", "Buch finden", "Verlängern", "Gebühr zahlen"]
    assert shown["description"] == "Findet Bücher und verlängert Ausleihen."
    assert shown["credentials"][0]["description"] == "Steht auf dem Ausweis."
    assert shown["prompt"] == "Erst suchen, dann verlängern."


def test_what_agents_read_is_not_translated(package):
    english, german = (read(package, locale)[0]["tools"][0] for locale in ("en_US", "de_DE"))

    assert german == english | {"label": "Buch finden"}


def test_each_key_falls_back_by_itself(package):
    (package / "i18n/de_CH.yml").write_text("agent: {name: Bibliothek}")

    assert labels(read(package, "de_CH_informal")[0])[:2] == ["Bibliothek", "Buch finden"]
    assert labels(read(package, "fr_FR")[0])[:2] == ["Library Assistant", "Find book"]
    (package / "agent.yaml").write_text("i18n: {default_locale: de-DE}")
    assert labels(read(package, "fr_FR")[0])[:2] == ["Bücherei", "Buch finden"]


def test_a_manifests_label_yields_only_to_the_sites_language(package):
    (package / "agent.yaml").write_text("i18n: {default_locale: de}")
    with (package / "capabilities/desk/manifest.yaml").open("a") as manifest:
        manifest.write("bridge: {label: Loans}\n")

    assert [read(package, code)[0]["label"] for code in ("fr_FR", "de_DE")] == ["Loans", "Bücherei"]


def test_capabilities_of_one_package_have_different_labels(package):
    (package / "capabilities/rooms").mkdir()
    (package / "capabilities/rooms/manifest.yaml").write_text("id: rooms\nimage: x\n")
    capabilities = load_catalog([package], Limits()).capabilities.values()

    assert [c.to_json("de")["label"] for c in capabilities] == [
        "Bücherei: Loan desk",
        "Bücherei: Rooms",
    ]


def test_prompts_are_looked_up_as_selu_does(package):
    (package / "capabilities/desk/prompt.pt_BR.md").write_text("Procure primeiro.")

    assert set(read(package)[0]["prompts"]) == {"default", "de", "pt-br"}
    assert read(package, "pt_BR")[0]["prompt"] == "Procure primeiro."
    assert read(package, "pt_PT")[0]["prompt"] == "Search before you renew."
    (package / "capabilities/desk/prompt.en.md").write_text("English.")
    assert read(package, "pt_PT")[0]["prompt"] == "English."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_any_usual_encoding_is_read(package, encoding):
    expected = read(package, "de")
    for file in (package / "i18n/de.yaml", package / "capabilities/desk/prompt.de.md"):
        file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))

    assert read(package, "de") == expected


@pytest.mark.parametrize(
    ("name", "text", "line", "advice"),
    [
        ("i18n/de.yaml", "agent:\n  name: a: b\n", 2, "Invalid YAML"),
        ("i18n/de.yaml", "- a\n", 1, "mapping"),
        ("i18n/de.yaml", "agent:\n  name: [a]\n", 2, "agent.name should be text"),
        ("agent.yaml", "id: a\nsession:\n  isolation: never\n", 3, "per_thread"),
        ("capabilities/desk/prompt.de.md", "a\nb\0", 2, "not text"),
        ("capabilities/desk/prompt.de.md", "a" * 70_000, 1, "65,536 bytes"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_broken_file_is_a_located_warning(package, name, text, line, advice):
    (package / name).write_text(text)
    shown, [problem] = read(package, "de")

    assert (problem.severity, problem.file, problem.line) == ("warning", str(package / name), line)
    assert advice in problem.message
    assert len(shown["tools"]) == 3


@pytest.mark.parametrize(
    "name",
    [
        "agent.yaml",
        "i18n",
        "i18n/de.yaml",
        "capabilities/desk",
        "capabilities/desk/prompt.md",
        "capabilities/desk/manifest.yaml",
    ],
)
def test_a_link_out_of_the_package_is_not_followed(package, tmp_path, name):
    (package / name).rename(tmp_path / "outside")
    (package / name).symlink_to(tmp_path / "outside")
    linked = load_catalog([package], Limits()).to_json()
    (package / name).unlink()
    [problem] = linked["problems"]

    assert "leads out of the package" in problem["message"]
    without = load_catalog([package], Limits()).capabilities.values()
    assert linked["capabilities"] == [capability.to_json() for capability in without]


def test_a_link_inside_is_followed_and_a_pipe_or_loop_is_not(package):
    folder = package / "capabilities/desk"
    (folder / "prompt.nl.md").symlink_to("prompt.de.md")
    (folder / "prompt.fr.md").symlink_to("prompt.fr.md")
    os.mkfifo(folder / "prompt.it.md")
    shown, problems = read(package)

    assert set(shown["prompts"]) == {"default", "de", "nl"}
    assert [problem.severity for problem in problems] == ["warning", "warning"]


def test_agent_yaml_sets_the_session(package):
    def session():
        capability = load_catalog([package], Limits()).capabilities["loan-desk"]
        return capability.session_idle_seconds, capability.isolates_threads

    assert session() == (2700, True)
    (package / "agent.yaml").write_text("id: a\nname: A\n")
    assert session() == (1800, False)
    (package / "agent.yaml").write_text("session: [")
    assert session() == (1800, True)
