"""The sidecar's state folder: its identity, its token, its installations and its packages."""

import fcntl
import hashlib
import json
import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from selu_bridge.errors import BridgeError
from selu_bridge.jsontext import digest

FORMAT = 1
_HEX = r"^[0-9a-f]{16}$"


class Origin(BaseModel):
    """The site that installed a package."""

    tenant: str
    site: str
    site_url: str


class Package(BaseModel):
    """One installed package, or a removed one whose data was kept."""

    name: str
    # Made at install and kept by every update. Its capabilities' installations follow from it.
    key: str = Field(pattern=_HEX)
    # Names the folder that holds its files now. None once it is removed.
    revision: str | None = Field(pattern=_HEX)
    source: str
    # Of its files.
    fingerprint: str
    capabilities: list[str]
    # Those that an update dropped. Their data is still the package's.
    former_capabilities: list[str] = Field(default_factory=list)
    # Whether it was ever installed for a container engine, which may then hold its volumes.
    has_images: bool = False
    # Only these are pulled again by an update. Any other may have been built on this machine.
    pulled_images: list[str] = Field(default_factory=list)
    # None for the operator's, which every tenant is served.
    installed_by: Origin | None = None

    @property
    def tenant(self) -> str | None:
        return self.installed_by.tenant if self.installed_by else None

    @property
    def handle(self) -> str:
        """What commands know it by. A removed package leaves its name free for another."""
        name = f"{self.tenant}/{self.name}" if self.tenant else self.name
        return name if self.revision else f"{name}@{self.key[:6]}"

    @property
    def installations(self) -> list[str]:
        every = (*self.capabilities, *self.former_capabilities)
        return [_package_installation(self.key, capability_id) for capability_id in every]


class _Packages(BaseModel):
    format: Literal[1]
    packages: list[Package]


def _package_installation(key: str, capability_id: str) -> str:
    return digest(key, capability_id)[:16]


def installed_revision(folder: Path) -> Path | None:
    """The folder of the installed package that `folder` is part of, in whichever state folder."""
    for path in (*reversed(folder.parents), folder):
        is_shaped = re.fullmatch(_HEX, path.name) and re.fullmatch(_HEX, path.parent.name)
        if is_shaped and path.parents[1].name == "packages":
            return path
    return None


class State:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.token_file = self.folder / "token"
        self.replaced_tokens_file = self.folder / "replaced-tokens"
        self.installations_file = self.folder / "installations.json"
        self.packages_file = self.folder / "packages.json"
        self.packages_folder = self.folder.resolve() / "packages"

    @contextmanager
    def in_use(self, is_shared: bool) -> Iterator[None]:
        """Two sidecars with one identity would remove each other's containers. Replicas do not."""
        with (self.folder / "serve.lock").open("a+") as lock:
            try:
                fcntl.flock(lock, (fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BridgeError(
                    f"Another sidecar is using {self.folder}. Stop it, or choose another --state."
                ) from None
            yield

    def locked(self, name: str) -> AbstractContextManager[None]:
        return locked(self.folder / f"{name}.lock")

    def sidecar_id(self) -> str:
        return self._made_once(self.folder / "sidecar-id", secrets.token_hex(8))

    def token(self) -> str:
        """An empty variable or file counts as none: there is no running without a token."""
        given = given_token()
        if given and not self.was_replaced(token_digest(given)):
            return given
        return self._made_once(self.token_file, new_token())

    def metrics_token(self) -> str:
        return self._made_once(self.folder / "metrics-token", new_token())

    def was_replaced(self, old_digest: str) -> bool:
        return old_digest in self._replaced_tokens()

    def replace_token(self, old_digest: str) -> None:
        """The old one is remembered, or a SELU_BRIDGE_TOKEN that holds it would bring it back."""
        with self.locked("identity"):
            write_privately(self.token_file, new_token())
            replaced = [*self._replaced_tokens(), old_digest]
            write_privately(self.replaced_tokens_file, "\n".join(replaced))

    def _replaced_tokens(self) -> list[str]:
        file = self.replaced_tokens_file
        return file.read_text().split() if file.exists() else []

    def installation(self, capability_id: str, origin: str) -> str:
        """The id under which this capability, from this place, keeps its data."""
        if key := self._package_key(origin):
            return _package_installation(key, capability_id)
        with self.locked("identity"):
            known = self._installations()
            origins = known.setdefault(capability_id, {})
            if origin not in origins:
                origins[origin] = secrets.token_hex(8)
                document = {"format": FORMAT, "installations": known}
                write_privately(self.installations_file, json.dumps(document, indent=2))
            return origins[origin]

    def other_origins(self, capability_id: str, origin: str) -> list[str]:
        """Other folders that this capability may have been moved from."""
        if self._package_key(origin):
            return []
        return [other for other in self._installations().get(capability_id, {}) if other != origin]

    def _package_key(self, origin: str) -> str | None:
        path = Path(origin)
        is_installed = self.packages_folder in path.parents
        return path.relative_to(self.packages_folder).parts[0] if is_installed else None

    def packages(self) -> list[Package]:
        try:
            return _Packages.model_validate_json(self.packages_file.read_bytes()).packages
        except FileNotFoundError:
            return []
        except OSError as error:
            raise BridgeError(f"Cannot read {self.packages_file}: {error.strerror}.") from error
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            raise _unreadable(self.packages_file, f"{where} {fault['msg']}".strip()) from error

    def save_packages(self, packages: list[Package]) -> None:
        """The one step in which an install, an update or a removal takes effect."""
        document = _Packages(format=1, packages=packages)
        write_privately(self.packages_file, document.model_dump_json(indent=2))

    def package_folders(self) -> list[Path]:
        """An update gives a package a new folder."""
        return [self.packages_folder / p.key / p.revision for p in self.packages() if p.revision]

    def package_folders_by_tenant(self) -> dict[str | None, list[Path]]:
        """The operator's are under None."""
        folders: dict[str | None, list[Path]] = {}
        for p in self.packages():
            if p.revision:
                folders.setdefault(p.tenant, []).append(self.packages_folder / p.key / p.revision)
        return folders

    def generation(self) -> object:
        """Changes whenever a package is installed, updated or removed."""
        return stamp(self.packages_file)

    def _installations(self) -> dict[str, dict[str, str]]:
        if not self.installations_file.exists():
            return {}
        try:
            document = json.loads(self.installations_file.read_bytes())
            if document["format"] != FORMAT:
                raise ValueError(f"it has format {document['format']}; this version reads {FORMAT}")
            return dict(document["installations"])
        except (ValueError, KeyError, TypeError) as error:
            raise _unreadable(self.installations_file, str(error)) from error

    def _made_once(self, file: Path, fresh: str) -> str:
        with self.locked("identity"):
            if file.exists() and (stored := file.read_text().strip()):
                return stored
            write_privately(file, fresh)
            return fresh


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Waits for any other thread or process that holds this lock."""
    with file.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def given_token() -> str:
    return os.environ.get("SELU_BRIDGE_TOKEN", "").strip()


def new_token() -> str:
    return secrets.token_urlsafe(32)


def token_digest(token: str | bytes) -> str:
    return hashlib.sha256(os.fsencode(token)).hexdigest()


def stamp(file: Path) -> object:
    """Changes whenever the file does."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return (status.st_ino, status.st_mtime_ns, status.st_size)


def _unreadable(file: Path, cause: str) -> BridgeError:
    return BridgeError(
        f"Cannot read {file}: {cause}. It ties capabilities to their data, so repair it or "
        "restore it from a backup."
    )


def write_privately(file: Path, text: str) -> None:
    """All or nothing, and readable by the owner alone."""
    descriptor, draft = tempfile.mkstemp(".new", f"{file.name}.", file.parent)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
            stream.write(f"{text}\n")
            stream.flush()
            os.fsync(descriptor)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
