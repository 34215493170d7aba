"""Builds or pulls a capability's image."""

from collections.abc import Callable, Iterable
from pathlib import Path

import docker

from selu_bridge.core.environment import is_offline
from selu_bridge.images.base_image import ensure_base_image
from selu_bridge.images.docker_build import build_image, run_docker
from selu_bridge.images.dockerfile import Dockerfile
from selu_bridge.images.server_bases import DEBIAN_PACKAGES, ensure_server_base
from selu_bridge.manifests.agent_file import package_root
from selu_bridge.manifests.capability import Capability
from selu_bridge.manifests.parsing.text_files import require_inside
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker import engine
from selu_bridge.runtimes.docker.images import inspect, own_tag
from selu_bridge.state.packages import installed_revision

Say = Callable[[str], None]


class Builder:
    """Prepares the images of a batch of capabilities, and checks the base image once for all."""

    def __init__(self, say: Say, pulled_before: Iterable[str] = ()) -> None:
        self.pulled = set(pulled_before)
        self.say = say
        self._has_base = False

    def build(self, capability: Capability) -> str:
        """Builds or pulls the capability's image, and returns its name."""
        # Needed even if no image starts from it: the relay and the volume meter run from it.
        if not self._has_base:
            ensure_base_image(self.say)
            self._has_base = True
        with engine.connect() as api, engine.engine_faults():
            if context := capability.build_context:
                return self._build(api, capability, context)
            return self._pull(api, capability)

    def _build(self, api: docker.APIClient, capability: Capability, context: Path) -> str:
        tag, arguments = own_tag(capability), {}
        main, base = context / "Dockerfile", context / "Dockerfile.base"
        for path in (context, main, base):
            require_inside(path, package_root(capability.folder))
        for need in Dockerfile(main.read_text(errors="replace")).needs({}):
            if need.image in DEBIAN_PACKAGES:
                ensure_server_base(need.image, self.say)
        if base.is_file():
            self.say(f"Building {capability.id}'s {base.name}")
            arguments["BASE_IMAGE"] = f"{tag}-base"
            build_image(api, base, arguments["BASE_IMAGE"], {})
        self.say(f"Building {capability.id}")
        build_image(api, main, tag, arguments)
        return tag

    def _pull(self, api: docker.APIClient, capability: Capability) -> str:
        name = capability.manifest.image
        if not name:
            raise RuntimeFault(f"{capability.id} has no Dockerfile. Put one beside its manifest.")
        present = inspect(api, name)
        if present is None and is_offline():
            raise RuntimeFault(
                f"{capability.id} has no Dockerfile, its image {name} is not on this machine, "
                "and SELU_BRIDGE_OFFLINE forbids pulling it."
            )
        # An update pulls again what was pulled before, as the tag may have moved. RepoDigests alone
        # is no proof of a pull: the containerd store gives them to local images too.
        if present is None or (name in self.pulled and present["RepoDigests"] and not is_offline()):
            self.say(f"Pulling {name}")
            run_docker("pull", "--", name)
            self.pulled.add(name)
        if not installed_revision(capability.folder):
            return name
        run_docker("tag", "--", name, own_tag(capability))
        return own_tag(capability)
