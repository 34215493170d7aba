"""Builds or pulls the images that a restored sidecar's packages lack."""

from collections.abc import Sequence

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.egress.hosts import HostRule
from selu_bridge.images.builder import Builder, Say
from selu_bridge.images.pulling import pull_for_site
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.runtimes.docker import engine
from selu_bridge.runtimes.docker.images import find_image
from selu_bridge.state.folder import State

_BY_OPERATOR = "Once that is mended, run selu-bridge update {0} SOURCE, which keeps its data."
_BY_SITE = "Its site can add {0} again under Packages, as an update, which keeps its data."


def make_missing(
    state: State, private_hosts: Sequence[HostRule], limits: Limits, say: Say
) -> list[str]:
    """Covers every kept version. Returns a message for each image that it could not make."""
    packages, builder, failures = {p.key: p for p in state.packages()}, Builder(say), []
    for folder in state.package_folders():
        package = packages[folder.parent.name]
        for capability in load_catalog([folder], limits).capabilities.values():
            try:
                with engine.connect() as api, engine.engine_faults():
                    if find_image(api, capability):
                        continue
                # As at its install, a site gets no Dockerfile built and no login of the operator.
                if package.installed_by:
                    pull_for_site([capability], private_hosts, limits, say)
                else:
                    builder.build(capability)
            except BridgeError as error:
                remedy = (_BY_SITE if package.installed_by else _BY_OPERATOR).format(package.handle)
                failures.append(f"{capability.id} has no image. {error}\n{remedy}")
    return failures
