"""Coordinates the replicas that share a state folder: which are alive, and what each one owns.

Each replica holds a lock on its own file, which the file system frees when the replica dies, so no
heartbeat or election is needed. Every method except `has` blocks on the disk.
"""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from selu_bridge.core.jsontext import digest
from selu_bridge.state.folder import State


class Replica(BaseModel):
    """One sidecar process and the address of its API."""

    id: str
    host: str
    port: int
    # Set while it shuts down: it finishes its calls and takes no new sites.
    is_leaving: bool = False


class Replicas:
    """This replica's access to the shared records of replicas, sites and gateways."""

    def __init__(self, state: State, host: str, port: int) -> None:
        self.own = Replica(id=secrets.token_hex(8), host=host, port=port)
        self._state = state
        self._folder = state.folder / "replicas"
        self._own_sites: set[tuple[str, str]] = set()

    @contextmanager
    def present(self) -> Iterator[None]:
        """Holds the lock that marks this replica as alive."""
        for kind in ("alive", "sites", "gateways"):
            (self._folder / kind).mkdir(parents=True, exist_ok=True)
        file = self._folder / "alive" / self.own.id
        with self._state.locked("replicas"):
            self._own_file = file.open("w")
            fcntl.flock(self._own_file, fcntl.LOCK_EX)
        with self._own_file:
            yield

    def arrive(self) -> None:
        """Makes this replica visible to the others."""
        with self._state.locked("replicas"):
            self._write_own_record()

    def has(self, tenant: str, site: str) -> bool:
        return (tenant, site) in self._own_sites

    def assign_site(self, tenant: str, site: str) -> Replica:
        """Returns the replica that runs this site's calls, and assigns one if there is none."""
        file = self._site_file(tenant, site)
        with self._state.locked("replicas"):
            assigned = self._alive(_text_of(file))
            if assigned is None or assigned.is_leaving:
                staying = self._staying() if self.own.is_leaving else []
                assigned = secrets.choice(staying) if staying else self.own
                file.write_text(assigned.id)
            if assigned.id == self.own.id and not self.own.is_leaving:
                self._own_sites.add((tenant, site))
        return assigned

    def others(self) -> list[Replica]:
        with self._state.locked("replicas"):
            return self._others()

    def leave(self) -> bool:
        """Gives up this replica's sites if another can take them, and returns whether it did."""
        with self._state.locked("replicas"):
            if self._staying():
                self.own.is_leaving = True
                self._own_sites.clear()
                self._write_own_record()
        return self.own.is_leaving

    def register_gateway(self, secret: str, port: int) -> None:
        """Records a gateway as ours, unless we are leaving and its replica is staying."""
        with self._state.locked("replicas"):
            assigned, _ = self._read_gateway(secret)
            if not (self.own.is_leaving and assigned and not assigned.is_leaving):
                self._gateway_file(secret).write_text(f"{self.own.id} {port}")

    def unregister_gateway(self, secret: str) -> None:
        """Deletes a gateway's record, unless another live replica has taken it over."""
        with self._state.locked("replicas"):
            if self._read_gateway(secret)[0] in (None, self.own):
                self._gateway_file(secret).unlink(missing_ok=True)

    def gateway(self, secret: str) -> tuple[str, int] | None:
        """Returns the address of the gateway with this password, if its replica is alive."""
        with self._state.locked("replicas"):
            assigned, port = self._read_gateway(secret)
        return (assigned.host, int(port)) if assigned else None

    def _read_gateway(self, secret: str) -> tuple[Replica | None, str]:
        replica_id, _, port = _text_of(self._gateway_file(secret)).partition(" ")
        return self._alive(replica_id), port

    def _write_own_record(self) -> None:
        self._own_file.seek(0)
        self._own_file.write(self.own.model_dump_json())
        self._own_file.truncate()
        self._own_file.flush()

    def _others(self) -> list[Replica]:
        found = (self._alive(file.name) for file in (self._folder / "alive").iterdir())
        return [replica for replica in found if replica and replica != self.own]

    def _staying(self) -> list[Replica]:
        return [replica for replica in self._others() if not replica.is_leaving]

    def _alive(self, replica_id: str) -> Replica | None:
        """Returns the replica if it still holds its lock. Deletes the file of a dead one."""
        if replica_id == self.own.id:
            return self.own
        path = self._folder / "alive" / (replica_id or "nobody")
        with suppress(FileNotFoundError, ValidationError), path.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return Replica.model_validate_json(file.read())
            path.unlink()
        return None

    def _site_file(self, tenant: str, site: str) -> Path:
        return self._folder / "sites" / digest(tenant, site)[:32]

    def _gateway_file(self, secret: str) -> Path:
        return self._folder / "gateways" / digest(secret)


def _text_of(file: Path) -> str:
    try:
        return file.read_text()
    except FileNotFoundError:
        return ""
