"""Builds a server, starts it once and writes its capability folder."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.core.masking import Mask
from selu_bridge.images import for_wrapping
from selu_bridge.images.base_image import ensure_base_image
from selu_bridge.images.for_wrapping import Images
from selu_bridge.manifests.capability import Capability
from selu_bridge.manifests.i18n.prompts import MAX_PROMPT_BYTES
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker.images import tag_for
from selu_bridge.wrapping import repairs
from selu_bridge.wrapping.manifest_file import manifest_for, write_manifest
from selu_bridge.wrapping.package_image import Installed, PackageImage
from selu_bridge.wrapping.server import Server, Variable
from selu_bridge.wrapping.trial import Listing, StartFailedError

_MAX_SCRIPTS = 3
_LAST_LINES = 15
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")

# Starts the capability with this config.
Trial = Callable[[Capability, Mapping[str, str]], Listing]


@dataclass
class Wrapper:
    """Wraps one server into an empty folder. Its methods block."""

    server: Server
    folder: Path
    images: Images
    trial: Trial
    limits: Limits
    # How whoever wraps can give the server what it lacks.
    remedy: str

    def __post_init__(self) -> None:
        self._tag = tag_for(self.server.id, self.folder)
        # The name that the image has now, and the one that the manifest gives it.
        self.image, self._image_in_manifest = self._tag, f"selu-cap-{self.server.id}:latest"
        given = [one.trial_value for one in self.server.variables.values() if one.is_secret]
        self._mask = Mask(value for value in given if Variable.trial_value not in value)

    def wrap(self) -> Capability:
        """If it fails, no image of its own is left."""
        ensure_base_image(self.images.say)
        try:
            if self.server.kind == "docker":
                return self._wrap_image()
            return self._wrap_package()
        except BaseException as error:
            for_wrapping.untag(self._tag)
            if isinstance(error, StartFailedError):
                raise BridgeError(self._explained(error)) from None
            raise

    @contextmanager
    def temporarily(self) -> Iterator[None]:
        """Wraps for an installation, which must give `image` a tag of its own inside the block."""
        self.wrap()
        try:
            yield
        finally:
            for_wrapping.untag(self._tag)

    def _wrap_image(self) -> Capability:
        self.image = self._image_in_manifest = self.images.pull(self.server.package)
        entrypoint, default_arguments = for_wrapping.commands_of(self.image)
        if entrypoint:
            self.server.args = self.server.args or default_arguments
        elif self.server.args and not self.server.args[0].startswith("-"):
            entrypoint = [self.server.args.pop(0)]
        if not entrypoint and not default_arguments:
            raise BridgeError(f"The image {self.server.package} has no command. Give it one.")
        return self._record(entrypoint or default_arguments, self.server.package)

    def _wrap_package(self) -> Capability:
        server = self.server
        package = PackageImage(server, self.folder, self._tag, self.images)
        installed = Installed()
        while True:
            try:
                installed = package.build()
                server.description = server.description or installed.summary
                return self._record_first_that_starts(installed)
            except StartFailedError as error:
                failure: BridgeError = error
                output = error.output
            except RuntimeFault as fault:
                output = _COLOURS.sub("", str(fault))
                failure = BridgeError(f"{server} cannot be installed. {output}")
            note = repairs.repair(server, output, package.versions, installed.version)
            if note is None:
                raise failure
            self.images.say(note)
            for_wrapping.untag(self._tag)

    def _record_first_that_starts(self, installed: Installed) -> Capability:
        server, failures = self.server, []
        commands = [[server.script]] if server.script else installed.commands[:_MAX_SCRIPTS]
        if not commands:
            raise BridgeError(f"{server} has no script to start. Is it a library, and no server?")
        for command in commands:
            try:
                return self._record(command, f"{server.name} {installed.version}".strip())
            except StartFailedError as error:
                failures.append(error)
        raise failures[0]

    def _record(self, entrypoint: list[str], source: str) -> Capability:
        server = self.server
        try:
            tools, introduction = self._start(entrypoint, source)
        except StartFailedError as error:
            given, other = server.args, repairs.other_arguments(server, error.output)
            if other is None:
                raise
            server.args = other
            try:
                tools, introduction = self._start(entrypoint, source)
            except StartFailedError:
                server.args = given
                raise error from None
        if not tools:
            raise BridgeError(f"{server} starts, but offers no tools. {self.remedy}")
        tools = self._mask.definitions(tools)
        label, description, advice = map(self._mask.text, introduction)
        server.label, server.description = server.label or label, server.description or description
        if advice and len(prompt := f"{advice}\n".encode(errors="replace")) <= MAX_PROMPT_BYTES:
            (self.folder / "prompt.md").write_bytes(prompt)
        manifest = manifest_for(server, self._image_in_manifest, entrypoint, self.limits)
        capability, notes = write_manifest(self.folder, source, manifest, tools, self.limits)
        server.notes += notes
        return capability

    def _start(self, entrypoint: list[str], source: str) -> Listing:
        manifest = manifest_for(self.server, self._image_in_manifest, entrypoint, self.limits)
        capability, _ = write_manifest(self.folder, source, manifest, [], self.limits)
        self.images.say(f"Starting {entrypoint[-1]}")
        return self.trial(capability, self._config())

    def _config(self) -> dict[str, str]:
        return {
            name: one.default or one.trial_value
            for name, one in self.server.variables.items()
            if one.default or one.is_required
        }

    def _explained(self, error: StartFailedError) -> str:
        lines = _COLOURS.sub("", self._mask.text(error.output)).strip().splitlines()
        said = [f"    {line[:300]}" for line in lines[-_LAST_LINES:]] or ["    (none)"]
        hosts = self._mask.text(", ".join(error.traffic.refused[:5]))
        hints = [f"It was not allowed to reach {hosts}."] if hosts else []
        if error.traffic.private:
            hints.append("No private address is open to this trial, so it must start without one.")
        if unset := [name for name, text in self._config().items() if Variable.trial_value in text]:
            hints.append(f"It got only a placeholder for {', '.join(unset)}.")
        return "\n".join([f"{error} Its last lines:", *said, *hints, self.remedy])
