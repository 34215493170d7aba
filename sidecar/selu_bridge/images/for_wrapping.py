"""Builds and pulls the images of an MCP server that is being wrapped, and looks into them."""

import contextlib
import io
import tarfile
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import requests
from docker.utils import parse_repository_tag

from selu_bridge.core.environment import is_offline
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.egress.hosts import HostRule
from selu_bridge.images.builder import Say
from selu_bridge.images.docker_build import build_image, run_docker
from selu_bridge.images.pulling import pull_without_login
from selu_bridge.manifests.models import Resources
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import UID
from selu_bridge.runtimes.docker import engine, spec
from selu_bridge.runtimes.docker.images import inspect

_SITE_BUILD_SECONDS = 900
_LOOK_SECONDS = 60


@dataclass
class OperatorImages:
    """Builds as `selu-bridge build` does, and pulls with the operator's logins."""

    say: Say

    def build(self, file: Path, tag: str) -> None:
        with engine.connect() as api, engine.engine_faults():
            build_image(api, file, tag, {})

    def pull(self, name: str) -> str:
        """Returns the name with the image's digest, or as it is for one that was built here."""
        with engine.connect() as api, engine.engine_faults():
            present = inspect(api, name)
            if present is None and is_offline():
                raise BridgeError(
                    f"The image {name} is not on this machine, and SELU_BRIDGE_OFFLINE forbids "
                    "pulling it. For a package, write uvx://NAME or npx://NAME."
                )
            if present is None:
                self.say(f"Pulling {name}")
                run_docker("pull", "--", name)
            repository = parse_repository_tag(name.partition("@")[0])[0]
            digests: list[str] = api.inspect_image(name)["RepoDigests"] or []
        return next((one for one in digests if repository.endswith(one.partition("@")[0])), name)


@dataclass
class SiteImages:
    """Builds within limits, on a network whose only way out is a proxy. Pulls without a login."""

    say: Say
    network: str
    proxy: dict[str, str]
    private_hosts: Sequence[HostRule]
    limits: Limits

    def build(self, file: Path, tag: str) -> None:
        # Every layer gets the label, so that those of a failed build can be found.
        first, _, rest = file.read_text().partition("\n")
        label = f"selu-bridge.build={self.network}"
        with tempfile.NamedTemporaryFile("w") as labelled:
            Path(labelled.name).write_text(f"{first}\nLABEL {label}\n{rest}")
            try:
                self._build(labelled.name, file.parent, tag)
            except RuntimeFault:
                with (
                    contextlib.suppress(RuntimeFault),
                    engine.connect() as api,
                    engine.engine_faults(),
                ):
                    api.prune_images({"label": label})
                raise

    def _build(self, file: str, folder: Path, tag: str) -> None:
        memory, quota = self.limits.max_memory_mb * MIB, spec.cpu_quota(self.limits.max_cpus)
        run_docker(
            *("build", "--force-rm", "--tag", tag, "--file", file),
            *(f"--network={self.network}", f"--memory={memory}", f"--memory-swap={memory}"),
            *(f"--cpu-period={spec.CPU_PERIOD}", f"--cpu-quota={quota}"),
            *(f"--build-arg={name}={value}" for name, value in self.proxy.items()),
            str(folder),
            seconds=_SITE_BUILD_SECONDS,
            # BuildKit takes neither a network of ours nor limits.
            DOCKER_BUILDKIT="0",
        )
        with engine.connect() as api, engine.engine_faults():
            if api.inspect_image(tag)["Size"] > self.limits.max_image_mb * MIB:
                raise BridgeError(
                    f"Its image is over {self.limits.describe('max_image_mb', 'MB')}."
                )

    def pull(self, name: str) -> str:
        with engine.connect() as api, engine.engine_faults():
            return pull_without_login(api, name, self.private_hosts, self.limits, self.say)


Images = OperatorImages | SiteImages


def commands_of(image: str) -> tuple[list[str], list[str]]:
    """The image's ENTRYPOINT and CMD."""
    with engine.connect() as api, engine.engine_faults():
        config = api.inspect_image(image)["Config"] or {}
    return config.get("Entrypoint") or [], config.get("Cmd") or []


def read_file(image: str, path: str, most_bytes: int) -> bytes:
    """Reads a file of the image, and runs nothing of it."""
    with (
        engine.connect() as api,
        engine.engine_faults(),
        engine.temporary_container(api, {"Image": image, "Cmd": ["-"]}) as container,
    ):
        chunks, status = api.get_archive(container, path)
        # The bits above the permissions mark folders, links and the like.
        if status["size"] > most_bytes or status["mode"] > 0o777:
            raise BridgeError(f"The build left no usable {path}.")
        with tarfile.open(fileobj=io.BytesIO(b"".join(chunks))) as tar:
            return (tar.extractfile(tar.getmembers()[0]) or io.BytesIO()).read()


def output_of(image: str, command: list[str]) -> str:
    """Runs a command in the image, restricted like a capability and with no network."""
    settings = spec.restrictions(Resources(), "none")
    config = {"Image": image, "Entrypoint": command, "User": f"{UID}:{UID}", "HostConfig": settings}
    with engine.connect() as api, engine.engine_faults():
        try:
            return engine.run_to_end(api, config, _LOOK_SECONDS)[1]
        except requests.RequestException:
            raise RuntimeFault(f"{command[0]} did not end within {_LOOK_SECONDS} s.") from None


def untag(name: str) -> None:
    """Removes the name, and the image with it unless that has another or is in use."""
    with contextlib.suppress(RuntimeFault), engine.connect() as api, engine.engine_faults():
        if inspect(api, name):
            api.remove_image(name)
