"""The faults of the fault run. Each method returns once a customer has seen its fault."""

import contextlib
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import docker

from support import eventually
from support.api import Api
from support.faults.customers import Customers
from support.network.servers import EngineRelay
from support.wordpress import WordPress

VOLUME_MB = 32
# The next writing call deletes the file, and then takes two seconds to answer.
_UNTIL_A_CALL_LINGERS = """
import time
open('linger', 'w').close()
deadline = time.monotonic() + 20
while os.path.exists('linger') and time.monotonic() < deadline:
    time.sleep(0.01)
"""


@dataclass
class Faults:
    site: WordPress
    sidecar: Api
    relay: EngineRelay
    engine: docker.APIClient
    customers: Customers
    # A container of the test's own that mounts the workshop's volume.
    volume_container: str

    def on_volume(self, code):
        command = ["python", "-c", f"import os; os.chdir('/data')\n{code}"]
        return self.engine.exec_start(
            self.engine.exec_create(self.volume_container, command)
        ).decode()

    def kill_the_container(self):
        def kill_during_a_call():
            self.on_volume(_UNTIL_A_CALL_LINGERS)
            self._on_container(self.engine.kill)

        self._repeat_until_seen("exited with status 137 in mid-call", kill_during_a_call)

    def exhaust_its_memory(self):
        self._repeat_until_seen(
            "ran out of memory at 128 MB", lambda: self.on_volume("open('greedy', 'w')")
        )
        self.on_volume("os.remove('greedy')")

    def freeze_it(self):
        with self._until_seen("gave no answer within its limit"):
            eventually(lambda: self._on_container(self.engine.pause))
        self._on_container(self.engine.unpause, "paused")

    def kill_the_sidecar(self):
        with self._until_seen("cannot reach the Selu Bridge sidecar"):
            self.sidecar.crash()
        # As systemd or Compose would. Its start counts as time without service.
        self.sidecar.daemon.start()

    def cut_the_engine(self):
        with self._until_seen("The Docker engine does not answer"):
            self.relay.cut()
            eventually(lambda: self._on_container(self.engine.kill))
        self.relay.is_cut = False

    def kill_the_database(self):
        database = self.site.daemons["mariadb"]
        with self._until_seen("database"):
            database.process.kill()
        database.stop()
        database.start()

    def kill_the_php_workers(self):
        master = self.site.daemons["php-fpm"].process.pid

        def kill():
            for child in Path(f"/proc/{master}/task/{master}/children").read_text().split():
                with contextlib.suppress(OSError):
                    if b"pool" in Path(f"/proc/{child}/cmdline").read_bytes():
                        os.kill(int(child), signal.SIGKILL)

        self._repeat_until_seen("No answer", kill)

    def drop_the_clients(self):
        with self._until_seen("No answer: ReadTimeout"):
            self.customers.are_impatient = True
            time.sleep(1)
        self.customers.are_impatient = False

    def fill_the_volume(self):
        with self._until_seen(f"over the limit of {VOLUME_MB} MB"):
            self.on_volume(f"open('ballast', 'wb').write(b'x' * {VOLUME_MB} * 2**20)")
        self.on_volume("os.remove('ballast')")

    def _on_container(self, act, state="running"):
        for container in self.sidecar.containers():
            with contextlib.suppress(docker.errors.APIError):
                if container["State"] == state:
                    act(container["Id"])
                    return True
        return False

    def _has_seen(self, words, since):
        return any(words in outcome.message for outcome in self.customers.outcomes[since:])

    @contextlib.contextmanager
    def _until_seen(self, words):
        since = len(self.customers.outcomes)
        yield
        eventually(lambda: self._has_seen(words, since))

    def _repeat_until_seen(self, words, act):
        """For a fault that shows only if it strikes during a call."""
        since = len(self.customers.outcomes)
        for _ in range(30):
            act()
            with contextlib.suppress(AssertionError):
                return eventually(lambda: self._has_seen(words, since), seconds=3)
        raise AssertionError(f"No customer saw: {words}")


ALL = [
    Faults.kill_the_container,
    Faults.exhaust_its_memory,
    Faults.freeze_it,
    Faults.kill_the_sidecar,
    Faults.cut_the_engine,
    Faults.kill_the_database,
    Faults.kill_the_php_workers,
    Faults.drop_the_clients,
    Faults.fill_the_volume,
]
