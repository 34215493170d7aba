"""Writes a backup folder. Data is read through the API, which finds a site's replica."""

import time
from collections.abc import Iterator
from pathlib import Path
from textwrap import shorten
from urllib.parse import quote

from selu_bridge.backups import broken_folders, state_archive
from selu_bridge.backups.index import Entry, Index, new_file
from selu_bridge.core.errors import BridgeError
from selu_bridge.local import api_client
from selu_bridge.state.folder import State
from selu_bridge.state.tenants import DEFAULT

DATA_SECONDS = 3600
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

    def write(self) -> Iterator[Path]:
        """Yields each site's file. A site that fails is named in `index.failures`."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tenants = api_client.tenant_names(self._state)
        unread = broken_folders.failures(self._state, self._served)
        self.index.failures = {tenant: unread[tenant] for tenant in tenants if tenant in unread}
        for tenant in tenants:
            for entry in self._missing_entries(tenant):
                try:
                    self._download(entry)
                except BridgeError as error:
                    self._fail(tenant, f"The data of {entry} was not backed up. {error}")
                else:
                    self.index.data.append(entry)
                    yield self._folder / entry.file
        # After the data, so that no data is from a package or version that the state lacks.
        state_archive.pack(self._state, self._folder)
        self.index.save(self._folder)

    def _missing_entries(self, tenant: str) -> list[Entry]:
        try:
            with api_client.connect(self._state, tenant, DATA_SECONDS) as api:
                listed = api.get("/v1/data").json()
            if not all("installation" in one for one in listed["data"]):
                raise BridgeError("The sidecar runs an older version. Restart it.")
        except BridgeError as error:
            self._fail(tenant, f"The sites' data could not be listed. {error}")
            return []
        entries = [Entry(tenant=tenant, **one) for one in listed["data"]]
        # The file of an installation that was replaced since the last try would be overwritten.
        self.index.data = [one for one in self.index.data if one.tenant != tenant or one in entries]
        return [entry for entry in entries if entry not in self.index.data]

    def _download(self, entry: Entry) -> None:
        with (
            api_client.connect(self._state, entry.tenant, DATA_SECONDS) as api,
            api.stream("GET", data_route(entry.capability), params={"site": entry.site}) as answer,
            new_file(self._folder / entry.file) as file,
        ):
            file.writelines(answer.iter_raw())

    def _fail(self, tenant: str, message: str) -> None:
        self.index.failures.setdefault(tenant, []).append(shorten(message, _MAX_CAUSE))
