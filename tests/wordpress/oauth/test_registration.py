"""Dynamic client registration, and its bounds."""

from support import at_once
from support.oauth import CALLBACK, later, returned

CURSOR = "cursor://anysphere.cursor-mcp/oauth/callback"


def test_every_client_becomes_a_public_one_with_its_usable_addresses(oauth):
    uris = [CURSOR, "myapp://callback", CALLBACK]
    answer = oauth.register(redirect_uris=uris, token_endpoint_auth_method="client_secret_post")

    assert answer.status_code == 201
    assert answer.json()["redirect_uris"] == [CURSOR, CALLBACK]
    assert answer.json()["token_endpoint_auth_method"] == "none"
    assert "client_secret" not in answer.json()
    response = oauth.decide("customer", redirect_uri=CURSOR)
    assert response.headers["Location"].startswith(f"{CURSOR}?code=")


def test_bad_metadata_is_refused_with_its_cause(oauth):
    for uri in (
        "http://agent.example/callback",
        "http://localhost.agent.example/",
        "http://localhost@agent.example/",
        "https://good.example\\@agent.example/",
        "https://agent.example/#fragment",
        "https://agent.example/a\r\nb",
        "cursor://anysphere.cursor-deeplink/mcp/install?name=a",
        "javascript:alert(1)",
        "https://0x7f.1/",
        "http://127.0.0.256/",
        f"https://agent.example/{'a' * 500}",
        7,
    ):
        assert oauth.register(redirect_uris=[uri]).json()["error"] == "invalid_redirect_uri", uri
    for uris in (None, [], CALLBACK, [CALLBACK] * 11):
        assert "1 to 10" in oauth.register(redirect_uris=uris).json()["error_description"]
    for name in (["a"], "a" * 201):
        assert oauth.register(client_name=name).json()["error"] == "invalid_client_metadata"
    assert oauth.register(logo_uri="a" * 17_000).status_code == 413
    assert "JSON object" in oauth.http.post(f"{oauth.issuer}/register", content="{").text
    assert oauth.http.get(f"{oauth.issuer}/register").status_code == 405


def test_a_program_on_the_users_device_may_change_only_its_port(oauth):
    oauth.register(redirect_uris=["http://localhost:1000/cb", "http://127.0.0.1/cb", CALLBACK])

    for uri in ("http://localhost:2000/cb", "http://127.0.0.1:3000/cb"):
        assert "code" in returned(oauth.decide("customer", redirect_uri=uri))
    for uri in ("http://localhost:1000/other", "https://agent.example:444/callback", None):
        assert oauth.consent_page("customer", redirect_uri=uri).status_code == 400


def test_one_sender_can_register_60_clients_an_hour(site, oauth):
    answers = at_once(4, lambda _: [oauth.register() for _ in range(16)])
    statuses = [answer.status_code for some in answers for answer in some]

    assert (statuses.count(201), statuses.count(429)) == (60, 4)
    assert 0 < int(oauth.register().headers["Retry-After"]) <= 3600
    with site.plugin("$_SERVER['REMOTE_ADDR'] = '203.0.113.9';"):
        assert oauth.register().status_code == 201
    with later(site, 3601):
        assert oauth.register().status_code == 201


def test_the_oldest_of_5000_unused_clients_makes_room(site, oauth):
    fill = "for ( $n = 0; $n < 4999; ++$n ) { $rows[] = \"( 'other $n', 'unused clients', '[]', \" . ( time() + 86_410 ) . ' )'; } $GLOBALS['wpdb']->query( 'INSERT INTO wp_selu_bridge_records VALUES ' . implode( ',', $rows ) );"
    tokens, used = oauth.connect("customer"), oauth.client_id
    oldest = oauth.register().json()["client_id"]
    site.php(fill)

    assert oauth.register().status_code == 201
    assert oauth.consent_page("customer", client_id=oldest).status_code == 400
    assert oauth.refresh(tokens, client_id=used).is_success


def test_a_client_that_nobody_connects_is_deleted_after_a_day(site, oauth):
    unused = oauth.register().json()["client_id"]
    oauth.register()
    tokens = oauth.connect("customer")
    with later(site, 86_401):
        assert oauth.refresh(tokens).status_code == 200
        assert oauth.refresh(tokens, client_id=unused).json()["error"] == "invalid_client"
        site.php("do_action( 'selu_bridge_upkeep' );")

    assert oauth.consent_page("customer", client_id=unused).status_code == 400
