"""Installs, updates and removes packages, each as one atomic change.

Each version of a package gets a folder and image tags of its own, which nothing uses until
packages.json names them. Replacing that file is the only step that changes what is served.
"""

import os
import secrets
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from selu_bridge.core import names
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.egress.hosts import HostRule
from selu_bridge.images.builder import Builder, Say
from selu_bridge.images.docker_build import run_docker
from selu_bridge.images.pulling import pull_for_site
from selu_bridge.packages import cleanup
from selu_bridge.packages.contents import Contents, read_contents
from selu_bridge.packages.sources import PackageSource
from selu_bridge.packages.tree import fingerprint, require_links_inside
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker.images import own_tag
from selu_bridge.state.folder import State
from selu_bridge.state.packages import Origin, Package
from selu_bridge.state.site_versions import SiteVersions, Use, uses_of


@contextmanager
def _on_error_append(outcome: str) -> Iterator[None]:
    try:
        yield
    except BridgeError as error:
        raise BridgeError(f"{error}\n{outcome}") from error


@dataclass
class Installer:
    """Changes a state folder's packages, for the operator or for a site. Its methods block."""

    state: State
    limits: Limits
    say: Say
    with_images: bool
    # Set if a site installs. It sees only its tenant's packages, and gets no Dockerfile built.
    site: Origin | None = None
    private_hosts: Sequence[HostRule] = ()

    @property
    def _tenant(self) -> str | None:
        return self.site.tenant if self.site else None

    def install(self, source: PackageSource) -> Package:
        with self._transaction(), _on_error_append("Nothing was installed."):
            return self._add_revision(source, None)

    def update(self, name: str, source: PackageSource) -> Package:
        """Adds a version of a package, or brings back a removed package with its data."""
        with self._transaction():
            earlier = self.find(name)
            with _on_error_append(f"{earlier.name} is as it was."):
                return self._add_revision(source, earlier)

    def withdraw(self, name: str, number: int) -> list[Use]:
        """Deletes a version. Returns the sites that ran it, with the version that each has now."""
        with self._transaction(), SiteVersions(self.state).editing() as uses:
            package = self.find(name)
            numbers = [version.number for version in package.versions]
            if number not in numbers:
                kept = ", ".join(map(str, numbers)) or "none"
                raise BridgeError(f"{package.name} has no version {number}. It has {kept}.")
            if numbers == [number]:
                raise BridgeError(
                    f"That is the only version of {package.name}. Add another with `selu-bridge "
                    f"update`, or run `selu-bridge remove {package.handle}`."
                )
            package = package.with_versions([v for v in package.versions if v.number != number])
            self._save(package)
            own = uses_of(package, uses)
            moved = [use for use in own if use.version == number]
            for use in moved:
                use.version = use.previous or package.number
                use.left, use.withdrawn = None, number
            for use in (use for use in own if use.left == number):
                use.left = None
            return moved

    def remove(self, name: str, *, delete_data: bool) -> Package:
        with self._transaction():
            found = self.find(name)
            # Otherwise repeating the command would delete an earlier package's data of that name.
            if delete_data and not found.revision and name != found.handle:
                raise BridgeError(
                    f"No package {name} is installed. To delete the kept data of the one from "
                    f"{found.source}, run `selu-bridge remove {found.handle} --delete-data`."
                )
            package = found.model_copy(update={"revision": None, "earlier": []})
            # Save first, so that a running sidecar starts no more containers on this data.
            self._save(package)
            if delete_data:
                self._delete_data(package)
                self.state.save_packages(self._others(package.key))
            return package

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        if (owner := self.state.folder.stat().st_uid) != os.geteuid():
            raise BridgeError(
                f"{self.state.folder} belongs to the user with id {owner}, whose sidecar could "
                "not read what you write there. Run this command as that user."
            )
        with self.state.locked("packages"):
            if not self.state.packages_file.exists():
                self._create_package_list()
            has_images = any(package.has_images for package in self.state.packages())
            try:
                yield
            finally:
                try:
                    cleanup.remove_unused(self.state, with_images=self.with_images or has_images)
                except OSError as error:
                    self.say(f"Could not delete {error.filename}: {error.strerror}.")

    def _create_package_list(self) -> None:
        folder = self.state.packages_folder
        # With an empty list, the clean-up would delete every package as unused.
        if folder.exists() and any(folder.iterdir()):
            raise BridgeError(
                f"{self.state.packages_file} is missing, but {folder} is not empty. Restore the "
                "file from a backup, or move the folder away."
            )
        self.state.save_packages([])

    def _add_revision(self, source: PackageSource, earlier: Package | None) -> Package:
        self.state.packages_folder.mkdir(exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".", dir=self.state.packages_folder))
        files = source.fetch(scratch, self.limits, self.state.folder)
        signature = fingerprint(files)
        earlier = earlier or self._identical_removed(str(source), signature)
        key, revision = earlier.key if earlier else secrets.token_hex(8), secrets.token_hex(8)
        folder = self.state.packages_folder / key / revision
        folder.parent.mkdir(exist_ok=True)
        files.rename(folder)
        require_links_inside(folder)

        contents = read_contents(folder, str(source), self.limits)
        ids = [capability.id for capability in contents.capabilities]
        known = [*earlier.capabilities, *earlier.former_capabilities] if earlier else []
        if earlier and not set(known) & set(ids):
            raise BridgeError(
                f"{source} has {', '.join(ids)}, and {earlier.name} has {', '.join(known)}. "
                "That is another package, so install it instead."
            )
        number = earlier.highest_number + 1 if earlier else 1
        package = Package(
            name=earlier.name if earlier else contents.name,
            key=key,
            revision=revision,
            source=str(source),
            fingerprint=signature,
            capabilities=ids,
            former_capabilities=[other for other in known if other not in ids],
            has_images=self.with_images or bool(earlier and earlier.has_images),
            installed_by=earlier.installed_by if earlier else self.site,
            number=number,
            highest_number=number,
            installed_at=int(time.time()),
            earlier=earlier.versions if earlier else [],
        )
        self._require_unique(package)
        if source.image and self.with_images:
            run_docker("tag", "--", source.image, own_tag(contents.capabilities[0]))
        elif self.site:
            pull_for_site(contents.capabilities, self.private_hosts, self.limits, self.say)
        else:
            pulled = earlier.pulled_images if earlier else []
            package.pulled_images = self._build_images(contents, pulled)
        self._save(package)
        return package

    def _identical_removed(self, source: str, signature: str) -> Package | None:
        """Finds a removed package with the same source and files, so that it gets its data back."""
        removed = (p for p in self.state.packages() if not p.revision and p.tenant == self._tenant)
        return next((p for p in removed if (p.source, p.fingerprint) == (source, signature)), None)

    def _require_unique(self, package: Package) -> None:
        live = (other for other in self._others(package.key) if other.revision)
        for other in (other for other in live if other.tenant in (None, package.tenant)):
            held = set(map(names.slug, other.capabilities))
            taken = [f"id {own}" for own in package.capabilities if names.slug(own) in held]
            if taken or other.name == package.name:
                raise BridgeError(
                    f"The {taken[0] if taken else f'name {package.name}'} is taken by the package "
                    f"{other.name}, from {other.source}. If this is a new version of it, use "
                    f"`selu-bridge update {other.name}`; if not, remove that one first."
                )

    def _build_images(self, contents: Contents, pulled: list[str]) -> list[str]:
        """Builds or pulls the images, and returns the names of all ever pulled for the package."""
        for warning in contents.warnings:
            self.say(warning)
        builder = Builder(self.say, pulled) if self.with_images else None
        for capability in contents.capabilities:
            if builder:
                builder.build(capability)
            elif not capability.manifest.bridge.command:
                self.say(f"{capability.id} has no bridge.command, which the process runtime needs.")
            for origin in self.state.other_origins(capability.id, ""):
                self.say(
                    f"{capability.id} was also served from {origin}. The package gets none of that "
                    "data, and is not served while serve --capabilities names that folder."
                )
        return sorted(builder.pulled) if builder else pulled

    def _delete_data(self, package: Package) -> None:
        try:
            cleanup.delete_data(self.state, package, with_images=self.with_images)
        except (RuntimeFault, OSError) as error:
            raise BridgeError(
                f"{package.name} is removed, but its data is not all deleted. {error} Then run "
                f"`selu-bridge remove {package.handle} --delete-data` again."
            ) from error

    def find(self, name: str) -> Package:
        """Finds by handle, name or sole capability id. Prefers installed packages to removed."""
        packages = [p for p in self.state.packages() if self._tenant in (None, p.tenant)]
        own = [package for package in packages if package.tenant == self._tenant]
        named = [p for p in packages if name == p.handle or (p in own and name == p.name)]
        found = named or [p for p in own if p.capabilities == [name]]
        match [package for package in found if package.revision] or found:
            case [package]:
                return package
            case []:
                there = ", ".join(package.handle for package in packages) or "none"
                raise BridgeError(f"The sidecar has no package {name!r}. It has {there}.")
            case several:
                handles = ", ".join(package.handle for package in several)
                raise BridgeError(f"Several removed packages had that name. Choose from {handles}.")

    def _others(self, key: str) -> list[Package]:
        return [package for package in self.state.packages() if package.key != key]

    def _save(self, package: Package) -> None:
        self.state.save_packages([*self._others(package.key), package])
