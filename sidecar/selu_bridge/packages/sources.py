"""Fetches a package's files from a folder, an archive or a URL."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

import httpx

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.manifests.loader import MANIFEST_NAMES
from selu_bridge.packages.archives import unpack
from selu_bridge.packages.tree import CHUNK, IS_SPECIAL, TreeWriter, refusal, too_large

DOWNLOAD_SECONDS = 900
_TIMEOUT_SECONDS = 30
_SERVERS = "For an MCP server, write uvx://PACKAGE, npx://PACKAGE or docker://IMAGE."
# Not copied from a folder.
_EXCLUDED = (".git", ".venv", "__pycache__")
# File managers add these beside the folder that they pack.
_OS_FILES = ("__macosx", "thumbs.db", "desktop.ini")


class PackageSource:
    """A folder, archive or URL to install from, with the checksum that it must have."""

    def __init__(
        self,
        location: str,
        sha256: str | None = None,
        *,
        proxy: str | None = None,
        shown_as: str = "",
        image: str = "",
    ) -> None:
        """`proxy` marks a site's download, which needs no checksum if it uses HTTPS."""
        # A file's name may end in a space, but no URL does.
        self._is_url = bool(re.match(r"\s*[A-Za-z][A-Za-z0-9+.-]*://", location))
        self._location = location = location.strip() if self._is_url else location
        self._proxy = proxy
        # The image of its one capability, if that has just been built or pulled.
        self.image = image
        self._shown_as = shown_as
        self._sha256 = None if sha256 is None else _checksum(sha256)
        if self._is_url:
            if not location.lower().startswith(("https://", "http://")):
                raise BridgeError("A URL must start with https:// or http://.")
            if self._sha256 is None and proxy and not location.lower().startswith("https://"):
                raise BridgeError("An address without https:// needs the archive's checksum.")
            if self._sha256 is None and not proxy:
                raise BridgeError(
                    "A URL needs its checksum. Add --sha256 with the publisher's. It must lead to "
                    "a package's archive: a remote MCP server cannot be installed, as its code "
                    "runs outside the sandbox."
                )
        elif not location or not (Path(location).is_dir() or Path(location).is_file()):
            raise BridgeError(f"Found no folder or archive at {location!r}. {_SERVERS}")
        elif Path(location).is_dir() and self._sha256:
            raise BridgeError("A folder has no checksum. Leave out --sha256, or name an archive.")

    def __str__(self) -> str:
        """The location without a URL's login and query, which can be secrets."""
        if self._shown_as:
            return self._shown_as
        if self._is_url:
            return re.sub(r"(?<=://)[^/]*@|[?#].*", "", self._location)
        return os.fsencode(Path(self._location).resolve()).decode(errors="replace")

    def fetch(self, scratch: Path, limits: Limits, state_folder: Path) -> Path:
        """Puts the package's files somewhere in `scratch`, and returns their folder."""
        files = scratch / "files"
        writer = TreeWriter(files, limits)
        if not self._is_url and Path(self._location).is_dir():
            _copy(Path(self._location).resolve(), "", writer, {state_folder.resolve(), scratch})
        else:
            # Unpack our own copy, so that the file cannot change after its checksum is verified.
            self.save(scratch / "archive", limits)
            unpack(scratch / "archive", writer, limits)
        writer.finish()
        return _without_wrapper(files)

    def save(self, archive: Path, limits: Limits) -> None:
        """Copies or downloads the archive to this path, and verifies its size and checksum."""
        checksum = hashlib.sha256()
        with archive.open("wb") as file:
            for chunk in self._download() if self._is_url else self._read():
                if file.tell() + len(chunk) > limits.max_package_mb * MIB:
                    raise too_large(limits)
                checksum.update(chunk)
                file.write(chunk)
        if self._sha256 not in (None, checksum.hexdigest()):
            raise BridgeError(
                f"The checksum of {self} is {checksum.hexdigest()}, not {self._sha256}. It is "
                "not the archive that you asked for."
            )

    def _read(self) -> Iterator[bytes]:
        with Path(self._location).open("rb") as file:
            yield from iter(lambda: file.read(CHUNK), b"")

    def _download(self) -> Iterator[bytes]:
        deadline = time.monotonic() + DOWNLOAD_SECONDS
        try:
            with httpx.Client(
                timeout=_TIMEOUT_SECONDS, headers={"Accept-Encoding": "identity"}, proxy=self._proxy
            ) as client:
                response = _final_response(client, self._location)
                if response.status_code != httpx.codes.OK:
                    raise BridgeError(f"{self} answered with HTTP status {response.status_code}.")
                for chunk in response.iter_raw():
                    if time.monotonic() > deadline:
                        raise BridgeError(f"Downloading {self} took over {DOWNLOAD_SECONDS} s.")
                    yield chunk
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise BridgeError(f"Could not download {self}: {error}") from error


def _checksum(pasted: str) -> str:
    """Extracts the hex digits from `HEX`, `sha256:HEX` or a line of sha256sum's output."""
    found = re.fullmatch(r"(?:sha256: *)?([0-9a-f]{64})(?:[ \t].*)?", pasted.strip().lower())
    if not found:
        raise BridgeError(f"{pasted!r} is not a SHA-256 checksum, which has 64 hex digits.")
    return found[1]


def _final_response(client: httpx.Client, url: str) -> httpx.Response:
    """Follows redirects by hand, as httpx would read their bodies without a limit."""
    request = client.build_request("GET", url)
    for _ in range(client.max_redirects):
        # The system would take the number modulo 65536, and dial another port.
        if request.url.port is not None and not 0 < request.url.port < 65536:
            raise httpx.InvalidURL(f"the port {request.url.port} is not between 1 and 65535.")
        response = client.send(request, stream=True)
        if response.next_request is None:
            return response
        response.close()
        request = response.next_request
    raise httpx.TooManyRedirects("it redirects too often.")


def _copy(root: Path, at: str, writer: TreeWriter, skipped: set[Path]) -> None:
    for path in sorted((root / at).iterdir()):
        name = str(path.relative_to(root))
        if path.name in _EXCLUDED or path in skipped:
            continue
        if path.is_symlink():
            target = Path(os.path.realpath(path))
            relative = os.path.relpath(target, path.parent)
            writer.add_link(name, relative if target.is_relative_to(root) else str(target))
        elif path.is_dir():
            writer.add_folder(name)
            _copy(root, name, writer, skipped)
        elif path.is_file():
            with path.open("rb") as content:
                writer.add_file(name, content, path.stat().st_mode)
        else:
            raise refusal(name, IS_SPECIAL)


def _without_wrapper(files: Path) -> Path:
    """Descends through the single top folders in which archives often wrap a package."""
    match [path for path in files.glob("[!.]*") if path.name.lower() not in _OS_FILES]:
        case [top] if top.is_dir() and not top.is_symlink():
            is_capability = any((top / name).is_file() for name in MANIFEST_NAMES)
            is_package = top.name == "capabilities" and not is_capability
            return files if is_package else _without_wrapper(top)
        case _:
            return files
