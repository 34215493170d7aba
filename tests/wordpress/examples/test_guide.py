"""docs/writing-a-capability.md, followed to the letter."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from selu_bridge.core.ports import free_port
from selu_bridge.local.sidecar import Sidecar
from support import ROOT, eventually
from support.screens import screen, send_form

GUIDE = (ROOT / "docs/writing-a-capability.md").read_text()


@pytest.mark.docker
@pytest.mark.slow
def test_it_leads_from_new_to_a_released_ability(site, tmp_path):
    first, second, third, serve, pair = re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL)
    tool, hooked, shown = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
    [view] = re.findall(r"```yaml\n(.*?)```", GUIDE, re.DOTALL)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "SELU_BRIDGE_STATE": str(tmp_path / "state"),
        "SELU_BRIDGE_PORT": str(free_port()),
    }
    here = {"cwd": tmp_path, "env": environment, "text": True}
    main, log = tmp_path / "notes/main.py", tmp_path / "log"

    def run(commands):
        done = subprocess.run(["sh", "-ec", commands], capture_output=True, **here)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def edit(old, new):
        main.write_text(main.read_text().replace(old, new))

    try:
        assert '"Order tyres"' in run(first)
        edit("if __name__", f"{tool}\n\nif __name__")
        edit("serve(list_notes", "serve(find_notes, list_notes")
        assert re.search(r"Order tyres.*notes/find-notes \(reads\)", run(second), re.DOTALL)
        edit("if __name__", f"{hooked}\n\nif __name__")
        edit("serve(find_notes", "serve(check_reminder, remind_staff, find_notes")
        manifest = main.with_name("manifest.yaml")
        manifest.write_text(manifest.read_text().replace("bridge:", "bridge:\n  notify: true", 1))
        assert re.search(r"A reminder of “Order tyres”.*reminded", run(third), re.DOTALL)
        edit("if __name__", f"{shown}\n\nif __name__")
        edit("serve(check_reminder", "serve(show_notes, check_reminder")
        manifest.write_text(manifest.read_text().replace("bridge:\n", f"bridge:\n{view}", 1))
        assert "The view notes gets its rows" in run("selu-bridge check --run notes")

        with (
            log.open("w") as file,
            subprocess.Popen(["sh", "-c", f"exec {serve}"], stderr=file, **here) as sidecar,
        ):
            try:
                eventually(lambda: "Reloaded notes" in log.read_text())
                send_form(site, "admin", screen("settings"), "pair", pairing=run(pair))
                site.release("notes/find-notes")
                assert site.result("customer", "notes__find_notes", {"word": "any"}) == {
                    "notes": []
                }
                switched_on = send_form(site, "admin", screen("view-notes"), "switch_on").text
                assert "There is nothing here yet" in switched_on

                edit('{"notes": [note for', '{"found": [note for')
                find = lambda: site.call("customer", "notes__find_notes", {"word": "any"}).json()
                eventually(lambda: find().get("code") == "selu_bridge_stale_pin")
                site.configure("notes", "accept")
                assert site.result("customer", "notes__find_notes", {"word": "any"}) == {
                    "found": []
                }
            finally:
                sidecar.terminate()
    finally:
        for state in ("state", "data"):
            Sidecar(tmp_path / state, [], "docker").delete_data()
