"""One pasted string connects a site."""

import textwrap

CONNECT = """
try {
    $connection = SeluBridge\\Sidecar\\Connection::paired( $values['pairing'] );
    SeluBridge\\Configuration\\Sync::from( $connection );
    $connection->save();
    return 'connected';
} catch ( SeluBridge\\Support\\Failure $failure ) {
    return $failure->getMessage();
}
"""


def connect(site, pairing):
    return site.php(CONNECT, pairing=pairing)


def test_an_address_and_a_token_connect_however_they_were_pasted(site, sidecar):
    for blank in (" \r\n", "\xa0", "\u200b\ufeff"):
        site.php("delete_option( 'selu_bridge_connection' );")
        site.point_at(f"{blank}{sidecar.url}/{blank}", f"{blank}{sidecar.token}{blank}")

        assert site.admin("POST", "/sync")["abilities"]


def test_the_string_connects_however_it_was_pasted(site, sidecar, cli_main):
    done = cli_main("pair", "--state", sidecar.state.folder)
    string = done.stdout.strip()
    wrapped = "\r\n> ".join(textwrap.wrap(string, 30))

    for pasted in (done.stdout, f" “{string}”\u200b ", wrapped, f"$ pair\n{string}\n{done.stderr}"):
        site.php("delete_option( 'selu_bridge_connection' );")
        assert connect(site, pasted) == "connected"
        site.admin("POST", "/sync")
    assert "cut off" in connect(site, string[:-9])
    assert "not a pairing string" in connect(site, sidecar.token)
    assert "newer sidecar" in connect(site, string.replace("selu1_", "selu2_"))
