"""Sets up the site, the sidecar and the packages that the fault run breaks."""

import datetime as dt
from concurrent.futures import ThreadPoolExecutor

import httpx

from selu_bridge.runtimes.docker import engine
from selu_bridge.runtimes.docker.helper_containers import name_for
from selu_bridge.runtimes.docker.images import BASE_IMAGE
from support.api import running_sidecar
from support.capabilities import PROBE, build
from support.faults import packages
from support.faults.disks import small_disk
from support.faults.packages import NOTEBOOK, SHOP
from support.network.servers import engine_relay
from support.stacks.site import StackSite

SERVICES = {"Tyre change": "30 min", "Inspection": "1 h", "Repair": "90 min"}
_WORKDAYS = ["Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]
_MECHANICS = {"First": _WORKDAYS, "Second": _WORKDAYS, "Third": _WORKDAYS[2:]}
_SETTINGS = {
    "services": [{"name": name, "duration": span} for name, span in SERVICES.items()],
    "mechanics": [{"name": name, "days": days} for name, days in _MECHANICS.items()],
    "start_every": "30 min",
    "max_bookings": 0,
}
# Each change of the diary leaves a row in `history`, in the same transaction.
_KEEP_HISTORY = """
import sqlite3
diary = sqlite3.connect('bookings.sqlite3')
diary.execute('CREATE TABLE history (ticket, is_removed, number, date, time, minutes, mechanic, owner, revision)')
for event, row in [('INSERT', 'new'), ('UPDATE', 'new'), ('DELETE', 'old')]:
    values = ', '.join(f'{row}.{name}' for name in 'number date time minutes mechanic owner revision'.split())
    diary.execute(f'''CREATE TRIGGER on_{event} AFTER {event} ON bookings
        BEGIN INSERT INTO history VALUES (ticket(), {row == 'old'}, {values}); END''')
diary.execute('PRAGMA wal_checkpoint(TRUNCATE)')
"""


class Site(StackSite):
    def try_php(self, code):
        """Whether it ran, which a fault may prevent."""
        try:
            return self._anonymous.post(self._runner, json={"code": code, "values": {}}).is_success
        except httpx.HTTPError:
            return False


class Shop:
    """Without `is_whole` it has no MCP server, Redis or small disks, and starts sooner."""

    def __init__(self, stack, folder, is_whole, calls, defect, cli_main):
        self._cli_main = cli_main
        self.folder = folder
        self.backups = folder / "backups"
        # The run's own records are on the volume too.
        self.volume_mb = 32 + calls // 2000
        self.engine = stack.enter_context(engine.connect())
        self.relay = stack.enter_context(engine_relay())
        self.packages = {SHOP: packages.write_workshop(folder / SHOP)}
        self.disks = {}
        if is_whole:
            self.packages[NOTEBOOK] = packages.write_notebook(folder / NOTEBOOK)
            self._mount_disks(stack)
        self._stack, self._visitors = stack, {}
        defect.apply("workshop", self.packages[SHOP])
        self.site = Site(folder / "site", {"redis"} if is_whole else set())
        with ThreadPoolExecutor() as threads:
            starting = threads.submit(stack.enter_context, self.site)
            self._start_sidecar(defect.sidecar_variables(folder))
        starting.result()
        defect.apply("plugin", self.site.root / "wp-content/plugins/selu-bridge")
        self._open()

    def command(self, *arguments):
        done = self._cli_main(*arguments, "--state", self.sidecar.state.folder)
        assert done.returncode == 0, done.stderr

    def containers(self, capability):
        """Without the helper that runs beside an MCP server."""
        every = self.sidecar.containers(capability)
        return [one for one in every if not one["Names"][0].endswith(name_for(""))]

    def on_volume(self, code, capability=SHOP):
        """Runs Python in a container of the run's own that mounts the capability's volume."""
        command = ["python", "-c", f"import os; os.chdir('/data')\n{code}"]
        job = self.engine.exec_create(self._visitors[capability], command)
        output = self.engine.exec_start(job).decode()
        assert not self.engine.exec_inspect(job)["ExitCode"], output
        return output

    def _mount_disks(self, stack):
        logs = {
            "state": ["sidecar.log", "stalls"],
            "site": [f"{name}.log" for name in ("debug", "mail", "mariadb", "php-fpm", "nginx")],
            "volume": [],
        }
        for name, files in logs.items():
            if disk := stack.enter_context(small_disk(self.folder / name)):
                disk.keep_elsewhere(*files)
                self.disks[name] = disk

    def _start_sidecar(self, variables):
        # The probe's image comes with the base image, which one worker at a time may build.
        build(PROBE)
        # No night comes by itself.
        just_passed = dt.datetime.now().astimezone() - dt.timedelta(minutes=1)
        variables |= {
            "DOCKER_HOST": self.relay.address,
            "SELU_BRIDGE_MAX_VOLUME_MB": self.volume_mb,
            "SELU_BRIDGE_BACKUPS": self.backups,
            "SELU_BRIDGE_BACKUP_TIME": f"{just_passed:%H:%M}",
        }
        running = running_sidecar(self.folder / "state", [], "docker", **variables)
        self.sidecar = self._stack.enter_context(running)
        for name, folder in self.packages.items():
            self.command("install", folder)
            self._stack.callback(self.command, "remove", name, "--delete-data")

    def _open(self):
        site = self.site
        site.reset(self.sidecar)
        self.site_id = site.php(r"return SeluBridge\Sidecar\SiteIdentity::id();")
        site.admin("POST", "/settings", {"keep_payloads": True, "sign_in": True})
        tools = [*packages.WRITES, "list_appointments"]
        site.release(*(f"{SHOP}/{tool.replace('_', '-')}" for tool in tools))
        site.configure(SHOP, "settings", _SETTINGS)
        if "volume" in self.disks:
            self._move_volume(self.disks["volume"].folder)
        self._visit_volume(SHOP)
        self.on_volume(_KEEP_HISTORY)
        if NOTEBOOK in self.packages:
            site.release(f"{NOTEBOOK}/add-note")
            site.result("customer", f"{NOTEBOOK}__add_note", {"ticket": "first"})
            self._visit_volume(NOTEBOOK)

    def _volume_of(self, capability):
        [container] = self.containers(capability)
        return next(one["Name"] for one in container["Mounts"] if one["Destination"] == "/data")

    def _move_volume(self, folder):
        """Replaces the workshop's volume with an empty one of the same name, in this folder."""
        volume = self.engine.inspect_volume(self._volume_of(SHOP))
        route = f"/v1/capabilities/{SHOP}/data"
        self.sidecar.http.delete(route, params={"site": self.site_id}).raise_for_status()
        options = {"type": "none", "o": "bind", "device": str(folder)}
        self.engine.create_volume(volume["Name"], driver_opts=options, labels=volume["Labels"])
        folder.chmod(0o777)
        self.site.result("customer", f"{SHOP}__list_appointments")

    def _visit_volume(self, capability):
        mount = {"Type": "volume", "Source": self._volume_of(capability), "Target": "/data"}
        config = {
            "Image": BASE_IMAGE,
            "Cmd": ["python", "-c", "import signal; signal.pause()"],
            "User": "1000",
            "HostConfig": {"Mounts": [mount], "NetworkMode": "none"},
        }
        visitor = self._visitors[capability] = self.engine.create_container_from_config(config)
        self._stack.callback(self.engine.remove_container, visitor, force=True)
        self.engine.start(visitor)
