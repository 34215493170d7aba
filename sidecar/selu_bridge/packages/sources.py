"""Where a package comes from: a folder, an archive or a URL."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

import httpx

from selu_bridge.catalog.loader import MANIFEST_NAMES
from selu_bridge.errors import BridgeError
from selu_bridge.limits import MIB, Limits
from selu_bridge.packages.archives import unpack
from selu_bridge.packages.tree import CHUNK, TreeWriter, refusal, too_large

DOWNLOAD_SECONDS = 900
_SILENCE_SECONDS = 30
# None of these is of use in a copy.
_LEFT_OUT = (".git", ".venv", "__pycache__")
# File managers put these beside what was packed.
_LITTER = ("__macosx", "thumbs.db", "desktop.ini")


class PackageSource:
    def __init__(
        self, place: str, sha256: str | None = None, *, proxy: str | None = None, shown_as: str = ""
    ) -> None:
        """With a proxy it is a site's download, whose checksum a person is shown afterwards."""
        # A file's name may end in a space, but no URL does.
        self._is_url = bool(re.match(r"\s*[A-Za-z][A-Za-z0-9+.-]*://", place))
        self._place = place = place.strip() if self._is_url else place
        self._proxy = proxy
        self._shown_as = shown_as
        self._sha256 = None if sha256 is None else _checksum(sha256)
        if self._is_url:
            if not place.lower().startswith(("https://", "http://")):
                raise BridgeError("A URL must start with https:// or http://.")
            if self._sha256 is None and proxy and not place.lower().startswith("https://"):
                raise BridgeError("An address without https:// needs the archive's checksum.")
            if self._sha256 is None and not proxy:
                raise BridgeError("A URL needs its checksum. Add --sha256 with the publisher's.")
        elif not place or not (Path(place).is_dir() or Path(place).is_file()):
            raise BridgeError(f"Found no folder or archive at {place!r}.")
        elif Path(place).is_dir() and self._sha256:
            raise BridgeError("A folder has no checksum. Leave out --sha256, or name an archive.")

    def __str__(self) -> str:
        """Fit to show and to store: a URL's login and query can be secrets."""
        if self._shown_as:
            return self._shown_as
        if self._is_url:
            return re.sub(r"(?<=://)[^/]*@|[?#].*", "", self._place)
        return os.fsencode(Path(self._place).resolve()).decode(errors="replace")

    def fetch(self, scratch: Path, limits: Limits, state_folder: Path) -> Path:
        """Puts the package's files somewhere in `scratch`, and returns their folder."""
        files = scratch / "files"
        writer = TreeWriter(files, limits)
        if not self._is_url and Path(self._place).is_dir():
            _copy(Path(self._place).resolve(), "", writer, {state_folder.resolve(), scratch})
        else:
            # A copy of our own, so that what was checked is what is unpacked.
            self.save(scratch / "archive", limits)
            unpack(scratch / "archive", writer, limits)
        writer.finish()
        return _without_wrapper(files)

    def save(self, archive: Path, limits: Limits) -> None:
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
        with Path(self._place).open("rb") as file:
            yield from iter(lambda: file.read(CHUNK), b"")

    def _download(self) -> Iterator[bytes]:
        deadline = time.monotonic() + DOWNLOAD_SECONDS
        try:
            with httpx.Client(
                timeout=_SILENCE_SECONDS, headers={"Accept-Encoding": "identity"}, proxy=self._proxy
            ) as client:
                response = _final_response(client, self._place)
                if response.status_code != httpx.codes.OK:
                    raise BridgeError(f"{self} answered with HTTP status {response.status_code}.")
                for chunk in response.iter_raw():
                    if time.monotonic() > deadline:
                        raise BridgeError(f"Downloading {self} took over {DOWNLOAD_SECONDS} s.")
                    yield chunk
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise BridgeError(f"Could not download {self}: {error}") from error


def _checksum(pasted: str) -> str:
    """Bare, after `sha256:`, or with the file's name behind it, as sha256sum prints it."""
    found = re.fullmatch(r"(?:sha256: *)?([0-9a-f]{64})(?:[ \t].*)?", pasted.strip().lower())
    if not found:
        raise BridgeError(f"{pasted!r} is not a SHA-256 checksum, which has 64 hex digits.")
    return found[1]


def _final_response(client: httpx.Client, url: str) -> httpx.Response:
    """Left to follow redirects itself, httpx would read their bodies without bound."""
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


def _copy(root: Path, at: str, writer: TreeWriter, ours: set[Path]) -> None:
    for path in sorted((root / at).iterdir()):
        name = str(path.relative_to(root))
        if path.name in _LEFT_OUT or path in ours:
            continue
        if path.is_symlink():
            target = Path(os.path.realpath(path))
            is_inside = target.is_relative_to(root)
            writer.add_link(
                name, os.path.relpath(target, path.parent) if is_inside else str(target)
            )
        elif path.is_dir():
            writer.add_folder(name)
            _copy(root, name, writer, ours)
        elif path.is_file():
            with path.open("rb") as content:
                writer.add_file(name, content, path.stat().st_mode)
        else:
            raise refusal(name, "is a device, a pipe or a socket")


def _without_wrapper(files: Path) -> Path:
    """Archives often hold the package inside a lone top folder, or two if packed again."""
    match [path for path in files.glob("[!.]*") if path.name.lower() not in _LITTER]:
        case [top] if top.is_dir() and not top.is_symlink():
            is_capability = any((top / name).is_file() for name in MANIFEST_NAMES)
            is_package = top.name == "capabilities" and not is_capability
            return files if is_package else _without_wrapper(top)
        case _:
            return files
