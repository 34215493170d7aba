"""From a manifest's hosts to a mock, through a real sidecar."""

import pytest

from support import FIXTURES
from support.network.servers import http_server

WANDERER = FIXTURES / "wanderer"


@pytest.fixture
def start(start_sidecar, resolver):
    def start(runtime, private, **variables):
        variables |= resolver.variables
        return start_sidecar(runtime, WANDERER, SELU_BRIDGE_PRIVATE_HOST=private, **variables)

    return start


def test_a_call_reaches_its_hosts_and_reports_them(runtime, start, resolver):
    # The sidecar's own NO_PROXY is not passed on.
    api = start(runtime, "mock.test", NO_PROXY="127.0.0.1,unused.test")
    with http_server(lambda _: (200, {}, b"hello")) as url:
        allowed, bare = (url.replace("127.0.0.1", name) for name in ("mock.test", "shop.test"))
        first, second, third = (
            api.invoke("wanderer/fetch", {"url": target}).json() for target in (allowed, bare, url)
        )

    assert first["result"] == {"status": 200, "body": "hello"}
    assert first["meta"]["hosts"] == {"contacted": [allowed.removeprefix("http://")], "refused": []}
    assert second["meta"]["hosts"] == {"contacted": [], "refused": [bare.removeprefix("http://")]}
    assert second["result"]["status"] == third["result"]["status"] == 403
    assert resolver.asked == ["mock.test"]


@pytest.mark.docker
def test_a_plain_socket_follows_an_administrators_denial(start, serve):
    target = {"host": "eu.mail.shop.test", "port": serve().port}
    api = start("docker", "{host}:{port}".format(**target))
    assert api.result("wanderer/greet", target) == "220 ready\r\n"
    ids = lambda: {container["Id"] for container in api.containers()}
    before = ids()

    grants = {"hosts": ["*.shop.test"], "denied_hosts": ["*.mail.shop.test"]}
    denied = api.invoke("wanderer/greet", target, grants=grants).json()

    assert denied["error"]["code"] == "tool_error"
    assert denied["meta"]["hosts"] == {"contacted": [], "refused": ["eu.mail.shop.test"]}
    assert ids() == before
    api.stop()
    assert api.containers() == api.networks() == []
