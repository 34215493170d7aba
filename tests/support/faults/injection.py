"""The faults of the fault run. Each method returns once a customer has met its fault."""

import contextlib
import json
import os
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docker

from support import at_once, eventually
from support.faults.customers import NOTE
from support.faults.packages import NOTEBOOK, SHOP, set_version

# The next writing call deletes the file, and then takes two seconds to answer.
_UNTIL_A_CALL_LINGERS = """
import time
open('linger', 'w').close()
deadline = time.monotonic() + 20
while os.path.exists('linger') and time.monotonic() < deadline:
    time.sleep(0.01)
"""
# A booking takes its user's lock after the gate. The file exists while one is kept waiting there.
_HOLD_A_CALL = """
SeluBridge\\Support\\Lock::hold( "user-{$values['user']}", function () use ( $values ) {
    $waiting = "SELECT 1 FROM information_schema.PROCESSLIST WHERE STATE = 'User lock' AND TIME_MS > 100";
    for ( $until = time() + 50; ! $GLOBALS['wpdb']->get_var( $waiting ); usleep( 20000 ) ) {
        if ( time() > $until ) return;
    }
    for ( touch( $values['file'] ); file_exists( $values['file'] ); usleep( 10000 ) );
} );
"""
# InnoDB grows a file by megabytes, which a few calls would not use up.
_USE_UP_THE_LEDGERS_FILE = """
$wpdb = $GLOBALS['wpdb'];
$wpdb->suppress_errors();
$ballast = "INSERT INTO wp_selu_bridge_calls SET call_id = UUID(), state = 'ballast', answer = REPEAT( 'x', 7000 )";
for ( $rows = 0; $rows < 2000 && $wpdb->query( $ballast ); $rows++ );
"""


def _empty_the_log(file):
    """SQLite would otherwise go on for hundreds of calls in the room that its log has."""
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Faults:
    def __init__(self, shop, customers):
        self.shop, self.customers = shop, customers
        # When each backup was due, and its folder.
        self.backups = []
        self._version = 1

    def kill_the_container(self, capability=SHOP):
        def kill_during_a_call():
            self.shop.on_volume(_UNTIL_A_CALL_LINGERS, capability)
            self._on_container(self.shop.engine.kill, capability)

        self._repeat_until_seen(capability, "in mid-call", act=kill_during_a_call)

    def kill_the_mcp_server(self):
        self.kill_the_container(NOTEBOOK)

    def exhaust_its_memory(self):
        with self._file("greedy"), self._until_seen("ran out of memory at 128 MB"):
            pass

    def freeze_it(self, capability=SHOP):
        engine = self.shop.engine
        try:
            with self._until_seen("gave no answer within its limit"):
                eventually(lambda: self._on_container(engine.pause, capability))
        finally:
            self._on_container(engine.unpause, capability, "paused")

    def freeze_the_mcp_server(self):
        self.freeze_it(NOTEBOOK)

    def fill_the_volume(self):
        megabytes = self.shop.volume_mb
        with self._file("ballast", megabytes), self._until_seen(f"limit of {megabytes} MB"):
            pass

    def kill_the_sidecar(self):
        try:
            with self._until_seen("cannot reach the Selu Bridge sidecar"):
                self.shop.sidecar.crash()
        finally:
            # As systemd or Compose would. Its start counts as time without service.
            self.shop.sidecar.daemon.start()

    def cut_the_engine(self):
        try:
            with self._until_seen("The Docker engine does not answer"):
                self.shop.relay.cut()
                eventually(lambda: self._on_container(self.shop.engine.kill))
        finally:
            self.shop.relay.is_cut = False

    def kill_the_database(self, name="mariadb", words="database"):
        daemon = self.shop.site.daemons[name]
        try:
            with self._until_seen(words):
                daemon.process.kill()
        finally:
            daemon.stop()
            daemon.start()

    def kill_redis(self):
        self.kill_the_database("redis", "Redis")

    def kill_the_php_workers(self):
        master = self.shop.site.daemons["php-fpm"].process.pid

        def kill():
            for child in Path(f"/proc/{master}/task/{master}/children").read_text().split():
                with contextlib.suppress(OSError):
                    if b"pool" in Path(f"/proc/{child}/cmdline").read_bytes():
                        os.kill(int(child), signal.SIGKILL)

        self._repeat_until_seen("No answer", act=kill)

    def drop_the_clients(self):
        try:
            with self._until_seen("No answer: ReadTimeout"):
                self.customers.are_impatient = True
                time.sleep(1)
        finally:
            self.customers.are_impatient = False

    def revoke_while_calls_wait(self):
        def has_waiting_call():
            queue = self.shop.sidecar.http.get("/v1/queue", params={"site": self.shop.site_id})
            return "oauth:" in queue.text

        with self._file("hold"):
            eventually(lambda: self._on_container(self.shop.engine.kill))
            eventually(has_waiting_call)
            pairs = [(agent, c) for agent in self.customers.agents if (c := agent.connection)]
            at_once(len(pairs) or 1, lambda n: pairs and pairs[n][0].revoke(pairs[n][1]))

    def revoke_while_a_call_is_in_php(self):
        agent, user_id = self.customers.agents[1], list(self.customers.addresses)[1]
        held = self.shop.folder / "held"
        with ThreadPoolExecutor() as threads:
            holding = threads.submit(self.shop.site.cli, _HOLD_A_CALL, user=user_id, file=str(held))
            eventually(lambda: held.exists() or holding.done())
            if connection := agent.connection:
                agent.revoke(connection)
            held.unlink()

    def update_and_go_back(self):
        self._version += 1
        folder = self.shop.packages[SHOP]
        set_version(folder, self._version)
        self.shop.command("update", SHOP, folder)
        self.shop.site.admin("POST", "/sync")
        assert self.shop.site.configure(SHOP, "accept")["version"]["number"] == self._version
        self.seconds_until_service()
        assert self.shop.site.configure(SHOP, "go-back", {})["version"]["number"] == 1

    def back_up(self):
        """The sidecar makes up for a night that its record lacks."""
        due_at = time.time()
        draft = self.shop.sidecar.state.folder / "backups.new"
        draft.write_text(json.dumps({"night": "2000-01-01"}))
        draft.replace(draft.with_suffix(".json"))
        done = lambda: [f for f in self.shop.backups.glob("2*") if f.suffix != ".incomplete"]
        [folder] = eventually(done)
        eventually(lambda: "2000-01-01" not in draft.with_suffix(".json").read_text())
        self.backups.append((due_at, folder.rename(self.shop.folder / f"backup-{due_at}")))

    def fill_the_sidecars_disk(self):
        _empty_the_log(self.shop.sidecar.state.folder / "calls.sqlite3")
        self._fill_until_seen("state", "sidecar's disk is full")

    def fill_the_workshops_disk(self):
        # The record of runs keeps room of its own.
        runs = self.shop.disks["volume"].folder / "runs"
        room = ["--keep-size", "--offset", str(runs.stat().st_size), "--length", "1M"]
        subprocess.run(["fallocate", *room, runs], check=True)
        _empty_the_log(runs.with_name("bookings.sqlite3"))
        self._fill_until_seen("volume", "OperationalError")

    def fill_the_databases_disk(self):
        site = self.shop.site
        try:
            use_up = lambda: site.try_php(_USE_UP_THE_LEDGERS_FILE)
            self._fill_until_seen("site", "database", then=use_up)
        finally:
            # MariaDB ends itself if its undo log cannot grow.
            if (database := site.daemons["mariadb"]).process.poll() is not None:
                database.stop()
                database.start()
        clear = "$GLOBALS['wpdb']->delete( 'wp_selu_bridge_calls', [ 'state' => 'ballast' ] );"
        eventually(lambda: site.try_php(clear))

    def seconds_until_service(self):
        """The time until each capability has answered a call that was made after this moment."""
        now, outcomes = time.time(), self.customers.outcomes
        since = len(outcomes)

        def served(by_notebook):
            later = [one for one in outcomes[since:] if one.began > now and one.answer.result]
            return [one.ended for one in later if (one.tool == NOTE) == by_notebook]

        waits = (eventually(lambda n=name: served(n == NOTEBOOK)) for name in self.shop.packages)
        return max(map(min, waits)) - now

    def _on_container(self, act, capability=SHOP, state="running"):
        for container in self.shop.containers(capability):
            with contextlib.suppress(docker.errors.APIError):
                if container["State"] == state:
                    act(container["Id"])
                    return True
        return False

    @contextlib.contextmanager
    def _file(self, name, megabytes=0):
        self.shop.on_volume(f"open('{name}', 'wb').write(b'x' * {megabytes} * 2**20)")
        try:
            yield
        finally:
            self.shop.on_volume(f"os.remove('{name}')")

    def _watch_for(self, *words):
        """Returns a function that says whether a customer has since been shown all these words."""
        messages = self.customers.messages
        since = len(messages)
        return lambda: any(all(part in one for part in words) for one in messages[since:])

    @contextlib.contextmanager
    def _until_seen(self, words):
        is_seen = self._watch_for(words)
        yield
        eventually(is_seen)

    def _repeat_until_seen(self, *words, act):
        """For a fault that shows only if it strikes during a call."""
        is_seen = self._watch_for(*words)
        for _ in range(10):
            act()
            with contextlib.suppress(AssertionError):
                return eventually(is_seen, seconds=3)
        raise AssertionError(f"No customer saw: {words}")

    def _fill_until_seen(self, name, *words, then=lambda: None):
        disk, is_seen = self.shop.disks[name], self._watch_for(*words)
        with disk.full():
            then()
            eventually(lambda: disk.fill() or is_seen())
            # The calls that were under way meet it too.
            time.sleep(1)


FULL_DISKS = [
    Faults.fill_the_sidecars_disk,
    Faults.fill_the_workshops_disk,
    Faults.fill_the_databases_disk,
]
ALL = [
    Faults.kill_the_container,
    Faults.exhaust_its_memory,
    Faults.freeze_it,
    Faults.fill_the_volume,
    Faults.kill_the_mcp_server,
    Faults.freeze_the_mcp_server,
    Faults.kill_the_sidecar,
    Faults.cut_the_engine,
    Faults.kill_the_database,
    Faults.kill_redis,
    Faults.kill_the_php_workers,
    Faults.drop_the_clients,
    Faults.revoke_while_calls_wait,
    Faults.revoke_while_a_call_is_in_php,
    Faults.update_and_go_back,
    Faults.back_up,
    *FULL_DISKS,
]
