"""How the proxy forwards the connections that it has allowed."""

import hashlib
import os
import socket
import threading

import httpx
import pytest

from selu_bridge.egress import dialer, proxy
from support import eventually
from support.network.proxy import policy, read_all, read_until
from support.network.servers import http_server

END = b"\r\n\r\n"


@pytest.fixture
def client(open_gateway):
    return open_gateway(policy("mock.test absent.test 127.0.0.1", private="mock.test 127.0.0.1"))


@pytest.fixture
def http(client):
    with httpx.Client(proxy=client.gateway.environment["HTTP_PROXY"], trust_env=False) as http:
        yield http


def test_plain_http_keeps_its_status_headers_and_body(http):
    body, seen = os.urandom(3 * 2**20), []

    def answer(request):
        seen.append((request.path, dict(request.headers), hashlib.sha256(request.body).digest()))
        return 418, {"X-Tea": "green", "Location": "http://other.test/"}, body

    with http_server(answer) as url:
        headers = {
            "Host": "other.test",
            "Authorization": "mine",
            "Connection": "x-hop",
            "X-Hop": "1",
        }
        response = http.post(f"{url}/a%20b?c=d", content=body, headers=headers)

    assert (response.status_code, response.headers["x-tea"]) == (418, "green")
    assert response.content == body
    [(path, sent, digest)] = seen
    assert (path, digest) == ("/a%20b?c=d", hashlib.sha256(body).digest())
    assert (sent["Host"], sent["Authorization"]) == (url.removeprefix("http://"), "mine")
    assert not {"Proxy-Authorization", "X-Hop"} & set(sent)


def test_plain_http_is_streamed_both_ways(client, serve):
    def talk(link):
        read_until(link, END)
        link.sendall(b"HTTP/1.1 100 Continue" + END)
        read_until(link, b"ping\r\n")
        link.sendall(b"HTTP/1.1 200 OK" + END + b"pong")
        read_until(link, b"0" + END)

    headers = ["Host: x", "Transfer-Encoding: chunked", "Expect: 100-continue"]
    link = client.send(f"POST http://mock.test:{serve(talk).port} HTTP/1.1", *headers)
    assert b" 100 " in read_until(link, END)
    link.sendall(b"4\r\nping\r\n")
    assert b" 200 " in read_until(link, b"pong\r\n")
    link.sendall(b"0" + END)
    assert read_until(link, END) == b"0" + END


def test_a_client_that_does_not_read_holds_the_server_back(client, serve):
    sent, is_done = [], threading.Event()

    def flood(link):
        link.sendall(b"HTTP/1.1 200 OK" + END)
        link.settimeout(0.5)
        try:
            for _ in range(256):
                sent.append(link.sendall(bytes(2**20)))
        finally:
            is_done.set()

    client.send(f"GET http://mock.test:{serve(flood).port}/ HTTP/1.0")

    assert is_done.wait(60)
    assert len(sent) < 64


def test_each_request_on_a_connection_is_checked(client):
    with http_server(lambda _: (200, {}, b"first")) as url:
        second = client.head(f"GET {url.replace('127.0.0.1', 'shop.test')} HTTP/1.1", "Host: x")
        link = client.send("GET / HTTP/1.1", f"Host: {url.removeprefix('http://')}", body=second)

        assert b"firstHTTP/1.1 403 " in read_all(link)


def test_a_client_that_has_finished_sending_gets_its_answer(client):
    with http_server(lambda _: (200, {}, b"hello")) as url:
        link = client.send(f"GET {url} HTTP/1.0")
        link.shutdown(socket.SHUT_WR)

        assert read_all(link).endswith(END + b"hello")


def test_a_body_that_is_cut_short_is_not_passed_off_as_whole(http, serve):
    def talk(link):
        read_until(link, END)
        link.sendall(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked" + END + b"2\r\nhi\r\n")

    with pytest.raises(httpx.RemoteProtocolError):
        http.get(f"http://mock.test:{serve(talk).port}/")


def test_a_tunnel_carries_early_data_and_a_half_close(client, serve):
    link = client.send(f"CONNECT mock.test:{serve().port} HTTP/1.1", "Host: x", body=b"early ")
    link.shutdown(socket.SHUT_WR)

    assert read_all(link).endswith(END + b"220 ready\r\nearly 221 bye\r\n")


def test_connect_answers_only_after_the_dial(client):
    with client.gateway.watch() as traffic, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert client.ask(f"CONNECT mock.test:{deaf.getsockname()[1]} HTTP/1.0")[0] == 502
        assert "Could not look up absent.test" in client.ask("CONNECT absent.test HTTP/1.0")[1]
    assert traffic.contacted == traffic.refused == []


def test_a_server_that_speaks_no_http_is_named(client, serve):
    status, answer = client.ask(f"GET http://mock.test:{serve().port}/ HTTP/1.0")

    assert (status, "gave no valid HTTP answer" in answer) == (502, True)


def test_silence_ends_a_connection(client, serve, monkeypatch):
    port = serve(read_all).port
    monkeypatch.setattr(proxy, "IDLE_SECONDS", 0.1)
    assert client.ask(f"GET http://mock.test:{port}/ HTTP/1.0")[0] == 504
    assert client.ask(f"CONNECT mock.test:{port} HTTP/1.0")[1].endswith(END.decode())

    monkeypatch.setattr(proxy, "HEAD_SECONDS", 0.1)
    assert read_all(client.connect()) == b""


def test_a_stuck_resolver_holds_up_nothing_else(client, serve, monkeypatch):
    port, release, usual = serve().port, threading.Event(), socket.getaddrinfo
    stuck = lambda host, *rest: release.wait() if host == "mock.test" else usual(host, *rest)
    monkeypatch.setattr(socket, "getaddrinfo", stuck)
    monkeypatch.setattr(dialer, "RESOLVE_SECONDS", 0.1)
    try:
        assert client.ask("CONNECT mock.test HTTP/1.0")[0] == 504
        client.tunnel(f"127.0.0.1:{port}")
    finally:
        release.set()


@pytest.mark.parametrize(
    ("line", "header", "status"),
    [
        ("GET https://mock.test/ HTTP/1.0", "A: b", 400),
        ("GET / HTTP/1.0", "A: b", 400),
        ("CONNECT *.mock.test:443 HTTP/1.0", "A: b", 400),
        ("CONNECT mock.test:70000 HTTP/1.0", "A: b", 400),
        ("CONNECT mock..test HTTP/1.0", "A: b", 400),
        ("\x16\x03\x01", "A: b", 400),
        pytest.param("GET http://mock.test/ HTTP/1.0", "A: " + "b" * 80_000, 431, id="large"),
    ],
)
def test_a_bad_request_goes_nowhere(client, dialled, line, header, status):
    assert (client.ask(line, header)[0], dialled) == (status, [])


def test_connections_are_capped_and_a_closed_one_makes_room(client, serve, monkeypatch):
    monkeypatch.setattr(proxy, "MAX_CONNECTIONS", 3)
    target = f"mock.test:{serve().port}"
    tunnels = [client.tunnel(target) for _ in range(3)]

    def status():
        with client.send(f"CONNECT {target} HTTP/1.0") as link:
            return read_until(link, b"\r\n").split()[1]

    assert status() == b"503"
    tunnels[0].close()
    eventually(lambda: status() == b"200")
