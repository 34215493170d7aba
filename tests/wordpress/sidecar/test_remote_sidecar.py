"""A sidecar on another machine: TLS, token rotation and `selu-bridge doctor`."""

import os
import threading

import pytest

from selu_bridge.state.pairing import pairing_string
from support import WORKSHOP, eventually
from support.capabilities import write_probe

PAIR = """
return SeluBridge\\Support\\Failure::caught( function () use ( $values ) {
    $connection = SeluBridge\\Sidecar\\Connection::paired( $values['pairing'] );
    SeluBridge\\Configuration\\Sync::from( $connection );
    $connection->save();
    return [ 'message' => 'connected' ];
} );
"""


def pair(site, string):
    return site.php(PAIR, pairing=string)["message"]


def test_over_tls_only_the_paired_key_is_trusted(site, start_sidecar, cli_main, tmp_path):
    api = start_sidecar("process", write_probe(tmp_path, "probe"), SELU_BRIDGE_TLS=1)
    state = ("--state", api.state.folder)
    string = cli_main("pair", *state).stdout
    assert "is not trusted" in pair(
        site, pairing_string(f"https://127.0.0.1:{api.port}", api.token)
    )
    assert pair(site, string) == "connected"
    site.release("probe/echo")
    api.stop()
    api.start()
    assert site.result("customer", "probe__echo") == {}
    assert "https://" in cli_main("status", *state).stdout

    api.stop()
    (api.state.folder / "tls.pem").unlink()
    api.start()
    error = site.error("customer", "probe__echo")
    assert "not the one that this site was paired with" in error["message"]
    assert error["data"]["ran"] == "no"


@pytest.mark.parametrize(
    ("host", "is_refused"),
    [
        *(
            (host, True)
            for host in (
                "203.0.113.7",
                "3405803783",
                "[2001:db8::1]",
                "[::ffff:203.0.113.7]",
                "100.128.0.1",
            )
        ),
        *(
            (host, False)
            for host in ("10.1.2.3", "172.16.0.1", "100.64.0.1", "[fd00::1]", "localhost")
        ),
    ],
)
def test_plain_http_is_only_for_private_addresses(site, host, is_refused):
    # Calls only the check, so that no address is dialled whatever its result.
    code = "return SeluBridge\\Support\\Failure::caught( fn () => SeluBridge\\Sidecar\\PlainHttp::vetted( SeluBridge\\Sidecar\\Connection::entered( $values['url'], 'token' ) ) );"

    assert ("must use https://" in str(site.php(code, url=f"http://{host}:8790"))) == is_refused
    assert site.php(code, url=f"https://{host}:8790") == []


def test_pairing_refuses_plain_http_to_a_public_address(site):
    with site.plugin(
        "add_filter( 'pre_http_request', fn () => new WP_Error( 'sent', 'It was sent.' ) );"
    ):
        assert "must use https://" in pair(site, pairing_string("http://203.0.113.7", "token"))


def test_a_token_is_rotated_with_no_failed_call(site, start_sidecar, cli_main, tmp_path):
    api = start_sidecar("process", write_probe(tmp_path, "probe"))
    site.reset(api)
    site.release("probe/echo")
    state, statuses, is_over = ("--state", api.state.folder), [], threading.Event()

    def keep_calling():
        while not is_over.is_set():
            statuses.append(site.call("customer", "probe__echo").status_code)

    def some_more_calls():
        count = len(statuses)
        eventually(lambda: len(statuses) > count + 2)

    caller = threading.Thread(target=keep_calling)
    caller.start()
    try:
        string = cli_main("pair", "--rotate", *state).stdout
        some_more_calls()
        assert pair(site, string) == "connected"
        some_more_calls()
        assert "revoked: 1" in cli_main("tenant", "revoke", *state).stdout
        some_more_calls()
    finally:
        is_over.set()
        caller.join()

    assert set(statuses) == {200}
    assert api.invoke("probe/echo").status_code == 401


@pytest.mark.slow
@pytest.mark.docker
@pytest.mark.usefixtures("adapter")
def test_the_doctor_checks_engine_isolation_sidecar_and_site(site, start_sidecar, cli):
    sidecar = start_sidecar("docker", WORKSHOP)
    site.reset(sidecar)

    def doctor(user):
        login = {
            "SELU_BRIDGE_WP_USER": user,
            "SELU_BRIDGE_WP_PASSWORD": site.users[user].app_password,
        }
        return cli(
            "doctor", "--site", site.url, "--state", sidecar.state.folder, env=os.environ | login
        )

    done = doctor("admin")
    assert done.returncode == 0, done.stdout
    for line in (
        "✓ Their memory, processes and CPU are limited",
        "✓ They reach their proxy",
        "✓ bike-workshop has",
        "✓ The MCP Adapter is active\n    Version 0.",
        "! No tool is released",
        "this machine's",
    ):
        assert line in done.stdout

    refused = doctor("customer")
    assert (refused.returncode, "needs an administrator's" in refused.stdout) == (1, True)


def test_the_log_has_the_ledgers_call_id(site, serve, tmp_path):
    write_probe(tmp_path, "probe")
    api = serve("probe/echo", SELU_BRIDGE_LOG_FORMAT="")
    site.result("customer", "probe__echo", {"secret": "of the caller"})
    [row] = site.calls()
    [line] = eventually(lambda: [line for line in api.json_log() if "call_id" in line])

    assert (line["call_id"], line["tool"], line["outcome"]) == (row["id"], "echo", "ok")
    assert "of the caller" not in api.log.read_text()
