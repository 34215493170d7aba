"""Brings a lost sidecar's state and data back from a backup folder, before it is started."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pydantic import BaseModel

from selu_bridge.backups import state_archive
from selu_bridge.backups.index import Entry, Gap, find_backup
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.files import read_model, write_privately
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.capability import Capability
from selu_bridge.manifests.models import Additions, Manifest
from selu_bridge.manifests.settings import Settings
from selu_bridge.pool import volume_owners
from selu_bridge.runtimes.base import Runtime
from selu_bridge.runtimes.launch import Launch, Owner
from selu_bridge.schemas.admission import Admission
from selu_bridge.schemas.worker import SchemaWorker
from selu_bridge.state.folder import State
from selu_bridge.storage import backups

_SIDECAR_ID = "sidecar-id"


class _Missing(BaseModel):
    """What a first run could not restore. Later runs add only that."""

    gaps: list[Gap]


class Recovery:
    """Adds what a sidecar lacks, and replaces nothing. So it can be run again, on any backup.

    Until all data is back, the state folder has a file that keeps the sidecar from starting.
    Its text is the name of a volume that is only partly filled, if there is one.
    """

    def __init__(
        self, folder: Path, state: State, limits: Limits, say: Callable[[str], None]
    ) -> None:
        self._backup, self.index = find_backup(folder)
        self._state = state
        self._limits = limits
        self._say = say
        self._unfinished = _unfinished_file(state)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Restores the state folder, and keeps any sidecar out of it until the block ends."""
        with self._state.in_use(is_shared=False):
            self._restore_state()
            try:
                yield
            except (BridgeError, OSError) as error:
                raise BridgeError(f"{error}\n{_advice(self._state)}") from error

    def _restore_state(self) -> None:
        folder = self._state.folder
        self._require_free()
        self._say(f"Restoring from {self._backup}")
        if (folder / _SIDECAR_ID).exists():
            return
        with state_archive.unpacked(self._backup, self._state) as draft:
            write_privately(self._unfinished, "")
            # The id goes last, as it tells a second run that this step is done.
            for path in sorted(draft.iterdir(), key=lambda path: path.name == _SIDECAR_ID):
                if not (folder / path.name).exists():
                    path.rename(folder / path.name)
        self._say(f"Restored the state folder {folder}")

    def _require_free(self) -> None:
        folder, old = self._state.folder, Path(self.index.state_folder)
        may_go_on = self._unfinished.exists() and _id_in(folder) in (None, self.index.sidecar_id)
        if not may_go_on and (entries := state_archive.lasting_entries(self._state)):
            raise BridgeError(
                f"{folder} is not empty: it has {entries[0].name}. Nothing was changed. Move that "
                "folder away, or name a new one with --state. To replace only one site's data, "
                "name its file in the backup."
            )
        if old.resolve() != folder.resolve() and _id_in(old) == self.index.sidecar_id:
            raise BridgeError(
                f"The sidecar that made this backup still has its state in {old}. Two sidecars "
                "with one id remove each other's containers, so stop it and move that folder away."
            )

    async def restore_data(self, runtime: Runtime) -> None:
        """Restores each site that it can, and then raises if any is missing."""
        file = self._state.folder / ".restore-missing.json"
        wanted = read_model(_Missing, file, "Delete it, and all that the backup has is restored.")
        unusable, restored = [], []
        await runtime.open()
        try:
            if partly_filled := self._unfinished.read_text().strip():
                await runtime.remove_volume(partly_filled)
            for entry in self.index.data:
                # An earlier night also has data that was deleted since.
                if wanted and not any(gap.covers(entry) for gap in wanted.gaps):
                    continue
                try:
                    await self._restore_site(runtime, entry)
                    restored.append(entry)
                except _UnusableFileError as error:
                    unusable.append(Gap.of(entry, f"{self._backup / entry.file}: {error}"))
        finally:
            await runtime.close()
        left = [g for g in wanted.gaps if not any(map(g.covers, restored))] if wanted else None
        if missing := [*(self.index.failures if left is None else left), *unusable]:
            write_privately(file, _Missing(gaps=missing).model_dump_json())
            causes = dict.fromkeys(gap.cause for gap in missing)
            raise BridgeError("\n".join(["Not all data is back.", *causes]))
        file.unlink(missing_ok=True)
        self._unfinished.unlink()

    async def _restore_site(self, runtime: Runtime, entry: Entry) -> None:
        launch = self._launch(entry)
        [volume] = launch.volumes
        if await runtime.volume_bytes(volume.name):
            self._say(f"Kept the data of {entry}, which is already there")
        else:
            with tempfile.TemporaryDirectory(prefix=".", dir=self._state.folder) as scratch:
                tar = Path(scratch, "tar")
                try:
                    backups.unpack(self._backup / entry.file, tar, entry.capability, self._limits)
                except BridgeError as error:
                    raise _UnusableFileError(error) from error
                write_privately(self._unfinished, volume.name)
                await runtime.remove_volume(volume.name)
                await runtime.import_volume(launch, volume, tar)
                write_privately(self._unfinished, "")
            self._say(f"Restored the data of {entry}")
        volume_owners.record(self._state.folder, launch)

    def _launch(self, entry: Entry) -> Launch:
        """Names the volume from the id alone, since the capability's folder may not be here yet."""
        manifest = Manifest(id=entry.capability, image="none", bridge=Additions(storage=True))
        with closing(SchemaWorker(self._limits)) as worker:
            settings = Settings({}, Admission(worker, self._limits, "max_manifest_bytes"))
        capability = Capability(manifest, self._backup / entry.file, settings, {})
        return Launch(capability, Owner(entry.tenant, entry.site, entry.installation), "")


class _UnusableFileError(BridgeError):
    """One site's file cannot be restored, which does not stop the others."""


def require_no_unfinished_restore(state: State) -> None:
    """A call would find an empty volume, and its writes would stand in the old data's way."""
    if _unfinished_file(state).exists():
        raise BridgeError(f"A restore into {state.folder} is not finished. {_advice(state)}")


def _advice(state: State) -> str:
    return (
        "Run selu-bridge restore again, on that backup or on an earlier night's. It adds only "
        "what is missing. To start the sidecar without that data, delete "
        f"{_unfinished_file(state)}."
    )


def _unfinished_file(state: State) -> Path:
    return state.folder / "restore-unfinished"


def _id_in(state_folder: Path) -> str | None:
    try:
        return (state_folder / _SIDECAR_ID).read_text().strip()
    except OSError:
        return None
