"""How a client gets from the MCP address to a token, on each kind of host."""

import re

import httpx
import pytest

from support.hosting import PLAIN_PERMALINKS, at_address, under_blog
from support.oauth import HELLO, ISSUER, OAuth, Visitor, bearer, returned


class Proxy(httpx.HTTPTransport):
    """Takes requests for any address, and passes them to the site over plain HTTP."""

    def __init__(self, site, kept="/nothing"):
        super().__init__()
        self.site, self.kept = httpx.URL(site.url), kept

    def handle_request(self, request):
        if request.url.path.startswith(self.kept):
            return httpx.Response(403)
        url = self.site.copy_with(raw_path=request.url.raw_path)
        headers = [*request.headers.multi_items(), ("X-Forwarded-Proto", request.url.scheme)]
        return super().handle_request(
            httpx.Request(request.method, url, headers=headers, content=request.read())
        )


def walk(site, home, resource, **options):
    """Signs in as the specification says, knowing only the resource. Returns the issuer."""
    client = OAuth(site, home)
    with Visitor(site, home, **options) as browser, Visitor(site, **options) as agent:
        http = client.http = agent.http
        challenge = http.post(resource, json=HELLO).headers["WWW-Authenticate"]
        described = http.get(re.search('resource_metadata="(.+?)"', challenge)[1]).json()
        [issuer] = described["authorization_servers"]
        root, path = re.fullmatch("(.+?//[^/]+)(.*)", issuer).groups()
        places = [
            f"{root}/.well-known/oauth-authorization-server{path}",
            f"{root}/.well-known/openid-configuration{path}",
            f"{issuer}/.well-known/openid-configuration",
        ]
        server = next(answer for answer in map(http.get, places) if answer.is_success).json()
        assert (described["resource"], server["issuer"]) == (resource, issuer)
        assert server["authorization_endpoint"] == f"{issuer}/authorize"

        client.issuer, client.resource = issuer, resource
        consent = browser.sign_in("customer@shop.example", at=client.authorize_url())
        answer = returned(browser.submit(consent, decision="allow"))
        tokens = client.exchange(answer["code"]).json()
        assert answer["iss"] == issuer
        assert "result" in http.post(resource, json=HELLO, headers=bearer(tokens)).json()
    return issuer


@pytest.mark.usefixtures("adapter")
def test_a_refusal_names_the_metadata_and_wins_over_another_plugins(site, oauth):
    other = "add_filter( 'rest_post_dispatch', function ( $r ) { $r->header( 'WWW-Authenticate', 'Bearer realm=other' ); return $r; }, 999 );"
    with site.plugin(other):
        missing = oauth.http.post(oauth.resource, json=HELLO, headers={"Origin": "https://a.test"})
        wrong = oauth.http.post(oauth.resource, headers=bearer({"access_token": "selu_at_x"}))
        elsewhere = site.rest(None, "GET", "/wp/v2/users/me")

    named = f'resource_metadata="{oauth.issuer}/resource", scope="tools"'
    assert (missing.status_code, missing.headers["WWW-Authenticate"]) == (401, f"Bearer {named}")
    assert wrong.headers["WWW-Authenticate"] == f'Bearer error="invalid_token", {named}'
    assert "no-store" in missing.headers["Cache-Control"]
    assert "WWW-Authenticate" in missing.headers["Access-Control-Expose-Headers"]
    tools = site.ours(None, "GET", "/tools", headers=bearer({"access_token": "selu_at_x"}))
    assert tools.headers["WWW-Authenticate"] == 'Bearer error="invalid_token", scope="tools"'
    assert elsewhere.headers["WWW-Authenticate"] == "Bearer realm=other"


def test_the_documents_are_at_each_address_with_a_path(site, oauth):
    server = site.get(f"{ISSUER}/.well-known/openid-configuration")
    resource = site.get("/.well-known/oauth-protected-resource/wp-json/mcp/selu-bridge").json()

    for name in ("oauth-authorization-server", "openid-configuration"):
        assert site.get(f"/.well-known/{name}{ISSUER}").json() == server.json()
        assert site.get(f"/.well-known/{name}").status_code == 404
    assert server.headers["Access-Control-Allow-Origin"] == "*"
    assert server.json()["code_challenge_methods_supported"] == ["S256"]
    assert server.json()["revocation_endpoint"] == f"{oauth.issuer}/revoke"
    assert oauth.http.get(server.json()["jwks_uri"]).json() == {"keys": []}
    assert (resource["resource"], resource["scopes_supported"]) == (oauth.resource, ["tools"])


def test_nothing_answers_until_it_is_switched_on(site):
    client = OAuth(site)
    client.client_id = "any"

    assert site.admin("GET", "/settings").items() >= {"sign_in": False, "sign_up": False}.items()
    assert "WWW-Authenticate" not in site.rest(None, "POST", "/mcp/selu-bridge", HELLO).headers
    assert site.get(f"{ISSUER}/.well-known/openid-configuration").status_code == 404
    assert "Its owner can switch that on" in client.consent_page("customer").text
    assert "switched off" in client.register().json()["error_description"]
    with Visitor(site) as visitor:
        assert 'name="pwd"' in visitor.open("wp-login.php?action=selu_bridge_sign_in").text


def test_it_needs_https_and_says_so(site, oauth):
    tokens = oauth.connect("customer")
    with site.plugin(at_address("http://shop.example")):
        assert not oauth.works(tokens)
        assert "needs HTTPS" in oauth.register().json()["error_description"]
        assert "needs HTTPS" in site.get("/wp-login.php?action=selu_bridge_consent").text
        assert "Nobody can sign in without HTTPS" in str(site.admin("GET", "/health"))
        site.admin("POST", "/settings", {"sign_in": False})
        refused = site.ours("admin", "POST", "/settings", {"sign_in": True})

    assert (refused.status_code, "needs HTTPS" in refused.text) == (400, True)


@pytest.mark.usefixtures("adapter", "oauth")
class TestHosts:
    def test_a_subdirectory(self, site):
        with under_blog(site) as home:
            assert walk(site, home, f"{home}/wp-json/mcp/selu-bridge") == home + ISSUER

    def test_plain_permalinks(self, site):
        with site.plugin(PLAIN_PERMALINKS):
            issuer = walk(site, site.url, f"{site.url}/index.php?rest_route=/mcp/selu-bridge")
        assert issuer == f"{site.url}/index.php{ISSUER}"

    def test_a_proxy_that_provides_https_and_keeps_well_known(self, site):
        home, proxy = "https://shop.example", Proxy(site, kept="/.well-known/")
        with site.plugin(at_address(home)):
            issuer = walk(site, home, f"{home}/wp-json/mcp/selu-bridge", transport=proxy)
            plain = site.get(f"{ISSUER}/resource")
            health = site.ours("admin", "GET", "/health", headers={"X-Forwarded-For": "192.0.2.1"})
        assert issuer == home + ISSUER
        assert (plain.status_code, "Use HTTPS" in plain.text) == (400, True)
        assert "share one limit" in health.text

    def test_wordpress_on_another_host_than_the_site(self, site):
        home = site.url.replace("127.0.0.1", "localhost")
        with site.plugin(f"add_filter( 'option_home', fn () => '{home}', 99 );"):
            assert walk(site, site.url, f"{home}/wp-json/mcp/selu-bridge") == home + ISSUER

    def test_a_plugin_that_closes_the_rest_api_to_visitors(self, site):
        closed = "add_filter( 'rest_authentication_errors', fn ( $r ) => $r ?? ( is_user_logged_in() ? null : new WP_Error( 'closed', 'No.', [ 'status' => 401 ] ) ) );"
        with site.plugin(closed):
            assert walk(site, site.url, f"{site.url}/wp-json/mcp/selu-bridge") == site.url + ISSUER
