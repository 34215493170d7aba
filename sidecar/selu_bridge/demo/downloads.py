"""Downloads WordPress and the MCP Adapter into the cache."""

import hashlib
import io
import re
import shutil
import ssl
import tempfile
import zipfile
from pathlib import Path

import httpx

from selu_bridge.core.environment import cache_folder, is_offline
from selu_bridge.core.errors import BridgeError
from selu_bridge.demo.cache import Say, cached
from selu_bridge.images.apt import has_apt, private_apt

WORDPRESS_URL = "https://wordpress.org/wordpress-7.1.3.zip"
ADAPTER_URL = "https://downloads.wordpress.org/plugin/mcp-adapter.latest-stable.zip"
# Debian's stable release has a WordPress from before the Abilities API.
DEBIAN_SUITE = "forky"
_DEBIAN_PACKAGES = (
    "wordpress", "wordpress-theme-twentytwentyfive", "libjs-cropper", "libjs-jquery-ui",
    "libjs-lodash", "libjs-underscore", "libphp-phpmailer", "php-getid3",
)  # fmt: skip


class UnavailableError(BridgeError):
    """wordpress.org cannot be used, or SELU_BRIDGE_OFFLINE forbids it."""


def wordpress(say: Say, url: str = WORDPRESS_URL) -> Path:
    def fetch(folder: Path) -> None:
        try:
            checksum = _download(f"{url}.sha1").decode(errors="replace").strip()
            say("Downloading WordPress from wordpress.org")
            archive = _download(url)
            if hashlib.sha1(archive, usedforsecurity=False).hexdigest() != checksum:
                raise UnavailableError("The download from wordpress.org is damaged")
            _unzip(archive, "wordpress", folder)
        except UnavailableError as reason:
            if not has_apt():
                raise BridgeError(
                    f"{reason}, and there is no apt. Unpack WordPress 7.1 so that "
                    f"{cache_folder() / 'wordpress/wp-load.php'} exists; then try again."
                ) from reason
            say(f"{reason}, so WordPress comes from Debian's packages")
            _from_debian(folder)

    return cached("wordpress", fetch)


def mcp_adapter(say: Say, url: str = ADAPTER_URL) -> Path | None:
    try:
        return cached("mcp-adapter", lambda folder: _unzip(_download(url), "mcp-adapter", folder))
    except UnavailableError as reason:
        place = cache_folder() / "mcp-adapter"
        say(f"{reason} and {place} is missing, so the site goes without the MCP Adapter")
        return None


def wordpress_version(folder: Path) -> str:
    found = re.search(r"wp_version = '(.+?)'", (folder / "wp-includes/version.php").read_text())
    return found[1] if found else "of an unknown version"


def _download(url: str) -> bytes:
    if is_offline():
        raise UnavailableError("SELU_BRIDGE_OFFLINE is set")
    try:
        response = httpx.get(
            url,
            timeout=httpx.Timeout(20, connect=3),
            follow_redirects=True,
            verify=ssl.create_default_context(),
        )
    except httpx.HTTPError as error:
        raise UnavailableError("wordpress.org cannot be reached") from error
    if not response.is_success:
        raise UnavailableError(f"wordpress.org answered {response.status_code}")
    return response.content


def _unzip(archive: bytes, top: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            zipfile.ZipFile(io.BytesIO(archive)).extractall(scratch)
            shutil.copytree(Path(scratch, top), folder, dirs_exist_ok=True)
        except (zipfile.BadZipFile, FileNotFoundError) as error:
            raise UnavailableError("The download from wordpress.org is damaged") from error


def _from_debian(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, private_apt(DEBIAN_SUITE) as apt:
        apt.unpack(_DEBIAN_PACKAGES, Path(scratch), with_dependencies=False)
        source = Path(scratch, "usr/share/wordpress")
        # Both point to Debian's configuration in /etc.
        (source / ".htaccess").unlink(missing_ok=True)
        (source / "wp-config.php").unlink(missing_ok=True)
        shutil.copytree(source, folder, dirs_exist_ok=True)
