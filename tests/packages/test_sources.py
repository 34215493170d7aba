"""Reading a package from a folder, an archive or an address."""

import gzip
import os
import random
import shutil
from tarfile import CHRTYPE, FIFOTYPE, LNKTYPE, SYMTYPE

import httpx
import pytest

from selu_bridge.core.errors import BridgeError
from selu_bridge.packages import tree
from selu_bridge.packages.sources import PackageSource
from support import FIXTURES
from support.inputs.packages import MANIFEST, serving, sha256, tar, tar_gz, zipped

GOOD = ("manifest.yaml", MANIFEST)


@pytest.fixture
def install(installer, tmp_path):
    def install(data, checksum=None):
        (tmp_path / "archive").write_bytes(data)
        return installer.install(PackageSource(str(tmp_path / "archive"), checksum))

    return install


@pytest.fixture
def refused(install, state, tmp_path):
    def refused(data, cause, checksum=None):
        with pytest.raises(BridgeError, match=cause):
            install(data, checksum)
        assert state.packages() == []
        assert list(state.packages_folder.iterdir()) == []
        assert list(tmp_path.rglob("stray")) == []

    return refused


@pytest.mark.parametrize("form", ["gztar", "tar", "zip"])
@pytest.mark.parametrize("top", [".", "library-agent"])
def test_an_archive_installs_with_or_without_a_top_folder(installer, served, tmp_path, form, top):
    root = FIXTURES / "library-agent" if top == "." else FIXTURES
    archive = shutil.make_archive(tmp_path / "agent", form, root, top)

    assert installer.install(PackageSource(archive)).name == "town-library"
    assert served()["loan-desk"][0].to_json("de")["label"] == "Bücherei"


def test_a_zip_from_windows_or_a_mac_installs(install, served):
    install(zipped(("notes\\manifest.yaml", MANIFEST), ("__MACOSX/notes/._manifest.yaml", b"\0")))

    assert list(served()) == ["notes"]


def test_a_package_that_was_unpacked_and_packed_again_installs(install, served):
    install(zipped(("notes-1/notes/manifest.yaml", MANIFEST), ("Thumbs.db", b"\0")))

    assert list(served()) == ["notes"]


def test_a_zip_may_hold_utf_8_names_without_saying_so(install, served):
    install(zipped(GOOD, ("grXXn.txt", b"x")).replace(b"XX", "ü".encode()))

    assert (served()["notes"][0].folder / "grün.txt").read_bytes() == b"x"


@pytest.mark.parametrize("form", [" {} \r\n", "SHA256: {}", "{}  notes.tar.gz"])
def test_an_address_and_a_checksum_may_be_pasted(installer, form):
    data = tar_gz(GOOD)
    with serving({"/a": (200, {}, data)}) as (host, _):
        source = PackageSource(f" http://{host}/a\xa0\n", form.format(sha256(data).upper()))

        assert installer.install(source).name == "notes"


def test_links_within_an_archive_are_kept(install, served):
    links = [("prompt.de.md", SYMTYPE, "prompt.md"), ("prompt.fr.md", LNKTYPE, "./prompt.md")]
    install(tar_gz(GOOD, ("prompt.md", b"Hi"), *links))

    assert served()["notes"][0].prompts == {"default": "Hi", "de": "Hi", "fr": "Hi"}


@pytest.mark.parametrize("pack", [tar_gz, zipped])
@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([("a/../../../../stray", b"x")], "outside"),
        ([("{tmp}/stray", b"x")], "outside"),
        ([("up", SYMTYPE, "../../.."), ("up/stray", b"x")], "twice"),
        ([("up", SYMTYPE, "../../.."), ("up/stray", SYMTYPE, "x")], "twice"),
        ([("prompt.md", SYMTYPE, "{tmp}/archive")], "link"),
        ([("prompt.md", SYMTYPE, "../../../packages.json")], "link"),
        ([("here", SYMTYPE, "."), ("up", SYMTYPE, "here/..")], "link"),
        ([("loop", SYMTYPE, "loop")], "link"),
        ([("stray", CHRTYPE, "")], "device"),
        ([("./manifest.yaml", b"id: other")], "twice"),
        ([("manifest.yaml/a/b", b"")], "twice"),
        ([("a/" * 100 + "stray", b"")], "too long"),
    ],
)
def test_an_archive_cannot_write_or_point_outside_its_folder(
    refused, tmp_path, pack, entries, cause
):
    placed = [[p.format(tmp=tmp_path) if type(p) is str else p for p in entry] for entry in entries]

    refused(pack(GOOD, *placed), cause)


def test_a_hard_link_or_a_pipe_is_no_way_out(refused):
    refused(tar_gz(GOOD, ("prompt.md", LNKTYPE, "../../../packages.json")), "outside")
    refused(tar_gz(GOOD, ("prompt.md", LNKTYPE, "absent")), "hard link")
    refused(tar_gz(GOOD, ("prompt.md", FIFOTYPE, "")), "pipe")


@pytest.mark.parametrize("pack", [tar_gz, zipped])
def test_an_archive_cannot_unpack_without_bound(refused, monkeypatch, pack):
    monkeypatch.setattr(tree, "MAX_ENTRIES", 200)

    refused(pack(GOOD, ("a", bytes(600_000)), ("b", bytes(600_000))), "MAX_PACKAGE_MB")
    refused(pack(GOOD, *((f"f{n}", b"") for n in range(200))), "over 200 files")
    refused(pack(GOOD, *((f"{n}/a/b/c/d", b"") for n in range(50))), "over 200 files")
    refused(pack(GOOD, *((f"f{n}", b"") for n in range(3000))), "over 200 files")


def test_hard_links_and_headers_are_bounded_too(refused, monkeypatch):
    monkeypatch.setattr(tree, "MAX_ENTRIES", 200)

    refused(tar_gz(GOOD, ("a", bytes(600_000)), ("b", LNKTYPE, "a")), "MAX_PACKAGE_MB")
    refused(tar_gz(GOOD, ("a" * 3_000_000, b"")), "header is over")


def test_a_damaged_archive_is_named_as_such(refused):
    whole = tar(GOOD, ("prompt.md", b"Hi"))

    refused(b"<html>", "not a tar.gz or zip")
    refused(tar_gz(GOOD)[:-6], "damaged")
    refused(zipped(GOOD)[:-30], "damaged")
    refused(gzip.compress(whole[:1024] + b"x" * 512 + whole[1536:]), "damaged")
    refused(tar_gz(("README.md", b"")), "no manifest.yaml")


@pytest.mark.parametrize("pack", [tar_gz, zipped])
def test_no_changed_byte_gives_anything_but_a_message_or_the_package(
    install, installer, served, pack
):
    whole, chance = pack(GOOD, ("link", SYMTYPE, "manifest.yaml")), random.Random(1)
    for place in range(len(whole)):
        try:
            package = install(whole[:place] + chance.randbytes(1) + whole[place + 1 :])
        except BridgeError:
            continue
        assert served()["notes"][0].file.read_bytes() == MANIFEST
        installer.remove(package.name, delete_data=True)


def test_a_url_needs_its_checksum_and_must_match_it(installer, refused, state):
    archive = tar_gz(GOOD)
    routes = {"/latest": (302, {"Location": "/a.tgz"}, b""), "/a.tgz": (200, {}, archive)}
    with serving(routes) as (host, asked):
        url = f"http://me:secret@{host}/latest?token=secret"
        with pytest.raises(BridgeError, match="needs its checksum"):
            PackageSource(url)
        assert asked == []
        with pytest.raises(BridgeError, match=f"{host}/latest is {sha256(archive)}, not 000"):
            installer.install(PackageSource(url, "0" * 64))
        refused(archive, "checksum", "0" * 64)
        package = installer.install(PackageSource(url, sha256(archive).upper()))

    assert package.capabilities == ["notes"]
    assert "secret" not in state.packages_file.read_text()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((404, {}, b""), "status 404"),
        ((200, {}, bytes(2**20 + 1)), "MAX_PACKAGE_MB"),
        ((200, {"Content-Length": 99}, b"cut"), "Could not download"),
        ((302, {"Location": "/a"}, b""), "too often"),
        ((302, {"Location": "file:///a"}, b""), "Could not download"),
    ],
)
def test_a_failed_download_names_its_cause(installer, answer, cause):
    with serving({"/a": answer}) as (host, _), pytest.raises(BridgeError, match=cause):
        installer.install(PackageSource(f"http://{host}/a", "0" * 64))


def test_a_folder_is_copied_without_its_history_or_our_state(installer, served, tmp_path):
    (tmp_path / "manifest.yaml").write_bytes(MANIFEST)
    (tmp_path / ".git").mkdir()
    (tmp_path / "run").touch(0o700)
    (tmp_path / "alias").symlink_to(tmp_path / "run")
    installer.install(PackageSource(str(tmp_path)))
    folder = served()["notes"][0].folder

    assert sorted(path.name for path in folder.iterdir()) == ["alias", "manifest.yaml", "run"]
    assert (folder / "alias").resolve() == folder / "run"
    assert (folder / "run").stat().st_mode & 0o7777 == 0o755


@pytest.mark.parametrize(
    ("make", "cause"), [(os.mkfifo, "pipe"), (lambda path: path.symlink_to("../state"), "link")]
)
def test_a_folder_is_held_to_the_same_rules(installer, tmp_path, make, cause):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/manifest.yaml").write_bytes(MANIFEST)
    make(tmp_path / "notes/odd")

    with pytest.raises(BridgeError, match=cause):
        installer.install(PackageSource(str(tmp_path / "notes")))


@pytest.mark.parametrize("port", [0, 65536, 99999999999999999999])
@pytest.mark.parametrize("is_redirect", [False, True])
def test_a_port_that_cannot_be_is_never_dialled(installer, monkeypatch, port, is_redirect):
    bad, good, asked = f"http://packages.test:{port}/a", "http://packages.test/a", []

    def answer(_transport, request):
        asked.append(str(request.url))
        return httpx.Response(302, headers={"Location": bad})

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
    with pytest.raises(BridgeError, match=f"port {port} is not between 1 and 65535"):
        installer.install(PackageSource(good if is_redirect else bad, "0" * 64))
    assert asked == ([good] if is_redirect else [])
