"""Downloading WordPress and the MCP Adapter, from a local mock of wordpress.org."""

import hashlib
import io
import zipfile

import pytest

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.ports import free_port
from selu_bridge.demo import downloads, programs
from support.network.servers import http_server


def zipped(name):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(name, "<?php")
    return data.getvalue()


@pytest.fixture(autouse=True)
def online_with_an_empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("SELU_BRIDGE_OFFLINE", "0")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def origin():
    archive = zipped("wordpress/wp-load.php")
    files = {
        "/wp.zip": archive,
        "/wp.zip.sha1": hashlib.sha1(archive).hexdigest().encode(),
        "/damaged.zip": archive[:-1],
        "/damaged.zip.sha1": hashlib.sha1(archive).hexdigest().encode(),
        "/adapter.zip": zipped("mcp-adapter/mcp-adapter.php"),
    }
    asked = []
    with http_server(lambda r: asked.append(r.path) or (200, {}, files[r.path])) as url:
        yield url, asked


def test_both_are_downloaded_once(origin):
    url, asked = origin
    for _ in range(2):
        assert (downloads.wordpress(print, f"{url}/wp.zip") / "wp-load.php").is_file()
        assert (downloads.mcp_adapter(print, f"{url}/adapter.zip") / "mcp-adapter.php").is_file()

    assert asked == ["/wp.zip.sha1", "/wp.zip", "/adapter.zip"]


def test_a_damaged_download_is_not_used(origin, monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "has_apt", lambda: False)

    with pytest.raises(BridgeError, match="damaged, and there is no apt"):
        downloads.wordpress(print, f"{origin[0]}/damaged.zip")
    assert not (tmp_path / "selu-bridge/wordpress").exists()


def test_offline_nobody_is_asked(origin, monkeypatch):
    monkeypatch.setenv("SELU_BRIDGE_OFFLINE", "1")

    assert downloads.mcp_adapter(print, f"{origin[0]}/adapter.zip") is None
    assert origin[1] == []


def test_an_unreachable_origin_costs_one_line():
    lines = []

    assert downloads.mcp_adapter(lines.append, f"http://127.0.0.1:{free_port()}/a.zip") is None
    assert len(lines) == 1
    assert "wordpress.org cannot be reached" in lines[0]


def test_without_apt_what_to_install_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(programs, "_SEARCH_PATH", str(tmp_path))

    with pytest.raises(BridgeError, match=r"Install PHP 8\.1 .*; the MariaDB server; nginx"):
        programs.find_programs(print)
