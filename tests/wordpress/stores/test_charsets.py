"""Tables of options and user meta that cannot hold every character."""

import pytest

from support.capabilities import config_in, write_probe
from support.screens import screen, send_form

TEXT = "Grüße 🚲 𠮷 &#x1f6b2; \\u00e4"
CONVERT = """
foreach ( [ 'wp_options' => 'option_value', 'wp_usermeta' => 'meta_value' ] as $table => $column ) {
    $GLOBALS['wpdb']->query( "ALTER TABLE $table MODIFY $column longtext CHARACTER SET {$values['charset']}" );
}
"""
FORMAT = "return get_option( 'selu_bridge_choices' )['format'];"
LABEL = r"""
$passwords = WP_Application_Passwords::get_user_application_passwords( 1 );
return ( new SeluBridge\Auth\AgentPassword() )->label( 1, end( $passwords )['uuid'] );
"""


@pytest.fixture(params=["utf8mb3", pytest.param("latin1", marks=pytest.mark.slow)])
def old_tables(request, site):
    site.php(CONVERT, charset=request.param)
    yield
    site.php(CONVERT, charset="utf8mb4")


@pytest.mark.usefixtures("old_tables")
def test_any_text_is_stored_whole(site, serve, tmp_path):
    tool = {"name": "about", "description": TEXT, "input_schema": {}, "bridge": {"label": TEXT}}
    settings = {"type": "object", "properties": {"GREETING": {"type": "string"}}}
    credentials = [{"name": "OWN", "scope": "user"}]
    write_probe(
        tmp_path, "notes", tools=[tool], bridge={"settings": settings}, credentials=credentials
    )
    serve("notes/about")
    assert site.ability("notes/about")["description"] == TEXT

    site.configure("notes", "settings", {"GREETING": TEXT})
    site.ours("customer", "POST", "/credentials/notes", {"OWN": f"{TEXT}!"}).raise_for_status()
    assert config_in(site.result("customer", "notes__about")) == {
        "GREETING": TEXT,
        "OWN": f"{TEXT}!",
    }

    rule = {"exposure": "internal", "confirm": "none", "description": f"{TEXT}?"}
    saved = send_form(site, "admin", screen("tools", tool="notes/about"), "tool", **rule)
    assert "Saved “Grüße 🚲 𠮷" in saved.text
    assert site.ability("notes/about")["description"] == f"{TEXT}?"

    password = site.admin("POST", "/agent-passwords", {"name": "Grüße 🚲 𠮷"})["password"]
    assert site.get("/wp-json/selu-bridge/v1/tools", auth=("admin", password)).is_success
    assert site.php(LABEL) == "The password “Grüße 🚲 𠮷”"


def test_the_encoded_format_is_written_only_while_the_table_needs_it(site):
    describe = lambda text: site.admin("POST", "/abilities/probe/echo", {"description": text})
    site.php(CONVERT, charset="utf8mb3")
    try:
        describe("Grüße")
        assert site.php(FORMAT) == 1
        describe(TEXT)
        assert site.php(FORMAT) == 3
    finally:
        site.php(CONVERT, charset="utf8mb4")
    site.release("probe/about")

    assert (site.php(FORMAT), site.ability("probe/echo")["description"]) == (1, TEXT)


def test_bytes_that_are_no_text_are_refused(site):
    code = r"""return SeluBridge\Support\Failure::caught( fn () => SeluBridge\Configuration\ToolRules::change_tool(
        SeluBridge\Catalog\Catalog::current()->tool( 'probe/echo' ), [ 'description' => "caf\xe9" ] ) );"""

    assert "not valid UTF-8" in site.php(code)["message"]
