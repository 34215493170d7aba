"""Who may use the proxy, and where it lets them go."""

import logging
from ipaddress import ip_address

import pytest

from selu_bridge.egress.addresses import is_public
from selu_bridge.egress.hosts import HostRule
from selu_bridge.egress.traffic import MAX_ENTRIES
from support import at_once
from support.network.proxy import PUBLIC, policy, read_all

REQUESTS = ["CONNECT {} HTTP/1.0", "GET http://{}/ HTTP/1.0"]
both_ways = pytest.mark.parametrize("line", REQUESTS, ids=["connect", "plain"])
NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 168.63.129.16 169.254.169.254 172.16.0.1
    192.0.0.192 192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fec0::1 fd00:ec2::254 ff0e::1 2001:db8::1 ::ffff:10.0.0.1 ::10.0.0.1
    ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::10.0.0.1 2002:a00:1:: 2001:0:a00:1::1
    2606:2800::5efe:10.0.0.1
"""


def test_only_public_addresses_are_public():
    public = [PUBLIC, "2606:2800:21f:cb07::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"]

    assert [text for text in NOT_PUBLIC.split() + public if is_public(ip_address(text))] == public


@pytest.mark.parametrize(
    "text", ["*", "*.1", "a.test/x", "a.test:0", "http://a.test", "[fe80::1%1]"]
)
def test_a_bad_rule_is_explained(text):
    with pytest.raises(ValueError, match="is not a host rule"):
        HostRule.parse(text)


@both_ways
def test_no_request_passes_without_the_password(open_gateway, serve, resolver, line):
    mock = serve()
    client = open_gateway(policy("mock.test", private="mock.test"))
    line, others = line.format(f"mock.test:{mock.port}"), open_gateway(policy()).gateway.secret

    status, answer = client.ask(line, password=None)
    assert (status, "Proxy-Authenticate: Basic" in answer) == (407, True)
    assert client.ask(line, "Proxy-Authorization: Basic a", password=None)[0] == 407
    assert [client.ask(line, password=wrong)[0] for wrong in ("", "é", others)] == [403] * 3
    assert mock.visitors == resolver.asked == []


def test_a_gateway_serves_only_its_own_containers_address(open_gateway):
    assert read_all(open_gateway(policy(), client="127.0.0.2").connect()) == b""


@both_ways
def test_an_empty_list_allows_nothing_and_resolves_nothing(open_gateway, resolver, line):
    assert open_gateway(policy()).ask(line.format("public.test:80"))[0] == 403
    assert resolver.asked == []


@both_ways
def test_an_allowed_name_that_leads_to_loopback_is_refused(open_gateway, serve, line):
    mock = serve()
    client, target = open_gateway(policy("mock.test")), f"mock.test:{mock.port}"
    with client.gateway.watch() as traffic:
        status, answer = client.ask(line.format(target))

    assert (status, mock.visitors) == (403, [])
    assert f"--private-host {target}" in answer
    assert (traffic.contacted, traffic.refused, traffic.private) == ([], [target], [target])


def test_a_wildcard_leaves_out_its_bare_domain_and_names_the_host_to_add(open_gateway, serve):
    port = serve().port
    client = open_gateway(policy("*.shop.test", private="*.shop.test shop.test"))
    client.tunnel(f"EU.Mail.shop.test.:{port}")

    status, answer = client.ask(f"GET http://shop.test:{port}/ HTTP/1.0")
    assert (status, f"add shop.test:{port} to" in answer) == (403, True)
    assert client.ask("CONNECT myshop.test HTTP/1.0")[0] == 403


def test_mode_any_reaches_no_private_address_however_it_is_spelt(open_gateway, resolver, dialled):
    resolver.answer({"mixed.test": [PUBLIC, "127.0.0.1"], "mapped.test": "::ffff:127.0.0.1"})
    # The operator's permission counts only for a host that is listed too.
    client = open_gateway(policy(allows_any=True, private="127.0.0.1 localhost"))
    hosts = "127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 0 [::1] [::ffff:7f00:1] localhost"

    for host in [*hosts.split(), "mixed.test", "mapped.test"]:
        assert [client.ask(line.format(f"{host}:80"))[0] for line in REQUESTS] == [403, 403], host
    assert dialled == []


def test_a_name_is_resolved_once_and_the_checked_address_is_dialled(
    open_gateway, resolver, dialled
):
    resolver.answer({"public.test": ["2606:2800:21f:cb07::1", PUBLIC]})

    assert open_gateway(policy(allows_any=True)).ask("CONNECT public.test HTTP/1.0")[0] == 502
    assert (resolver.asked, dialled) == (["public.test"], ["2606:2800:21f:cb07::1", PUBLIC])


def test_a_denial_wins_under_every_spelling(open_gateway, dialled):
    client = open_gateway(policy("ads.test", denied=f"ads.test {PUBLIC}", allows_any=True))

    for host in ("ADS.test.", PUBLIC, int(ip_address(PUBLIC)), f"[::ffff:{PUBLIC}]", "public.test"):
        status, answer = client.ask(f"CONNECT {host}:443 HTTP/1.0")
        assert (status, "has denied it" in answer) == (403, True), host
    assert dialled == []


@pytest.mark.parametrize("rules", [{"denied": "mock.test"}, {"private": "shop.test"}])
def test_a_new_policy_cuts_only_the_tunnels_that_it_forbids(run, open_gateway, serve, rules):
    both, port = dict.fromkeys(["allowed", "private"], "mock.test shop.test"), serve().port
    client = open_gateway(policy(**both))
    cut, kept = client.tunnel(f"mock.test:{port}"), client.tunnel(f"shop.test:{port}")

    async def change():
        client.gateway.apply(policy(**both | rules))

    run(change())
    kept.sendall(b"x")
    assert (read_all(cut), kept.recv(1)) == (b"", b"x")


def test_a_watch_sees_an_older_tunnel_only_if_it_carries_data(open_gateway, serve):
    port = serve().port
    client = open_gateway(policy("mock.test shop.test", private="mock.test shop.test"))
    busy, _ = client.tunnel(f"mock.test:{port}"), client.tunnel(f"shop.test:{port}")
    with client.gateway.watch() as traffic:
        busy.sendall(b"x")
        assert busy.recv(1) == b"x"
    client.ask("CONNECT later.test HTTP/1.0")

    assert (traffic.contacted, traffic.refused) == ([f"mock.test:{port}"], [])


def test_no_host_is_dropped_under_load_up_to_the_bound(open_gateway):
    client = open_gateway(policy())

    def refuse(number):
        with client.send(f"CONNECT n{number}.test HTTP/1.0") as link:
            read_all(link)

    with client.gateway.watch() as traffic:
        at_once(20, lambda thread: [refuse(thread * 4 + step % 4) for step in range(8)])
        assert sorted(traffic.refused) == sorted(f"n{number}.test:443" for number in range(80))
        for number in range(80, MAX_ENTRIES + 10):
            refuse(number)
    assert len(traffic.refused) == MAX_ENTRIES


def test_a_password_is_never_logged_or_repeated(open_gateway, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    client = open_gateway(policy())
    secret = client.gateway.secret
    answers = [
        client.ask("CONNECT a.test HTTP/1.0"),
        client.ask("CONNECT a.test HTTP/1.0", password=f"{secret}x"),
        client.ask(f"GET http://selu:{secret}@a.test/ HTTP/1.0"),
        client.ask("GET / HTTP/1.0", f"Bad Header {secret}"),
    ]

    assert [status for status, _ in answers] == [403, 403, 403, 400]
    assert secret not in f"{answers}{caplog.text}{capfd.readouterr()}"
