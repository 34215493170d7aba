"""The folder in which a sidecar keeps everything that outlasts a restart."""

import json
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.files import locked, read_model, stamp, write_privately
from selu_bridge.core.remedies import remedy
from selu_bridge.state.packages import Package, PackageList, Version, package_installation
from selu_bridge.state.tokens import given_token, new_token, token_digest

_REPAIR = "It ties capabilities to their data, so repair it or restore it from a backup."


class _Layout(BaseModel):
    """format.json. It speaks for the files that have no format number, and is absent for 1."""

    format: Literal[1]


class _Installations(BaseModel):
    format: Literal[1]
    # Installation ids, by capability id and then by folder.
    installations: dict[str, dict[str, str]]


class State:
    """Gives access to a state folder's ids, tokens, installations and packages."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        read_model(_Layout, self.folder / "format.json", "Restore it from a backup.")
        self.token_file = self.folder / "token"
        self.replaced_tokens_file = self.folder / "replaced-tokens"
        self.installations_file = self.folder / "installations.json"
        self.packages_file = self.folder / "packages.json"
        self.packages_folder = self.folder.resolve() / "packages"

    @contextmanager
    def in_use(self, is_shared: bool) -> Iterator[None]:
        """Locks the folder for one sidecar, or with `is_shared` for replicas of one.

        Two separate sidecars with the same id would remove each other's containers.
        """
        with ExitStack() as stack:
            lock = locked(self.folder / "serve.lock", is_shared=is_shared, wait=False)
            try:
                stack.enter_context(lock)
            except BlockingIOError:
                option = remedy("--state", call="--keep")
                raise BridgeError(
                    f"Another sidecar is using {self.folder}. Stop it, or choose another {option}."
                ) from None
            yield

    def locked(self, name: str, *, wait: bool = True) -> AbstractContextManager[None]:
        return locked(self.folder / f"{name}.lock", wait=wait)

    def sidecar_id(self) -> str:
        return self._read_or_create(self.folder / "sidecar-id", secrets.token_hex(8))

    def token(self) -> str:
        """Returns the default tenant's token: SELU_BRIDGE_TOKEN, or else a stored random one."""
        given = given_token()
        if given and not self.was_replaced(token_digest(given)):
            return given
        return self._read_or_create(self.token_file, new_token())

    def metrics_token(self) -> str:
        return self._read_or_create(self.folder / "metrics-token", new_token())

    def was_replaced(self, old_digest: str) -> bool:
        return old_digest in self._replaced_tokens()

    def replace_token(self, old_digest: str) -> None:
        """Stores a new token, and records the old one so that SELU_BRIDGE_TOKEN cannot reuse it."""
        with self.locked("identity"):
            write_privately(self.token_file, new_token())
            replaced = [*self._replaced_tokens(), old_digest]
            write_privately(self.replaced_tokens_file, "\n".join(replaced))

    def _replaced_tokens(self) -> list[str]:
        file = self.replaced_tokens_file
        return file.read_text().split() if file.exists() else []

    def installation(self, capability_id: str, origin: str) -> str:
        """Returns the id under which the capability from the folder `origin` keeps its data."""
        if key := self._package_key(origin):
            return package_installation(key, capability_id)
        with self.locked("identity"):
            known = self.installations()
            origins = known.setdefault(capability_id, {})
            if origin not in origins:
                origins[origin] = secrets.token_hex(8)
                document = {"format": 1, "installations": known}
                write_privately(self.installations_file, json.dumps(document, indent=2))
            return origins[origin]

    def other_origins(self, capability_id: str, origin: str) -> list[str]:
        if self._package_key(origin):
            return []
        origins = self.installations().get(capability_id, {})
        return [other for other in origins if other != origin]

    def installations(self) -> dict[str, dict[str, str]]:
        """The installation ids of served folders, by capability id and then by folder."""
        stored = read_model(_Installations, self.installations_file, _REPAIR)
        return stored.installations if stored else {}

    def _package_key(self, origin: str) -> str | None:
        path = Path(origin)
        is_installed = self.packages_folder in path.parents
        return path.relative_to(self.packages_folder).parts[0] if is_installed else None

    def packages(self) -> list[Package]:
        stored = read_model(PackageList, self.packages_file, _REPAIR)
        return stored.packages if stored else []

    def save_packages(self, packages: list[Package]) -> None:
        """Replaces the package list. This is what commits an install, update or removal."""
        document = PackageList(format=1, packages=packages)
        write_privately(self.packages_file, document.model_dump_json(indent=2))

    def package_folders(self) -> list[Path]:
        """The folder of each version that is kept."""
        return [self.folder_of(p, version) for p in self.packages() for version in p.versions]

    def folder_of(self, package: Package, version: Version) -> Path:
        return self.packages_folder / package.key / version.revision

    def generation(self) -> object:
        """Returns a value that changes whenever a package is installed, updated or removed."""
        return stamp(self.packages_file)

    def _read_or_create(self, file: Path, initial: str) -> str:
        with self.locked("identity"):
            if file.exists() and (stored := file.read_text().strip()):
                return stored
            write_privately(file, initial)
            return initial
