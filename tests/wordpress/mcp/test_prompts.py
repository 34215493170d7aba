"""prompt.md and i18n/, as agents and administrators get them."""

import pytest
from mcp import MCPError

from support.capabilities import write_probe

GERMAN = """
agent: {name: Notizen}
capabilities: {notes: {tools: {echo: {display_name: Nachsprechen}}}}
"""


@pytest.fixture(autouse=True)
def notes(site, serve, tmp_path):
    folder = write_probe(tmp_path, "notes")
    (folder / "prompt.md").write_text("Keep <notes> short.")
    (folder / "prompt.de.md").write_text("Fasse dich kurz.")
    (folder / "i18n").mkdir()
    (folder / "i18n/de.yaml").write_text(GERMAN)
    (write_probe(tmp_path, "hidden") / "prompt.md").write_text("Never released.")
    serve()
    site.release("notes/echo", roles=["customer"])


def text_of(client, **arguments):
    return client.ask("get_prompt", "notes", arguments).messages[0].content.text


def test_an_agent_gets_the_prompts_of_what_is_released_to_it(agent):
    with agent("customer") as client:
        assert client.client.instructions.endswith("# Notes (notes)\n\nKeep <notes> short.")
        assert "Never released" not in client.client.instructions
        assert [prompt.name for prompt in client.ask("list_prompts").prompts] == ["notes"]
        assert [text_of(client), text_of(client, locale="de_AT"), text_of(client, locale="fr")] == [
            "Keep <notes> short.", "Fasse dich kurz.", "Keep <notes> short.",
        ]  # fmt: skip
    with agent("subscriber") as client:
        assert "notes" not in client.client.instructions
        assert client.ask("list_prompts").prompts == []
        with pytest.raises(MCPError):
            text_of(client)


def test_labels_and_prompts_follow_the_sites_language(site):
    with site.plugin("add_filter( 'locale', fn () => 'de_DE' );"):
        assert (
            "Die Sprache der Website hat sich geändert"
            in site.logged_in("admin").get("/wp-admin/admin.php?page=selu-bridge").text
        )
        site.admin("POST", "/sync")

    assert site.ability("notes/echo")["label"] == "Nachsprechen"
    assert (
        site.ours("customer", "GET", "/prompts")
        .json()["instructions"]
        .endswith("Notizen (notes)\n\nFasse dich kurz.")
    )
