"""`selu-bridge call`, which runs one tool of a capability folder."""

import json

import pytest

from support import FIXTURES
from support.capabilities import PROBE

PROCESS = "--runtime=process"
ENDS_ITS_SIDECAR = '''
import os, signal, time
from selu_kit import serve

def end() -> dict:
    """Kills the sidecar that started this process."""
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(5)

serve(end)
'''


@pytest.fixture
def notes(cli_main, tmp_path):
    assert cli_main("new", tmp_path / "notes").returncode == 0
    return tmp_path / "notes"


@pytest.mark.slow
def test_a_failed_call_exits_1_and_names_the_cause(cli, notes):
    def fault(*arguments):
        done = cli("call", notes, *arguments, PROCESS)
        assert (done.returncode, done.stdout) == (1, "")
        return done.stderr

    assert "but list_notes, add_note" in fault("add")
    assert "NAME=VALUE" in fault("add_note", "--arg", "text")
    assert "text: missing" in fault("add_note")
    before = (notes / "manifest.yaml").read_text()
    main = notes / "main.py"
    main.write_text(main.read_text().replace('"""Lists the notes', '#"""Lists the notes'))
    assert "list_notes needs a docstring" in fault("list_notes")
    assert (notes / "manifest.yaml").read_text() == before


def test_arguments_get_their_types_and_files_go_both_ways(cli, tmp_path):
    done = cli("call", PROBE, "echo", "--arg", "a=[1, true]", "--arg", "b=x=y", PROCESS)
    assert json.loads(done.stdout) == {"a": [1, True], "b": "x=y"}

    (tmp_path / "in.txt").write_text("quiet")
    done = cli("call", PROBE, "shout", "--file", "in.txt", PROCESS, cwd=tmp_path)
    assert (tmp_path / json.loads(done.stdout)["artifact"]["artifact_id"]).read_text() == "QUIET"


def test_a_sidecar_that_dies_in_mid_call_is_named_as_the_cause(cli, notes):
    (notes / "main.py").write_text(ENDS_ITS_SIDECAR)
    done = cli("call", notes, "end", PROCESS)

    assert done.returncode == 1
    assert "The sidecar gave no answer" in done.stderr


@pytest.mark.slow
def test_hooks_can_be_called_and_mail_is_shown(cli):
    call = lambda *arguments: cli("call", FIXTURES / "hooked", *arguments, PROCESS)
    mail = {"notify": [{"user": "1", "subject": "Hello", "text": "A line."}]}

    assert json.loads(call("order", "--prepare").stdout)["arguments"] == {"count": 1}
    assert "no colour" in call("check_settings", "--config", "colour=plaid").stdout
    assert "would send this mail" in call("order", "--arg", f"answer={json.dumps(mail)}").stderr
