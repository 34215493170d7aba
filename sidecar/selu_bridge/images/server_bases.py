"""Builds the images that wrapped MCP servers start from."""

from collections.abc import Callable
from pathlib import Path

from selu_bridge.core.environment import is_offline
from selu_bridge.core.jsontext import digest
from selu_bridge.images.base_image import RECIPE_LABEL, has_recipe, registry_answers
from selu_bridge.images.debian_image import import_debian_with_apt
from selu_bridge.images.docker_build import run_docker

UV_BASE, NODE_BASE = "selu-bridge-uv", "selu-bridge-node"
# What replaces each one's official image where no registry answers.
DEBIAN_PACKAGES = {UV_BASE: ("python3", "python3-pip"), NODE_BASE: ("nodejs", "npm")}


def ensure_server_base(name: str, say: Callable[[str], None]) -> None:
    file = Path(__file__).with_name(f"{name.removeprefix('selu-bridge-')}.Dockerfile")
    recipe = digest(file.read_text())
    if has_recipe(name, recipe):
        return
    say(f"Building {name}, which is needed only once")
    options = ["--force-rm", "--tag", name, "--label", f"{RECIPE_LABEL}={recipe}"]
    if is_offline() or not registry_answers():
        say("Without an image registry, it starts from Debian's packages")
        import_debian_with_apt(f"{name}-system:debian", DEBIAN_PACKAGES[name])
        options.append(f"--build-arg=SYSTEM={name}-system:debian")
    run_docker("build", *options, "--file", str(file), str(file.parent))
