"""Host rules and the proxy's reading of requests, on generated text. Nothing is dialled."""

import h11
from hypothesis import example, given
from hypothesis import strategies as st

from selu_bridge.egress import messages
from selu_bridge.egress.dialer import ProxyError
from selu_bridge.egress.hosts import HostRule, canonical_host, is_address
from support.inputs.properties import seeded

PIECES = "a B shop test xn-- ü ß ａ 。 ． \xad . . * *. : :80 :0 [ ] :: ::ffff: 1 0x7f 010 % @ / \\ # ? - _"  # noqa: RUF001
jumbles = st.lists(st.sampled_from([*PIECES.split(), " ", "\n", "\0"]), max_size=6).map("".join)
labels = st.text("abcxyz-ü", min_size=1, max_size=5).map("h{}h".format)
names = st.lists(labels, min_size=1, max_size=3).map(".".join)
ports = st.integers(1, 65535)


@seeded(150)
@given(jumbles | st.text(max_size=8))
@example("[::ffff:1.2.3.4]:80")
def test_text_is_refused_or_has_one_spelling(text):
    try:
        rule = HostRule.parse(text)
    except ValueError as error:
        assert "is not a host rule" in str(error)  # noqa: PT017
        return

    assert HostRule.parse(str(rule)) == rule
    assert canonical_host(rule.host) == rule.host
    assert str(rule).isascii()
    assert not (rule.is_wildcard and is_address(rule.host))


@seeded(20)
@given(names, labels, ports, ports)
def test_a_rule_covers_what_it_says_and_no_lookalike(name, label, port, other_port):
    hosts = [name.upper() + ".", f"{label}.{name}", label + name, f"{name}.other"]
    covered = lambda rule: [HostRule.parse(rule).matches(canonical_host(h), port) for h in hosts]

    assert covered(name) == covered(f"{name}:{port}") == [True, False, False, False]
    assert covered(f"*.{name}") == [False, True, False, False]
    assert any(covered(f"{name}:{other_port}")) == (port == other_port)


@seeded(20)
@given(st.ip_addresses(v=4))
def test_every_spelling_of_an_address_is_that_address(address):
    octal = ".".join(f"0{part:o}" for part in address.packed)
    spellings = [int(address), hex(int(address)), octal, f"{address}.", f"[::FFFF:{address}]"]

    assert {HostRule.parse(str(text)) for text in spellings} == {HostRule(str(address))}


def read(head):
    connection = h11.Connection(h11.SERVER)
    connection.receive_data(head)
    return connection.next_event()


HEADERS = [
    "Proxy-Authorization: Basic c2VsdTpzZWNyZXQ=", "proxy-connection: close", "Content-Length: 3",
    "Transfer-Encoding: chunked", "Connection: host, content-length, transfer-encoding",
    "Upgrade: h2c", "Host: other.test", " folded", "Proxy-Authorization: Basic ü=",
]  # fmt: skip


@seeded(150)
@given(
    method=st.sampled_from(["GET", "POST", "CONNECT", "OPTIONS"]),
    scheme=st.sampled_from(["http://", "HTTP://", "http://user:secret@", "https://", "//", ""]),
    authority=st.sampled_from(["a.test", "A.test.:81", "[2001:db8::1]"]) | jumbles,
    path=st.sampled_from(["", "/", "?q", "/a@b.test/?c#d", "#@b.test", "\\@b.test"]),
    version=st.sampled_from(["1.0", "1.1"]),
    headers=st.lists(st.sampled_from(HEADERS), unique=True, max_size=4),
)
def test_what_is_forwarded_names_the_checked_host_and_no_password(
    method, scheme, authority, path, version, headers
):
    lines = [f"{method} {scheme}{authority}{path} HTTP/{version}", "Host: a.test", *headers]
    try:
        request = read("\r\n".join([*lines, "", ""]).encode())
        target = messages.Target.of(request)
    except (h11.RemoteProtocolError, ProxyError):
        return
    assert messages.proxy_password(request) in (None, b"", b"secret")
    assert (canonical_host(target.host), 0 < target.port < 65536) == (target.host, True)
    if method == "CONNECT":
        return
    sent = h11.Connection(h11.CLIENT).send(messages.for_upstream(request, target))
    forwarded = read(sent)
    fields = [name for name, _ in forwarded.headers]

    assert messages.Target.of(forwarded) == target
    assert forwarded.target.startswith(b"/") or forwarded.target == b"*"
    assert b"secret" not in sent
    assert not [name for name in fields if name.startswith((b"proxy-", b"upgrade"))]
    assert not {b"content-length", b"transfer-encoding"} <= set(fields)
