"""Names, finds and removes capabilities' images."""

import fnmatch
from pathlib import Path

import docker

from selu_bridge.core.jsontext import JsonObject, digest
from selu_bridge.manifests.capability import Capability
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker import engine
from selu_bridge.state.packages import installed_revision

BASE_IMAGE = "selu-bridge-python"


def own_tag(capability: Capability) -> str:
    """Returns our tag for a capability. It depends on the folder, so packages never share one."""
    return tag_for(capability.slug, capability.folder)


def tag_for(slug: str, folder: Path) -> str:
    if revision := installed_revision(folder):
        return f"selu-bridge/{slug}:{_revision_tag(revision)}"
    return f"selu-bridge/{slug}:{digest(str(folder.resolve()))[:12]}"


def _revision_tag(revision: Path) -> str:
    """Leaves out the state folder's path, which may change."""
    return f"{revision.parent.name}-{revision.name}"


def find_image(api: docker.APIClient, capability: Capability) -> str | None:
    """Returns the id of the image that the capability would run from, if that is present."""
    # An installed package never uses the manifest's image name, as that tag can move.
    if installed_revision(capability.folder):
        return _image_id(api, own_tag(capability))
    built = _image_id(api, own_tag(capability)) if capability.build_context else None
    return built or _image_id(api, capability.manifest.image)


def remove_revision(revision: Path) -> bool:
    """Removes a package revision's tags. False if one is in use or the engine is down."""
    pattern = f"selu-bridge/*:{_revision_tag(revision)}*"
    try:
        with engine.connect() as api, engine.engine_faults():
            tags = {tag for image in api.images(pattern) for tag in image["RepoTags"] or []}
            for tag in sorted(fnmatch.filter(tags, pattern)):
                api.remove_image(tag)
    except RuntimeFault:
        return False
    return True


def _image_id(api: docker.APIClient, reference: str) -> str | None:
    image = inspect(api, reference)
    return str(image["Id"]) if image else None


def inspect(api: docker.APIClient, reference: str) -> JsonObject | None:
    try:
        return api.inspect_image(reference) if reference else None
    except docker.errors.APIError as error:
        # 400 means that the reference is not a valid image name.
        if error.status_code in (400, 404):
            return None
        raise
