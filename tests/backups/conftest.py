"""A sidecar with data of two tenants, which makes no backups by itself."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from selu_bridge.state.tenants import Tenants
from support.capabilities import SHARED, write_probe

NOTE = {"path": "$SELU_BRIDGE_DATA/note"}


class Notes(SimpleNamespace):
    """Reads and writes the one note that each site has."""

    def headers(self, tenant):
        return {"Authorization": f"Bearer {self.tokens[tenant]}"}

    def note(self, tenant, site, **text):
        body = {"arguments": NOTE | text, "site": site}
        answer = self.api.http.post(
            "/v1/invoke/notes/file", json=body, headers=self.headers(tenant)
        )
        return answer.raise_for_status().json()["result"]["text"]

    def status(self, tenant, **query):
        answer = self.api.http.get("/v1/status", params=query, headers=self.headers(tenant))
        return answer.json()["backups"]

    @contextmanager
    def uncopyable(self, text):
        """Gives the volume with this note a path that is longer than the system allows."""
        notes = self.api.state.folder.glob("volumes/*/note")
        [top] = [file.with_name("deep") for file in notes if file.read_text() == text]
        top.mkdir()
        for _ in range(20):
            (outer := top.with_name("outer")).mkdir()
            top.rename(outer / ("x" * 250))
            outer.rename(top)
        try:
            yield
        finally:
            top.rename(self.api.state.folder / "scratch/deep")


@pytest.fixture
def start_notes(start_sidecar, tmp_path):
    def start(**variables):
        folder = write_probe(tmp_path / "served", "notes", bridge={"storage": True}, sharing=SHARED)
        api = start_sidecar("process", folder, **variables)
        tenants = Tenants(api.state)
        tenants.add("bakery", False, [], False)
        notes = Notes(api=api, tokens={name: tenants.token(name) for name in tenants.read()})
        notes.note("default", "shop", text="tyres")
        notes.note("bakery", "north", text="bread")
        notes.note("bakery", "south", text="cake")
        return notes

    return start
