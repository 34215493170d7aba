"""`selu-bridge new`: writes a working capability from the templates."""

import json
import re
import shutil
from pathlib import Path
from string import Template

from selu_bridge.authoring.build import MARKER, load_one, prepare
from selu_bridge.core.errors import BridgeError
from selu_bridge.images.builder import Builder
from selu_bridge.manifests.models import manifest_schema

_TEMPLATES = Path(__file__).with_name("templates")
_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
_MAX_NAME_LENGTH = 24


def write_capability(folder: Path, kind: str) -> None:
    name = folder.name
    if not _NAME.fullmatch(name) or len(name) > _MAX_NAME_LENGTH:
        raise BridgeError(
            f"{name!r} cannot be a capability's name. Use up to {_MAX_NAME_LENGTH} lower-case "
            "letters, digits and dashes, as in price-list."
        )
    if folder.exists():
        raise BridgeError(f"{folder} exists already. Choose another name.")
    folder.mkdir(parents=True)
    try:
        for template in [*_TEMPLATES.glob("*.in"), *(_TEMPLATES / kind).glob("*.in")]:
            text = Template(template.read_text()).safe_substitute(name=name, marker=MARKER.strip())
            (folder / template.stem).write_text(text)
        (folder / "manifest.schema.json").write_text(json.dumps(manifest_schema(), indent=2) + "\n")
        prepare(load_one(folder), "process", Builder(lambda _: None))
    except BaseException:
        shutil.rmtree(folder)
        raise
