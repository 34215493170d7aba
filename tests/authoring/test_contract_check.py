"""`check --run`, on a capability in JavaScript and on broken copies of it."""

import json
import shutil

import pytest

from selu_bridge.images.debian_image import import_debian_image
from selu_bridge.runtimes.docker import engine
from support import FIXTURES

pytestmark = pytest.mark.docker
NODE = FIXTURES / "node"


@pytest.fixture(scope="module", autouse=True)
def node_image():
    with engine.connect() as docker:
        if not docker.images("selu-test-node:debian"):
            import_debian_image(
                "selu-test-node:debian", ["nodejs"], customize=lambda _apt, _root: None
            )


@pytest.mark.slow
def test_another_language_keeps_the_contract_and_can_be_called(cli):
    checked = cli("check", "--run", "--json", NODE)
    called = cli("call", NODE, "greet", "--arg", "name=Zoë")

    assert checked.returncode == 0, checked.stdout
    assert "fault" not in [
        finding["grade"] for finding in json.loads(checked.stdout)["trials"]["node-greeter"]
    ]
    assert json.loads(called.stdout) == {"greeting": "Hello, Zoë!", "from": "node"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("[8, 1]", "[8, 0]", "✗ It was not ready within 6 s. Healthcheck said: not ready"),
        (
            "field(2, `No tool is named ${tool}.`)",
            'field(1, "{}")',
            "✗ An unknown tool gets no error",
        ),
        (
            "const READY",
            'require("fs").writeFileSync("/app/log", "");\nconst READY',
            "✗ It reaches outside its mounts: Error: EROFS: read-only file system, open '/app/log'",
        ),
        (
            "const READY",
            "globalThis.kept = Buffer.alloc(100 << 20, 1);\nconst READY",
            "✗ At idle it takes 1",
        ),
    ],
    ids=["health", "unknown tool", "write", "memory"],
)
def test_each_breach_is_reported(cli, tmp_path, monkeypatch, old, new, fault):
    if "ready" in fault:
        monkeypatch.setenv("SELU_BRIDGE_START_SECONDS", "6")
    shutil.copytree(NODE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "main.js").write_text((NODE / "main.js").read_text().replace(old, new))
    done = cli("check", "--run", tmp_path)

    assert (done.returncode, fault in done.stdout) == (1, True), done.stdout


@pytest.mark.slow
def test_hooks_are_tried(cli, tmp_path):
    shutil.copytree(FIXTURES / "hooked", tmp_path, dirs_exist_ok=True)
    code = (tmp_path / "main.py").read_text()
    (tmp_path / "main.py").write_text(code.replace("Erasure(1)", "1").replace(" check_order,", ""))
    done = cli("check", "--run", tmp_path)

    assert done.returncode == 1
    assert "✓ The hook check_values answers in the right form" in done.stdout
    assert "✗ The hook erase_user failed: The answer of the hook erase_user is not" in done.stdout
    assert "✗ It lacks the hook check_order" in done.stdout
