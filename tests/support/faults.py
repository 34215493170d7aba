"""Each fault lasts until a customer has met it, and has ended when its method returns."""

import contextlib
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import docker

from support import eventually
from support.api import Api
from support.customers import Customers
from support.servers import EngineRelay
from support.wordpress import WordPress

VOLUME_MB = 32


@dataclass
class Faults:
    site: WordPress
    sidecar: Api
    relay: EngineRelay
    engine: docker.APIClient
    customers: Customers
    # A container of the test's own that mounts the workshop's volume.
    keeper: str

    def on_volume(self, code):
        command = ["python", "-c", f"import os; os.chdir('/data')\n{code}"]
        return self.engine.exec_start(self.engine.exec_create(self.keeper, command)).decode()

    def kill_the_container(self):
        self._until("exited with status 137 in mid-call", lambda: self._hit(self.engine.kill))

    def exhaust_its_memory(self):
        self._until("ran out of memory at 128 MB", lambda: self.on_volume("open('greedy', 'w')"))
        self.on_volume("os.remove('greedy')")

    def freeze_it(self):
        with self._met("gave no answer within its limit"):
            eventually(lambda: self._hit(self.engine.pause))
        self._hit(self.engine.unpause, "paused")

    def kill_the_sidecar(self):
        with self._met("cannot reach the Selu Bridge sidecar"):
            self.sidecar.crash()
        # As systemd or Compose would. Its start counts as time without service.
        self.sidecar.daemon.start()

    def cut_the_engine(self):
        with self._met("The Docker engine does not answer"):
            self.relay.cut()
            eventually(lambda: self._hit(self.engine.kill))
        self.relay.is_cut = False

    def kill_the_database(self):
        database = self.site.daemons["mariadb"]
        with self._met("database"):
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

        self._until("No answer", kill)

    def drop_the_clients(self):
        with self._met("No answer: ReadTimeout"):
            self.customers.are_impatient = True
            time.sleep(1)
        self.customers.are_impatient = False

    def fill_the_volume(self):
        with self._met(f"over the limit of {VOLUME_MB} MB"):
            self.on_volume(f"open('ballast', 'wb').write(b'x' * {VOLUME_MB} * 2**20)")
        self.on_volume("os.remove('ballast')")

    def _hit(self, act, state="running"):
        for container in self.sidecar.containers():
            with contextlib.suppress(docker.errors.APIError):
                if container["State"] == state:
                    act(container["Id"])
                    return True
        return False

    def _was_told(self, words, since):
        return any(words in told.message for told in self.customers.told[since:])

    @contextlib.contextmanager
    def _met(self, words):
        since = len(self.customers.told)
        yield
        eventually(lambda: self._was_told(words, since))

    def _until(self, words, act):
        """For a fault that can miss its moment."""
        since = len(self.customers.told)
        for _ in range(30):
            act()
            with contextlib.suppress(AssertionError):
                return eventually(lambda: self._was_told(words, since), seconds=3)
        raise AssertionError(f"Nobody was told: {words}")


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
