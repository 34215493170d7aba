"""Writes a backup folder. Data is read through the API, which finds a site's replica."""

import logging
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from textwrap import shorten
from urllib.parse import quote

from selu_bridge.backups import broken_folders, state_archive
from selu_bridge.backups.index import Entry, Gap, Index, new_file
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import MIB
from selu_bridge.local import api_client
from selu_bridge.pool import volume_owners
from selu_bridge.runtimes.launch import Owner
from selu_bridge.state.folder import State
from selu_bridge.state.tenants import DEFAULT

log = logging.getLogger(__name__)

DATA_SECONDS = 3600
# The backups' disk may be the one that calls need.
_RESERVE_BYTES = 100 * MIB
_MAX_CAUSE = 1000


def data_route(capability: str) -> str:
    return f"/v1/capabilities/{quote(capability, safe='')}/data"


class Writer:
    """Writes one backup of a running sidecar. If the folder has one, it adds what that lacks."""

    def __init__(self, state: State, folder: Path) -> None:
        with api_client.connect(state, DEFAULT) as api:
            status = api.get("/v1/status").json()
        self.index = Index.of(folder) or Index(
            sidecar_id=state.sidecar_id(),
            state_folder=str(state.folder),
            runtime=status["runtime"]["name"],
            created_at=int(time.time()),
        )
        self._served = status["capabilities"]
        self._state = state
        self._folder = folder

    def write(self, earlier: Path | None = None) -> Iterator[Path]:
        """Yields each site's file. A site that fails is named in `index.failures`.

        Data that can no longer be read is copied from the `earlier` backup, so that backups
        without it never push out the last one that has it.
        """
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tenants = api_client.tenant_names(self._state)
        unread = broken_folders.failures(self._state, self._served)
        self.index.failures = [gap for gap in unread if gap.tenant in tenants]
        for tenant in tenants:
            for entry, size in self._missing_entries(tenant):
                try:
                    self._download(entry, size)
                except BridgeError as error:
                    cause = shorten(f"The data of {entry} was not backed up. {error}", _MAX_CAUSE)
                    self.index.failures.append(Gap.of(entry, cause))
                else:
                    self.index.data.append(entry)
                    yield self._folder / entry.file
        if earlier and not self.index.failures:
            self._copy_unlisted(earlier)
        # After the data, so that no data is from a package or version that the state lacks.
        state_archive.pack(self._state, self._folder)
        self.index.save(self._folder)

    def _missing_entries(self, tenant: str) -> list[tuple[Entry, int]]:
        """Each with the size of its data."""
        try:
            with api_client.connect(self._state, tenant, DATA_SECONDS) as api:
                listed = api.get("/v1/data").json()
            if not all("installation" in one for one in listed["data"]):
                raise BridgeError("The sidecar runs an older version. Restart it.")
        except BridgeError as error:
            cause = shorten(f"The sites' data could not be listed. {error}", _MAX_CAUSE)
            self.index.failures.append(Gap(tenant=tenant, cause=cause))
            return []
        sizes = {Entry(tenant=tenant, **one): one["bytes"] for one in listed["data"]}
        # The file of an installation that was replaced since the last try would be overwritten.
        self.index.data = [one for one in self.index.data if one.tenant != tenant or one in sizes]
        done = set(self.index.data)
        return [(entry, size) for entry, size in sizes.items() if entry not in done]

    def _copy_unlisted(self, earlier: Path) -> None:
        owners, index = set(volume_owners.read_all(self._state.folder)), Index.of(earlier)
        taken = {entry.file for entry in self.index.data}
        for entry in index.data if index else []:
            is_kept = Owner(entry.tenant, entry.site, entry.installation) in owners
            if is_kept and entry.file not in taken and (earlier / entry.file).exists():
                log.warning("The data of %s is not served or is gone. Its last copy stays.", entry)
                with (
                    (earlier / entry.file).open("rb") as old,
                    new_file(self._folder / entry.file) as new,
                ):
                    shutil.copyfileobj(old, new)
                self.index.data.append(entry)

    def _download(self, entry: Entry, size: int) -> None:
        if shutil.disk_usage(self._folder).free < size + _RESERVE_BYTES:
            raise BridgeError(
                "The backups' disk has no room for it. The sidecar's operator can make room, or "
                "give serve --backups another folder."
            )
        with (
            api_client.connect(self._state, entry.tenant, DATA_SECONDS) as api,
            api.stream("GET", data_route(entry.capability), params={"site": entry.site}) as answer,
            new_file(self._folder / entry.file) as file,
        ):
            file.writelines(answer.iter_raw())
