"""Installing, updating and removing packages."""

import os
import shutil
import subprocess
import sys

import pytest

from selu_bridge.core.errors import BridgeError
from selu_bridge.packages.sources import PackageSource
from selu_bridge.state.folder import State
from support import at_once


@pytest.fixture
def write(tmp_path):
    def write(folder, *ids, extra=""):
        shutil.rmtree(tmp_path / folder, ignore_errors=True)
        for name in ids:
            place = tmp_path / folder / "capabilities" / name
            place.mkdir(parents=True)
            (place / "manifest.yaml").write_text(f"id: {name}\nimage: x\n{extra}")
        return PackageSource(str(tmp_path / folder))

    return write


def give_data(state, installation):
    volume = state.folder / f"volumes/selu-bridge-x-{installation}-storage-0"
    (volume / "locked").mkdir(0o500, parents=True)
    return volume


def test_an_update_keeps_the_installation(installer, write, served, state):
    generations = [state.generation()]
    installer.install(write("one", "notes"))
    generations.append(state.generation())
    old, installation = served()["notes"]
    installer.update("notes", write("two", "notes", extra="class: environment"))
    generations.append(state.generation())
    new, kept = served()["notes"]

    assert (new.manifest.kind, kept) == ("environment", installation)
    assert old.folder.exists(), "a site may still run it"
    assert state.installation("notes", str(old.folder)) == installation
    assert len(set(generations)) == 3


@pytest.mark.parametrize(
    ("ids", "extra", "cause"),
    [
        (["notes"], "class: gadget", r"two/capabilities/notes/manifest.yaml:3: error"),
        (["other"], "", "another package"),
        (["notes", "Mail"], "", "id Mail is taken by the package mail"),
    ],
)
def test_a_refused_update_changes_nothing(installer, write, state, ids, extra, cause):
    installer.install(write("one", "notes"))
    installer.install(write("mail", "mail"))
    before = (sorted(state.folder.rglob("*")), state.generation())

    with pytest.raises(BridgeError, match=cause):
        installer.update("notes", write("two", *ids, extra=extra))
    assert (sorted(state.folder.rglob("*")), state.generation()) == before


def test_another_package_with_the_same_id_gets_nothing_of_the_first(
    installer, write, served, state
):
    from_a_folder = state.installation("notes", "/srv/notes")
    installer.install(write("one", "notes"))
    installations = [from_a_folder, served()["notes"][1]]
    with pytest.raises(BridgeError, match="id notes is taken"):
        installer.install(write("two", "notes"))

    # The same files from another place, then other files from the same place.
    for source in (("two", ""), ("one", "# changed")):
        installer.remove("notes", delete_data=False)
        installer.install(write(source[0], "notes", extra=source[1]))
        installations.append(served()["notes"][1])

    assert len(set(installations)) == 4
    assert state.other_origins("notes", "/srv/notes") == []
    assert state.other_origins("notes", str(served()["notes"][0].folder)) == []


def test_removed_data_comes_back_by_update_or_with_the_same_package(
    installer, write, served, state
):
    installer.install(write("one", "notes"))
    installation = served()["notes"][1]
    data = give_data(state, installation)
    installer.remove("notes", delete_data=False)
    assert (served(), list(state.packages_folder.iterdir())) == ({}, [])

    installer.install(write("one", "notes"))
    assert served()["notes"][1] == installation
    handle = installer.remove("notes", delete_data=False).handle
    installer.update(handle, write("two", "notes", extra="# changed"))
    assert served()["notes"][1] == installation
    assert data.exists()


def test_deleting_data_takes_all_of_one_package_and_none_of_its_namesake(
    installer, write, served, state
):
    installer.install(write("one", "notes", "pads"))
    old_data = [give_data(state, installation) for _, installation in served().values()]
    installer.update("notes", write("one", "notes"))
    handle = installer.remove("notes", delete_data=False).handle
    installer.install(write("two", "notes"))
    new_data = give_data(state, served()["notes"][1])

    installer.remove(handle, delete_data=True)

    assert [volume.exists() for volume in (*old_data, new_data)] == [False, False, True]
    assert [package.handle for package in state.packages()] == ["notes"]


def test_a_moved_state_folder_keeps_its_installations(installer, write, served, state, tmp_path):
    installer.install(write("one", "notes"))
    installation = served()["notes"][1]
    moved = State(state.folder.rename(tmp_path / "moved"))
    [folder] = moved.package_folders()

    assert moved.installation("notes", str(folder / "capabilities/notes")) == installation


@pytest.mark.parametrize("damage", [lambda file: file.write_text("{"), lambda file: file.unlink()])
def test_a_damaged_list_never_costs_a_package(installer, write, state, damage):
    installer.install(write("one", "notes"))
    [folder] = state.package_folders()
    damage(state.packages_file)

    with pytest.raises(BridgeError, match="from a backup"):
        installer.install(write("two", "mail"))
    assert folder.exists()


def test_writers_at_once_lose_nothing(installer, write, served, state):
    def work(number):
        installer.install(write(f"p{number}", f"notes-{number}"))
        return State(state.folder).installation("shared", f"/srv/{number % 4}")

    made = at_once(12, work)

    assert len(served()) == 12
    assert made == [state.installation("shared", f"/srv/{number % 4}") for number in range(12)]


def test_a_killed_update_changes_nothing_and_the_next_run_clears_up(
    installer, write, served, state
):
    installer.install(write("one", "notes"))
    before = served()["notes"]
    # It is killed at its first message, when the new files are in place.
    script = """
import os, pathlib, sys
from selu_bridge.core.limits import Limits
from selu_bridge.packages.installer import Installer, PackageSource, State
die = lambda _: os.kill(os.getpid(), 9)
installer = Installer(State(pathlib.Path(sys.argv[1])), Limits(), die, with_images=False)
installer.update("notes", PackageSource(sys.argv[2]))
"""
    source = str(write("two", "notes"))

    assert subprocess.run([sys.executable, "-c", script, state.folder, source]).returncode == -9
    assert served()["notes"][0].file == before[0].file
    assert len(list(state.packages_folder.glob("[!.]*/*"))) == 2
    installer.install(write("mail", "mail"))
    assert set(state.packages_folder.glob("*/*")) == set(state.package_folders())


@pytest.mark.integration
def test_the_commands_say_how_to_go_on(cli_main, write, state):
    where = ("--state", state.folder)
    source = write("one", "notes")

    assert "Installed notes" in cli_main("install", source, *where, "--runtime=process").stdout
    unknown = cli_main("remove", "nots", *where)
    assert (unknown.returncode, "It has notes." in unknown.stderr) == (1, True)
    advice = cli_main("remove", "notes", *where, "--runtime=process").stdout
    assert "(removed, data kept)" in cli_main("list", *where).stdout
    assert cli_main(*advice.splitlines()[-1].partition("selu-bridge ")[2].split()).returncode == 0
    assert state.packages() == []


def test_a_repeated_deletion_spares_the_kept_data_of_a_namesake(installer, write, served, state):
    installer.install(write("one", "notes"))
    kept = give_data(state, served()["notes"][1])
    handle = installer.remove("notes", delete_data=False).handle
    installer.install(write("two", "notes"))
    installer.remove("notes", delete_data=True)

    with pytest.raises(BridgeError, match=f"remove {handle} --delete-data"):
        installer.remove("notes", delete_data=True)
    assert kept.exists()


def test_another_users_state_folder_is_left_alone(installer, write, state, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: state.folder.stat().st_uid + 1)

    with pytest.raises(BridgeError, match="Run this command as that user"):
        installer.install(write("one", "notes"))
    assert list(state.folder.iterdir()) == []
