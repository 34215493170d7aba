"""OAuth's requests, on generated input. No address in them is ever resolved or dialled."""

import html
import json
import re
from urllib.parse import parse_qsl, quote, quote_plus, urlsplit

import pytest
from hypothesis import strategies as st
from pydantic_core import Url, ValidationError

from support.inputs.damage import with_edits, with_other_members
from support.inputs.properties import batches
from support.oauth import CALLBACK

# Each fetch is answered here, before WordPress looks at its address.
NO_NETWORK = r"""
namespace SeluBridge\OAuth { function gethostbynamel( $host ) { throw new \Error( "Resolved $host" ); } }
namespace { add_filter( 'pre_http_request', function ( $answer, $_, $url ) {
    $GLOBALS['fetched'][] = $url;
    return [ 'headers' => [], 'body' => $GLOBALS['document'] ?? '', 'response' => [ 'code' => 200 ] ];
}, PHP_INT_MAX, 3 ); }
"""
EACH_CASE = r"""
use SeluBridge\OAuth\{{ClientDocument, Parameters, RedirectUri, Registration}};
return array_map( function ( $case ) {{
    $GLOBALS['wpdb']->query( 'DELETE FROM wp_selu_bridge_records' );
    return SeluBridge\Support\Failure::caught( fn () => [ 'value' => {} ] );
}}, $values['cases'] );
"""
PIECES = [*"&=%+ #?/\\@:;.0[]\t\r\n\0ü", "%00", "%0d%0a", "%ff", "%2", "[]", "&state=x", "&client_id=x"]  # fmt: skip
HOSTS = """agent.example Agent.Example agent.example. a_b.example localhost
a.localhost localhost.example 127.0.0.1 127.1 127.0.0.256 127.0.0.010 0x7f.0.0.1 2130706433 1.2.3.4
01.2.3.4 a.1 [::1] [::2]"""
CLIENT = {"client_name": "Agent", "redirect_uris": [CALLBACK, "http://localhost/cb"]}
DOCUMENT = CLIENT | {
    "client_id": "https://maker.example/c",
    "token_endpoint_auth_method": "private_key_jwt",
    "token_endpoint_auth_methods_supported": ["none"],
}
# RFC 6749 allows only these characters in a description.
DESCRIPTION = re.compile(r"[ !#-\[\]-~]+")
ERRORS = "invalid_request invalid_client invalid_grant invalid_target unsupported_grant_type"
ENCODINGS = [quote_plus, lambda text: quote(text, ""), lambda text: "".join(f"%{b:02x}" for b in text.encode())]  # fmt: skip

sound_addresses = st.builds(
    "{}://{}{}{}".format,
    st.sampled_from(["https", "http"]),
    st.sampled_from(HOSTS.split()),
    st.sampled_from(["", "", ":443", ":8080", ":65536"]),
    st.sampled_from(["", "/cb", "/cb?a=b", "?a", "/a/../b", "/a/%2E/b"]),
)
addresses = sound_addresses | with_edits(sound_addresses, PIECES)
randoms = st.randoms(use_true_random=True)


@pytest.fixture(autouse=True)
def no_network(site, oauth):
    with site.plugin(NO_NETWORK):
        yield


def in_php(site, expression, strategy, examples):
    """Yields each case with the expression's value, or with None if that throws a Failure."""
    for cases in batches(strategy, examples):
        answers = site.php(EACH_CASE.format(expression), cases=cases)
        for case, answer in zip(cases, answers, strict=True):
            for [message] in answer.get("errors", {}).values():
                assert DESCRIPTION.fullmatch(message), case
            yield case, answer.get("value")


def in_a_browser(address):
    """Read by an implementation of the URL standard. None if that refuses it."""
    try:
        return Url(address)
    except ValidationError:
        return None


def encoded(form, pick):
    pairs = pick.sample([*form.items()], len(form))
    return "&".join("=".join(map(pick.choice(ENCODINGS), pair)) for pair in pairs)


def test_parameters_are_read_as_pythons_library_reads_them(site):
    forms = st.dictionaries(
        st.sampled_from(["state", "scope", "a"]), st.text("a &=%+ü"), min_size=1
    )
    sound = st.builds(encoded, forms, randoms)
    read = "( new Parameters( $case ) )->optional( 'state' )"
    for query, state in in_php(site, read, sound | with_edits(sound, PIECES), 200):
        sent = [value for name, value in parse_qsl(query) if name == "state"] or [""]
        is_sound = len(sent) == 1 and re.fullmatch("[ -~]*", sent[0])

        assert state == (sent[0] if is_sound else None), query


def test_a_browser_goes_to_the_host_that_the_consent_page_names(site):
    read = "RedirectUri::is_allowed( $case ) ? RedirectUri::remote_host( $case ) : null"
    allowed = [one for one in in_php(site, read, addresses, 300) if one[1] is not None]

    assert {host for _, host in allowed} >= {"", "agent.example"}
    for address, host in allowed:
        url = in_a_browser(address)
        assert url, address
        assert (url.username, url.password, url.fragment) == (None, None, None), address
        if host:
            assert (url.scheme, url.host) == ("https", host), address
        else:
            assert re.fullmatch(r"localhost|127(\.\d+){3}|\[::1\]", url.host), address


def test_a_registered_address_matches_no_other_but_for_a_local_port(site):
    registered = st.sampled_from([CALLBACK, "http://localhost:80/cb?a=b:1", "http://[::1]/cb"])
    pairs = registered.flatmap(lambda uri: st.tuples(st.just(uri), with_edits(st.just(uri), [*PIECES, ":8"])))  # fmt: skip
    for (known, asked), matches in in_php(site, "RedirectUri::matches( ...$case )", pairs, 200):
        if matches and known != asked:
            one, other = (urlsplit(uri) for uri in (known, asked))
            assert (one.scheme, one.hostname, *one[2:]) == ("http", other.hostname, *other[2:])
            assert in_a_browser(asked).host == in_a_browser(known).host
        assert matches or known != asked


def test_only_a_plain_https_name_is_fetched_for_a_document(site):
    fetch = r"""[ $GLOBALS['fetched'] = [], SeluBridge\Support\Failure::caught( fn () => ClientDocument::client( $case ) ), $GLOBALS['fetched'] ][2]"""
    fetched = [one for one in in_php(site, fetch, addresses, 300) if one[1]]

    assert fetched
    for address, urls in fetched:
        url, written = in_a_browser(address), urlsplit(address)
        assert urls == [address]
        assert (url.scheme, url.host, url.port) == ("https", written.netloc.lower(), 443), address
        assert re.fullmatch(r".+\.(?!localhost$)[a-z][^.]*", url.host), address
        assert url.path.count("/") == written.path.count("/"), address


@pytest.mark.parametrize(
    "read",
    [
        "Registration::client( Registration::register( $case )['client_id'] )",
        "[ $GLOBALS['document'] = $case, ClientDocument::client( 'https://maker.example/c' ) ][1]",
    ],
    ids=["registered", "fetched"],
)
def test_a_client_is_refused_or_kept_as_it_described_itself(site, read):
    sound = st.just(DOCUMENT)
    texts = with_other_members(sound).map(json.dumps) | with_edits(sound.map(json.dumps), PIECES)
    kept = [one for one in in_php(site, read, texts, 100) if one[1]]

    assert kept
    for text, client in kept:
        sent = json.loads(text.strip("\0"))
        assert client["name"] == " ".join((sent.get("client_name") or "").strip("\0").split()), text
        assert client["redirect_uris"], text
        assert set(client["redirect_uris"]) <= set(map(str, sent["redirect_uris"])), text


def test_any_state_comes_back_unchanged_and_its_code_works_in_any_encoding(oauth):
    states = st.text(st.characters(min_codepoint=32, max_codepoint=126), min_size=1)
    for batch in batches(st.tuples(states | st.just("%0d%0a\\0 &amp;"), randoms), 4):
        for state, pick in batch:
            address, _, query = oauth.authorize_url(state=state).partition("?")
            with oauth.browser("customer") as browser:
                page = browser.open(f"{address}?{encoded(dict(parse_qsl(query)), pick)}")
                back, _, answer = browser.submit(page, decision="allow").headers["Location"].partition("?")  # fmt: skip
            answer = dict(parse_qsl(answer))

            assert (back, answer["state"]) == (CALLBACK, state)
            assert send(oauth, "token", encoded(exchange_form(oauth, answer["code"]), pick)).is_success  # fmt: skip


def exchange_form(oauth, code):
    form = {"grant_type": "authorization_code", "code": code, "client_id": oauth.client_id}
    return form | {"code_verifier": oauth.verifier}


def send(oauth, endpoint, body):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    return oauth.http.post(f"{oauth.issuer}/{endpoint}", content=body, headers=headers)


def damaged(form, field, typed, place):
    """The form's text, with something typed into one of its values."""
    name = [*form][field % len(form)]
    values = {key: quote(value, "") for key, value in form.items()}
    place %= len(values[name])
    values[name] = values[name][:place] + typed + values[name][place:]
    return "&".join(map("=".join, values.items()))


slips = st.tuples(st.integers(0, 6), st.sampled_from(PIECES), st.integers(0, 99))


@pytest.mark.slow
def test_a_damaged_request_gets_an_oauth_error_and_uses_nothing_up(oauth):
    for batch in batches(slips, 20, size=40):
        code, tokens = oauth.code("customer"), oauth.connect("customer")
        # Only a token's first part finds its connection, which damage to the rest rightly ends.
        refresh = {"refresh_token": tokens["refresh_token"][:50], "grant_type": "refresh_token"}
        for slip in batch:
            for form in (exchange_form(oauth, code), refresh):
                answer = send(oauth, "token", damaged(form, *slip))
                assert (answer.status_code, answer.json()["error"] in ERRORS) == (400, True), slip
                assert DESCRIPTION.fullmatch(answer.json()["error_description"]), slip
            revoked = send(oauth, "revoke", damaged({"token": tokens["access_token"]}, *slip))
            assert revoked.status_code == 200 or revoked.json()["error"] == "invalid_request", slip

        assert oauth.works(tokens)
        assert (oauth.exchange(code).status_code, oauth.refresh(tokens).status_code) == (200, 200)


@pytest.mark.slow
def test_a_damaged_authorization_request_leads_nowhere_but_to_its_client(oauth):
    form = dict(parse_qsl(urlsplit(oauth.authorize_url()).query))
    with oauth.browser("customer") as browser:
        for batch in batches(slips, 25):
            for slip in batch:
                page = browser.follow(send(oauth, "authorize", damaged(form, *slip)))
                links = map(html.unescape, re.findall(r'(?:href|action)=.(http[^"\']+)', page.text))
                away = [link for link in links if not link.startswith(oauth.url)]

                assert page.status_code == 400 or 'value="allow"' in page.text, slip
                assert all(link.startswith(f"{CALLBACK}?error=") for link in away), slip
