"""Real WordPress on nginx, php-fpm and MariaDB, reachable on loopback only."""

import getpass
import json
import secrets
import shutil
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template
from typing import Self
from urllib.parse import urlsplit

import httpx

from selu_bridge.agent.model import Model
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.ports import free_port
from selu_bridge.demo import downloads
from selu_bridge.demo.cache import Say
from selu_bridge.demo.programs import Program, find_programs
from selu_bridge.local.daemon import Daemon, accepts
from selu_bridge.plugin_zip import write_plugin_zip

_FILES = Path(__file__).with_name("files")


@dataclass(frozen=True)
class User:
    """A WordPress user of the site, with their passwords."""

    login: str
    password: str
    app_password: str


class Site:
    """A WordPress site with the plugin. It runs for as long as its `with` block lasts."""

    def __init__(
        self, folder: Path, say: Say, *, with_adapter: bool = True, plugin_zip: Path | None = None
    ) -> None:
        self.folder = folder.absolute()
        self.root = self.folder / "wordpress"
        self.debug_log = self.folder / "debug.log"
        self.mail_log = self.folder / "mail.log"
        self.users: dict[str, User] = {}
        self.daemons: dict[str, Daemon] = {}
        self._say = say
        self._plugin_zip = plugin_zip
        self._programs = find_programs(say)
        self._wordpress = downloads.wordpress(say)
        self._adapter = downloads.mcp_adapter(say) if with_adapter else None
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self.mcp_url = f"{self.url}/wp-json/mcp/selu-bridge"
        self._running = ExitStack()

    @property
    def has_adapter(self) -> bool:
        return self._adapter is not None

    def __enter__(self) -> Self:
        with self._running:
            self._start()
            self._running = self._running.pop_all()
        return self

    def __exit__(self, *_error: object) -> None:
        self._running.close()

    def run_php(self, script: Path, *arguments: Path, given: str = "") -> str:
        """Runs a script on the command line, with WordPress's folder as its first argument."""
        try:
            return self._programs.php.run(script, self.root, *arguments, given=given)
        except BridgeError as error:
            logged = self.debug_log.read_text(errors="replace") if self.debug_log.exists() else ""
            raise BridgeError(f"{script.name} failed.\n{logged[-2000:] or error}") from error

    def connect(self, url: str, token: str) -> None:
        self.run_php(_FILES / "connect.php", given=f"{url}\n{token}\n")

    def run_cron(self) -> None:
        """Starts the events that are due, as a server's cron line would."""
        with suppress(httpx.HTTPError):
            httpx.get(f"{self.url}/wp-cron.php", timeout=1, trust_env=False)

    def add_front_page(self) -> None:
        self.run_php(_FILES / "front-page.php")

    def set_assistant(self, model: Model) -> None:
        """Puts the model behind the chat, and lets the site reach its host."""
        self.run_php(_FILES / "assistant.php", given=json.dumps(asdict(model)))
        (self.folder / "model-host").write_text(urlsplit(model.base_url.strip()).hostname or "")

    def _start(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        # Not in the site's folder: a socket's path holds only about 100 characters.
        run = Path(
            self._running.enter_context(tempfile.TemporaryDirectory(prefix="selu-", dir="/tmp"))
        )
        version = downloads.wordpress_version(self._wordpress)
        self._say(f"Starting WordPress {version} with MariaDB, PHP and nginx")
        # A plain path, as MariaDB's installer and the servers' configuration fail on odd ones.
        (run / "site").symlink_to(self.folder)
        database = self._start_database(run)
        self._lay_out_files(run)
        fpm = ["--nodaemonize", "--allow-to-run-as-root", f"--fpm-config={run}/php-fpm.conf"]
        nginx = ["-p", str(run), "-e", "stderr", "-c", "nginx.conf"]
        for daemon in (
            database,
            self._daemon("php-fpm", self._programs.php_fpm, fpm, run / "php.sock"),
            self._daemon("nginx", self._programs.nginx, nginx, self._port),
        ):
            daemon.wait_until_ready()
        plugin = self._plugin_zip or write_plugin_zip(run / "selu-bridge.zip")
        self.run_php(_FILES / "install.php")
        users = self.run_php(_FILES / "seed.php", plugin)
        self.users = {name: User(**user) for name, user in json.loads(users).items()}

    def _start_database(self, run: Path) -> Daemon:
        data = run / "site/database"
        options = [f"--user={getpass.getuser()}", "--innodb-log-file-size=16M", f"--tmpdir={run}"]
        if not data.exists():
            draft = data.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            # No password: only we can open the folder that its socket lies in.
            fresh = ["--auth-root-authentication-method=normal", "--skip-test-db", "--force"]
            self._programs.mariadb_install.run(f"--datadir={draft}", *options, *fresh)
            draft.rename(data)
        (run / "init.sql").write_text("CREATE DATABASE IF NOT EXISTS wordpress;\n")
        options += [f"--datadir={data}", f"--socket={run}/db.sock", f"--init-file={run}/init.sql"]
        options += [f"--pid-file={run}/db.pid", "--skip-networking"]
        return self._daemon("mariadb", self._programs.mariadb, options, run / "db.sock")

    def _lay_out_files(self, run: Path) -> None:
        if not (self.root / "wp-config.php").exists():
            shutil.copytree(self._wordpress, self.root, dirs_exist_ok=True)
        if self._adapter:
            plugins = self.root / "wp-content/plugins"
            shutil.copytree(self._adapter, plugins / "mcp-adapter", dirs_exist_ok=True)
        (self.root / "wp-content/mu-plugins").mkdir(exist_ok=True)
        # The name must stay, or a site that was kept with --state would get a second copy.
        installed = self.root / "wp-content/mu-plugins/stay-home.php"
        shutil.copy(_FILES / "no-outside-requests.php", installed)
        shutil.copy(_FILES / "wp-config.php", self.root)
        salt = self.folder / "salt"
        if not salt.exists():
            salt.write_text(secrets.token_hex(32))
        settings = {"url": self.url, "socket": str(run / "db.sock"), "salt": salt.read_text()}
        (self.folder / "wp-config.json").write_text(json.dumps(settings))
        values = {"run": run, "port": self._port, "user": getpass.getuser()}
        for name in ("php-fpm.conf", "nginx.conf"):
            (run / name).write_text(Template((_FILES / name).read_text()).safe_substitute(values))

    def _daemon(self, name: str, program: Program, options: list[str], at: Path | int) -> Daemon:
        command, log = [*program.command, *options], self.folder / f"{name}.log"
        daemon = self.daemons[name] = Daemon(command, program.environment, log, lambda: accepts(at))
        self._running.callback(daemon.stop)
        return daemon
