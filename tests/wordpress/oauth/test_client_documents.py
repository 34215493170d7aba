"""Clients whose id is the address of a document.

The site's resolver is a stub, and cURL is tied to a mock on loopback whatever address it is given.
"""

import codecs
import gzip
import json
from string import Template
from types import SimpleNamespace

import pytest

from support.network.servers import http_server, self_signed
from support.oauth import CALLBACK, later, returned

PUBLIC = "93.184.215.14"
STUBS = Template("""
namespace SeluBridge\\OAuth {
    function gethostbynamel( $$host ) { return json_decode( file_get_contents( '$folder/addresses' ) ); }
    function curl_setopt_array( $$handle, $$options ) {
        file_put_contents( '$folder/pinned', $$options[ CURLOPT_RESOLVE ] );
        return \\curl_setopt_array( $$handle, $$options );
    }
}
namespace {
    define( 'WP_ACCESSIBLE_HOSTS', '*.example' );
    add_filter( 'http_request_args', fn ( $$args ) => [ 'sslcertificates' => '$folder/mock.pem' ] + $$args );
    add_action( 'http_api_curl', function ( $$handle, $$args, $$url ) {
        str_starts_with( $$url, 'https:' ) && curl_setopt_array( $$handle, [ CURLOPT_CONNECT_TO => [ '::127.0.0.1:$port' ], CURLOPT_NOPROXY => '*' ] );
    }, 10, 3 );
}
""")


@pytest.fixture
def host(site, tmp_path):
    """The mock. It has `answers` by path, and lists in `asked` the paths that were fetched."""
    mock = SimpleNamespace(answers={}, asked=[])

    def answer(request):
        mock.asked.append(request.path)
        return mock.answers.get(request.path, (404, {}, b""))

    (tmp_path / "addresses").write_text(json.dumps([PUBLIC]))
    with http_server(answer, self_signed(tmp_path / "mock.pem", "maker.example")) as url:
        mock.port = url.rpartition(":")[2]
        with site.plugin(STUBS.substitute(folder=tmp_path, port=mock.port)):
            yield mock


def document(path, **changes):
    own = {"client_id": f"https://maker.example{path}", "client_name": "Described agent"}
    return json.dumps(own | {"redirect_uris": [CALLBACK]} | changes).encode()


def refusal(oauth, client_id):
    page = oauth.consent_page(None, client_id=client_id)
    assert page.status_code == 400, client_id
    return page.text


def test_a_document_describes_a_client_and_is_cached(site, oauth, host, tmp_path):
    prefers_a_key = {
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
    }
    saved_on_windows = codecs.BOM_UTF8 + document("/c", **prefers_a_key) + b"\r\n"
    host.answers["/c"] = (200, {"Cache-Control": "max-age=900"}, saved_on_windows)
    oauth.client_id = "https://maker.example/c"
    page = oauth.consent_page("customer").text

    assert "<bdi>Described agent</bdi>" in page
    assert "<bdi>maker.example</bdi>" in page
    assert oauth.works(oauth.refresh(oauth.connect("customer")).json())
    assert oauth.consent_page("customer", redirect_uri="https://other.example/").status_code == 400
    assert (tmp_path / "pinned").read_text() == f"maker.example:443:{PUBLIC}"
    for seconds, fetches in ((600, 1), (901, 2)):
        with later(site, seconds):
            oauth.consent_page("customer")
        assert len(host.asked) == fetches


def test_a_name_with_any_address_that_is_not_public_is_not_fetched(oauth, host, tmp_path):
    host.answers["/c"] = (200, {}, document("/c"))
    closed = "127.0.0.1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 224.0.0.1"
    for addresses in [*([one] for one in closed.split()), [PUBLIC, "10.0.0.1"], False]:
        (tmp_path / "addresses").write_text(json.dumps(addresses))
        assert "is not public" in refusal(oauth, "https://maker.example/c"), addresses

    assert host.asked == []


def test_an_id_of_another_shape_is_not_fetched(oauth, host, tmp_path):
    for client_id in (
        "file:///c",
        "https://maker.example",
        "https://maker.example:8443/c",
        "https://user@maker.example/c",
        "https://maker.example/a/%2e%2e/c",
        "https://maker.example/c#part",
        "https://localhost/c",
        "https://127.0.0.1/c",
        "https://2130706433/c",
        "https://[::1]/c",
        f"http://127.0.0.1:{host.port}/c",
    ):
        assert "must be an https address" in refusal(oauth, client_id)

    assert (host.asked, (tmp_path / "pinned").exists()) == ([], False)


def test_a_wrong_answer_is_refused_with_its_cause(oauth, host):
    packed = gzip.compress(document("/packed", padding="a" * 1_000_000))
    answers = {
        "/moved": (302, {"Location": "https://maker.example/c"}, b"", "HTTP 302"),
        "/page": (200, {}, b"<html>", "not a JSON object"),
        "/other": (200, {}, document("/c"), "repeats this address"),
        "/secret": (200, {}, document("/secret", client_secret="a"), "no client_secret"),
        "/unnamed": (200, {}, document("/unnamed", client_name=""), "must have a client_name"),
        "/long": (200, {}, document("/long", padding="a" * 17_000), "could not be read"),
        "/packed": (200, {"Content-Encoding": "identity"}, packed, "no Content-Encoding"),
    }
    for path, (*host.answers[path], cause) in answers.items():
        assert cause in refusal(oauth, f"https://maker.example{path}"), path
    assert "could not be read" in refusal(oauth, "https://not-in-the-certificate.example/c")

    assert host.asked == list(answers)


@pytest.mark.slow
def test_one_sender_causes_30_fetches_an_hour(oauth, host):
    pages = [oauth.consent_page(None, client_id=f"https://maker.example/{n}") for n in range(31)]

    assert (len(host.asked), pages[-1].status_code) == (30, 429)


def test_a_common_client_connects_where_the_site_may_not_fetch(oauth):
    oauth.client_id = "https://claude.ai/oauth/claude-code-client-metadata"

    assert "code" in returned(oauth.decide("customer", redirect_uri="http://localhost:9/callback"))
    assert oauth.consent_page("customer", redirect_uri=CALLBACK).status_code == 400
