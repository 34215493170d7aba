"""The real Claude Code and Codex sign in to the demo site, with the commands that its page shows.

`make test-clients` installs both and runs this. Neither needs an account for it.
"""

import html
import json
import os
import pty
import re
import shlex
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import httpx
import pytest

from selu_bridge.demo.browser import Browser
from support import eventually
from support.hosting import PLAIN_PERMALINKS

PACKAGES = Path(sysconfig.get_path("purelib"))
FOLDERS = [PACKAGES / "claude_agent_sdk/_bundled", PACKAGES / "codex_cli_bin/bin"]
HOSTS = {
    "ordinary": "",
    "plain permalinks": PLAIN_PERMALINKS,
    "keeps .well-known": "if ( str_starts_with( $_SERVER['REQUEST_URI'], '/.well-known/' ) ) { http_response_code( 403 ); exit; }",
}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    state = tmp_path_factory.mktemp("demo")
    command = [sys.executable, "-m", "selu_bridge", "demo", "--keep", "--runtime=process"]
    with subprocess.Popen([*command, "--state", state]) as process:
        try:
            eventually(lambda: (state / "site.json").exists() or process.poll() is not None, 300)
            yield json.loads((state / "site.json").read_text()) | {"folder": state / "site"}
        finally:
            process.terminate()


@pytest.fixture(params=HOSTS)
def _host(request, demo):
    plugin = demo["folder"] / f"wordpress/wp-content/mu-plugins/{request.param}.php"
    plugin.write_text(f"<?php {HOSTS[request.param]}")
    yield
    plugin.unlink()


def run(command, home, open_url):
    """Runs it in a terminal, and opens the sign-in address if it prints one. Returns its output."""
    variables = {
        "HOME": str(home),
        "PATH": os.pathsep.join([*map(str, FOLDERS), os.defpath]),
        "BROWSER": "true",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    output, opened = "", False
    with subprocess.Popen(shlex.split(command), env=variables, cwd=home, **streams) as process:
        os.close(theirs)
        ends_a_hang = threading.Timer(90, process.kill)
        ends_a_hang.start()
        with os.fdopen(ours, "rb", buffering=0) as terminal:
            while chunk := read(terminal):
                output += chunk.decode(errors="replace")
                url = re.search(r"http://[^\s\x07\x1b]+/authorize\?[!-~]+(?=[\s\x07\x1b])", output)
                if url and not opened:
                    opened = True
                    open_url(url[0])
        ends_a_hang.cancel()
    assert process.returncode == 0, output
    return output


def read(terminal):
    """Linux reports a terminal's end as an error."""
    try:
        return terminal.read(4096)
    except OSError:
        return b""


@pytest.mark.usefixtures("_host")
@pytest.mark.parametrize(
    ("program", "name", "signed_in"),
    [("claude", "Claude Code", "Connected"), ("codex", "Codex", "OAuth")],
)
def test_it_signs_in_a_new_customer(demo, tmp_path, program, name, signed_in):
    front = httpx.get(demo["url"], trust_env=False).text
    commands = html.unescape(re.search(f"<code>({program} mcp .+?)</code>", front, re.S)[1])
    with Browser() as browser:

        def sign_in(url):
            page = browser.submit(browser.http.get(url), email=f"{tmp_path.name}@mail.example")
            mail = json.loads(Path(demo["mail_log"]).read_text().splitlines()[-1])["message"]
            consent = browser.submit(page, code=re.search(r"\d{6,}", mail)[0])
            browser.submit(consent, decision="allow")

        for command in commands.splitlines():
            run(command, tmp_path, sign_in)

        assert f"{name} (local program)" in browser.http.get(demo["url"]).text
    assert signed_in in run(f"{program} mcp list", tmp_path, sign_in)
