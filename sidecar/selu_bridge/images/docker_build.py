"""Runs `docker build`, with BuildKit or the legacy builder. Offline, it contacts no registry."""

import contextlib
import io
import os
import signal
import subprocess
import tempfile
import threading
from collections import deque
from pathlib import Path

import docker

from selu_bridge.core.environment import is_offline
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.images.dockerfile import Dockerfile, Instruction, RequiredImage
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker.images import inspect

_BUILDKIT_COMMENT = "buildkit.dockerfile.v0"
# With the containerd store, a provenance record would give every build a new id, and so a new pin.
_VARIABLES = {"BUILDKIT_PROGRESS": "plain", "BUILDX_NO_DEFAULT_ATTESTATIONS": "1"}


def build_image(api: docker.APIClient, file: Path, tag: str, arguments: dict[str, str]) -> None:
    """Builds with BuildKit if it is there. An unchanged image keeps its id, whoever built it."""
    text = file.read_bytes().decode(errors="surrogateescape")
    if is_offline():
        for need in Dockerfile(text).needs(arguments):
            _require_present(api, need, file)
    has_buildkit = _has_buildkit()
    # The two builders share no cache, so only the legacy one can find its image unchanged.
    if has_buildkit and (earlier := _legacy_images(api, tag)):
        with contextlib.suppress(RuntimeFault):
            _build(file, text, tag, arguments, is_legacy=True)
            if api.inspect_image(tag)["Id"] in earlier:
                return
    _build(file, text, tag, arguments, is_legacy=not has_buildkit)


def _legacy_images(api: docker.APIClient, tag: str) -> set[str]:
    """The ids of the capability's images, if the legacy builder made the one that `tag` follows."""
    # Each revision of an installed package has a tag of its own.
    images = api.images(tag.rpartition(":")[0])
    latest = inspect(api, tag) or max(images, key=lambda image: image["Created"], default=None)
    if latest is None or api.history(latest["Id"])[0]["Comment"] == _BUILDKIT_COMMENT:
        return set()
    return {image["Id"] for image in images}


def _build(file: Path, text: str, tag: str, arguments: dict[str, str], *, is_legacy: bool) -> None:
    if is_offline() or is_legacy:
        text = Dockerfile(text).rewritten(for_legacy_builder=is_legacy)
    with tempfile.TemporaryDirectory() as scratch:
        copy, raw = Path(scratch, file.name), text.encode(errors="surrogateescape")
        copy.write_bytes(raw)
        run_docker(
            *("build", "--force-rm", "--tag", tag),
            *("--file", str(file if raw == file.read_bytes() else copy)),
            *(f"--build-arg={name}={value}" for name, value in arguments.items()),
            str(file.parent),
            # Clients before version 23 use BuildKit only if they are told to.
            DOCKER_BUILDKIT="0" if is_legacy else "1",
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


def run_docker(*arguments: str, seconds: float | None = None, **variables: str) -> None:
    """Runs the docker command. Unlike the SDK, it uses BuildKit and the user's registry logins."""
    with subprocess.Popen(
        ["docker", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        stdin=subprocess.DEVNULL,
        env=os.environ | _VARIABLES | variables,
        errors="replace",
    ) as process:
        timer = threading.Timer(seconds, process.kill) if seconds else None
        if timer:
            timer.start()
        # Only the end is kept, as a build can print without limit.
        output = process.stdout or io.StringIO()
        tail = "".join(deque(iter(lambda: output.readline(2000), ""), maxlen=30)).rstrip()
        if timer:
            timer.cancel()
    if process.returncode == -signal.SIGKILL and seconds:
        raise RuntimeFault(f"docker {arguments[0]} was stopped after {seconds:g} s:\n{tail}")
    if process.returncode:
        raise RuntimeFault(f"docker {arguments[0]} failed:\n{tail}")
