"""An installer with a state folder of its own."""

import pytest

from selu_bridge.core.limits import Limits
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.packages.installer import Installer
from selu_bridge.state.folder import State


@pytest.fixture
def state(tmp_path):
    return State(tmp_path / "state")


@pytest.fixture
def installer(state):
    return Installer(state, Limits(max_package_mb=1), print, with_images=False)


@pytest.fixture
def served(state):
    """What a sidecar would load now: each capability, by id, with its installation."""

    def served():
        newest = [state.folder_of(p, p.versions[-1]) for p in state.packages() if p.versions]
        catalog = load_catalog(newest, Limits())
        return {
            name: (capability, state.installation(name, str(capability.folder)))
            for name, capability in catalog.capabilities.items()
        }

    return served
