"""Builds the base image, which holds Python and the kit, from `base.Dockerfile`."""

import shutil
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import docker

import selu_kit
from selu_bridge.core.environment import is_offline
from selu_bridge.core.jsontext import digest
from selu_bridge.images.docker_build import run_docker
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker import engine
from selu_bridge.runtimes.docker.images import BASE_IMAGE, inspect

OFFICIAL_PYTHON = "python:3.12-slim"
_RECIPE = Path(__file__).with_name("base.Dockerfile")
RECIPE_LABEL = "selu-bridge.recipe"
_REGISTRY_PROBE_SECONDS = 8


def ensure_base_image(say: Callable[[str], None], tag: str = BASE_IMAGE) -> None:
    """Builds the base image if it is missing or holds another version of the kit."""
    if not shutil.which("docker"):
        raise RuntimeFault("Building needs the docker command. Install Docker's client.")
    kit = Path(selu_kit.__file__).parent
    requirements = " ".join(f"{name}=={version(name)}" for name in ("grpcio", "protobuf"))
    files = [_RECIPE, *sorted(kit.glob("*.py"))]
    recipe = digest(requirements, *(file.read_text() for file in files))
    if has_recipe(tag, recipe):
        return
    with engine.connect() as api, engine.engine_faults():
        python = _python_image(api, say)
    say(f"Building {tag} from {python}")
    with tempfile.TemporaryDirectory() as context:
        shutil.copy(_RECIPE, Path(context, "Dockerfile"))
        shutil.copytree(kit, Path(context, "selu_kit"), ignore=shutil.ignore_patterns("__py*"))
        run_docker(
            *("build", "--force-rm", "--tag", tag, "--label", f"{RECIPE_LABEL}={recipe}"),
            *("--build-arg", f"PYTHON={python}", "--build-arg", f"REQUIREMENTS={requirements}"),
            context,
        )


def has_recipe(tag: str, recipe: str) -> bool:
    """Whether the image is there, and was built from the files that have this hash."""
    with engine.connect() as api, engine.engine_faults():
        image = inspect(api, tag)
    return image is not None and (image["Config"]["Labels"] or {}).get(RECIPE_LABEL) == recipe


def _python_image(api: docker.APIClient, say: Callable[[str], None]) -> str:
    if is_offline():
        reason = "SELU_BRIDGE_OFFLINE is set"
    elif inspect(api, OFFICIAL_PYTHON):
        return OFFICIAL_PYTHON
    elif registry_answers():
        say(f"Pulling {OFFICIAL_PYTHON}")
        run_docker("pull", OFFICIAL_PYTHON)
        return OFFICIAL_PYTHON
    else:
        reason = "No image registry answers"
    say(f"{reason}, so the base image starts from this machine's Python")
    from selu_bridge.images.offline_python import import_host_python

    return import_host_python(api)


def registry_answers() -> bool:
    """Asks for the official image through the engine, which knows the mirrors and proxies."""
    try:
        with engine.connect() as api, engine.engine_faults():
            api.timeout = _REGISTRY_PROBE_SECONDS
            return bool(api.inspect_distribution(OFFICIAL_PYTHON))
    except RuntimeFault:
        return False
