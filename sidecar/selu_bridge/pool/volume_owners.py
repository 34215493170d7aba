"""Records which sites have a storage volume, since a volume's hashed name does not tell."""

import json
from pathlib import Path

from selu_bridge.core.files import write_privately
from selu_bridge.runtimes.launch import Launch, Owner


def record(state_folder: Path, launch: Launch) -> None:
    owner = launch.owner
    file = state_folder / "storage" / owner.whole_site.key
    if any(volume.kind == "storage" for volume in launch.volumes) and not file.exists():
        file.parent.mkdir(exist_ok=True)
        write_privately(file, json.dumps([owner.tenant, owner.site, owner.installation]))


def forget(state_folder: Path, owner: Owner) -> None:
    """For data that is deleted on purpose, which later backups are then not to hold."""
    (state_folder / "storage" / owner.whole_site.key).unlink(missing_ok=True)


def read_all(state_folder: Path) -> list[Owner]:
    files = sorted(state_folder.glob("storage/*[0-9a-f]"))
    return [Owner(*json.loads(file.read_bytes())) for file in files]
