"""Starts the sidecars and sites that are measured."""

import shutil
import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from selu_bridge.core.environment import EXAMPLES
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import Limits
from selu_bridge.demo.site import Site
from selu_bridge.images.builder import Builder
from selu_bridge.local.sidecar import Sidecar
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.runtimes.conventions import SIDECAR_LABEL
from selu_bridge.runtimes.docker import engine

HERE = Path(__file__).parent
ECHO = HERE / "echo"
WORKSHOP = EXAMPLES / "bike-workshop"


def _quietly(_line: str) -> None:
    pass


class Testbed(ExitStack):
    """Starts sidecars and sites, and stops them when its `with` block ends."""

    def folder(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory()))

    @cached_property
    def echo_image(self) -> str:
        return _build(ECHO)

    def echo(self, tools: int = 2, is_shared: bool = True) -> Path:
        """The echo capability, padded with further tools of five described parameters."""
        manifest = yaml.safe_load((ECHO / "manifest.yaml").read_text())
        first = manifest["tools"][0]
        manifest["tools"] += [first | {"name": f"read_{n}"} for n in range(tools - 2)]
        manifest["image"] = self.echo_image
        if not is_shared:
            del manifest["sharing"]
        folder = self.folder()
        (folder / "manifest.yaml").write_text(yaml.safe_dump(manifest))
        return folder

    def workshop(self) -> Path:
        _build(WORKSHOP)
        return WORKSHOP

    def sidecar(self, *capabilities: Path, **variables: str) -> Sidecar:
        variables["SELU_BRIDGE_LOG_FORMAT"] = "json"
        sidecar = Sidecar(self.folder(), capabilities, "docker", variables)
        self.callback(sidecar.delete_data)
        return self.enter_context(sidecar)

    def site(
        self, *capabilities: Path, ledger_rows: int = 0, served_by: Sidecar | None = None
    ) -> Site:
        """Starts a site on which every tool is released."""
        site = self.enter_context(Site(self.folder(), _quietly))
        sidecar = served_by or self.sidecar(*capabilities)
        site.connect(sidecar.url, sidecar.token)
        constants = {
            "WP_ACCESSIBLE_HOSTS": urlsplit(sidecar.url).hostname,
            "BENCH_SIDECAR_URL": sidecar.url,
            "BENCH_SIDECAR_TOKEN": sidecar.token,
        }
        defines = "".join(f"define( '{name}', '{value}' );" for name, value in constants.items())
        (site.root / "wp-content/mu-plugins/constants.php").write_text(f"<?php {defines}")
        shutil.copy(HERE / "baselines.php", site.root / "wp-content/mu-plugins")
        site.run_php(HERE / "seed.php", given=str(ledger_rows))
        return site


def process_id(sidecar: Sidecar) -> int:
    if sidecar.daemon is None:
        raise SystemExit("The sidecar has not started.")
    return sidecar.daemon.process.pid


def container_of(sidecar: Sidecar) -> JsonObject:
    """The engine's description of its only container."""
    with engine.connect() as api:
        ours = {"label": f"{SIDECAR_LABEL}={sidecar.state.sidecar_id()}"}
        [container] = api.containers(filters=ours)
    return dict(container)


def _build(folder: Path) -> str:
    [capability] = load_catalog([folder], Limits()).capabilities.values()
    return Builder(_quietly).build(capability)
