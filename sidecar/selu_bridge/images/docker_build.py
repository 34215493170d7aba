"""Runs `docker build`, with BuildKit or the legacy builder. Offline, it contacts no registry."""

import os
import subprocess
import tempfile
from pathlib import Path

import docker

from selu_bridge.core.environment import is_offline
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.images.dockerfile import Dockerfile, Instruction, RequiredImage
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker.images import inspect


def build_image(api: docker.APIClient, file: Path, tag: str, arguments: dict[str, str]) -> None:
    text = file.read_bytes().decode(errors="surrogateescape")
    dockerfile, is_legacy = Dockerfile(text), not _has_buildkit()
    if is_offline():
        for need in dockerfile.needs(arguments):
            _require_present(api, need, file)
    if is_offline() or is_legacy:
        text = dockerfile.rewritten(for_legacy_builder=is_legacy)
    with tempfile.TemporaryDirectory() as scratch:
        copy, raw = Path(scratch, file.name), text.encode(errors="surrogateescape")
        copy.write_bytes(raw)
        run_docker(
            *("build", "--force-rm", "--tag", tag),
            *("--file", str(file if raw == file.read_bytes() else copy)),
            *(f"--build-arg={name}={value}" for name, value in arguments.items()),
            str(file.parent),
        )


def _require_present(api: docker.APIClient, need: RequiredImage, file: Path) -> None:
    image = inspect(api, need.image)
    if image is None or not _matches_platform(image, need.platform):
        wanted = f"{need.image!r} for {need.platform}" if need.platform else repr(need.image)
        raise RuntimeFault(
            f"Line {need.line} of {file.name} needs the image {wanted}, which is not on this "
            "machine, and SELU_BRIDGE_OFFLINE forbids pulling it. Load it with `docker load`, or "
            "unset the variable."
        )
    for trigger in (image.get("Config") or {}).get("OnBuild") or []:
        for source in Instruction.parse(trigger).copies_from:
            if inspect(api, source) is None:
                _require_present(api, RequiredImage(source, need.line), file)


def _matches_platform(image: JsonObject, platform: str | None) -> bool:
    own = {image.get("Os"), image.get("Architecture"), image.get("Variant")}
    return platform is None or set(platform.lower().split("/")) <= own


def _has_buildkit() -> bool:
    if chosen := os.environ.get("DOCKER_BUILDKIT"):
        return chosen.lower() not in ("0", "f", "false")
    return subprocess.run(["docker", "buildx", "version"], capture_output=True).returncode == 0


def run_docker(*arguments: str) -> None:
    """Runs the docker command. Unlike the SDK, it uses BuildKit and the user's registry logins."""
    done = subprocess.run(
        ["docker", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        stdin=subprocess.DEVNULL,
        env=os.environ | {"BUILDKIT_PROGRESS": "plain"},
        errors="replace",
    )
    if done.returncode:
        tail = "\n".join(done.stdout.splitlines()[-20:])
        raise RuntimeFault(f"docker {arguments[0]} failed:\n{tail}")
