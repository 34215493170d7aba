"""Several sidecars on one state folder: which are alive, and which one looks after what.

Each holds a lock on a file of its own, which the file system frees when it dies. So there is no
heartbeat and no election. Every method that is not a plain look-up waits for the disk.
"""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from selu_bridge.jsontext import digest
from selu_bridge.state import State


class Replica(BaseModel):
    id: str
    host: str
    port: int
    # It finishes its calls, and takes on nothing new.
    is_leaving: bool = False


class Replicas:
    def __init__(self, state: State, host: str, port: int) -> None:
        self.own = Replica(id=secrets.token_hex(8), host=host, port=port)
        self._state = state
        self._folder = state.folder / "replicas"
        self._own_sites: set[tuple[str, str]] = set()

    @contextmanager
    def present(self) -> Iterator[None]:
        for kind in ("alive", "sites", "gateways"):
            (self._folder / kind).mkdir(parents=True, exist_ok=True)
        file = self._folder / "alive" / self.own.id
        with self._state.locked("replicas"):
            self._presence = file.open("w")
            fcntl.flock(self._presence, fcntl.LOCK_EX)
        with self._presence:
            yield

    def arrive(self) -> None:
        """Until now the others have not seen it."""
        with self._state.locked("replicas"):
            self._announce()

    def has(self, tenant: str, site: str) -> bool:
        return (tenant, site) in self._own_sites

    def keeper_of(self, tenant: str, site: str) -> Replica:
        """The one replica that runs this site's calls. A site that has none becomes ours."""
        file = self._site_file(tenant, site)
        with self._state.locked("replicas"):
            keeper = self._alive(_text_of(file))
            if keeper is None or keeper.is_leaving:
                staying = self._staying() if self.own.is_leaving else []
                keeper = secrets.choice(staying) if staying else self.own
                file.write_text(keeper.id)
            if keeper.id == self.own.id and not self.own.is_leaving:
                self._own_sites.add((tenant, site))
        return keeper

    def others(self) -> list[Replica]:
        with self._state.locked("replicas"):
            return self._others()

    def leave(self) -> bool:
        """Gives its sites up, unless nobody stays to take them."""
        with self._state.locked("replicas"):
            if self._staying():
                self.own.is_leaving = True
                self._own_sites.clear()
                self._announce()
        return self.own.is_leaving

    def note_gateway(self, secret: str, port: int) -> None:
        """One that is leaving takes none from a replica that stays."""
        with self._state.locked("replicas"):
            keeper = self._gateway_keeper(secret)
            if not (self.own.is_leaving and keeper and not keeper.is_leaving):
                self._gateway_file(secret).write_text(f"{self.own.id} {port}")

    def forget_gateway(self, secret: str) -> None:
        """Unless another replica has taken it over."""
        with self._state.locked("replicas"):
            if self._gateway_keeper(secret) in (None, self.own):
                self._gateway_file(secret).unlink(missing_ok=True)

    def gateway(self, secret: str) -> tuple[str, int] | None:
        """Where the proxy with this password listens."""
        with self._state.locked("replicas"):
            keeper_id, _, port = _text_of(self._gateway_file(secret)).partition(" ")
            keeper = self._alive(keeper_id)
        return (keeper.host, int(port)) if keeper else None

    def _gateway_keeper(self, secret: str) -> Replica | None:
        return self._alive(_text_of(self._gateway_file(secret)).partition(" ")[0])

    def _announce(self) -> None:
        self._presence.seek(0)
        self._presence.write(self.own.model_dump_json())
        self._presence.truncate()
        self._presence.flush()

    def _others(self) -> list[Replica]:
        found = (self._alive(file.name) for file in (self._folder / "alive").iterdir())
        return [replica for replica in found if replica and replica != self.own]

    def _staying(self) -> list[Replica]:
        return [replica for replica in self._others() if not replica.is_leaving]

    def _alive(self, replica_id: str) -> Replica | None:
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
