"""Finds PHP, MariaDB and nginx on this machine, or gets private copies through apt."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from selu_bridge.core.environment import cache_folder
from selu_bridge.core.errors import BridgeError
from selu_bridge.demo.cache import Say, cached
from selu_bridge.images.apt import Apt, has_apt, private_apt

_SEARCH_PATH = os.pathsep.join([os.environ.get("PATH", ""), "/usr/local/sbin", "/usr/sbin"])
_PHP_PACKAGES = ("cli", "fpm", "common", "opcache", "mysql", "curl", "xml", "mbstring")
_PHP_PROBE = (
    "if (PHP_VERSION_ID >= 80100 && extension_loaded('mysqli') && extension_loaded('curl')"
    " && extension_loaded('dom')) echo PHP_MAJOR_VERSION, '.', PHP_MINOR_VERSION;"
)
# In the order in which they must be loaded.
PHP_EXTENSIONS = (
    "mysqlnd", "mysqli", "curl", "ctype", "fileinfo", "iconv", "mbstring", "tokenizer", "posix",
    "xml", "dom", "simplexml", "xmlreader",
)  # fmt: skip


@dataclass(frozen=True)
class Program:
    """A command, with the environment variables that it needs."""

    command: list[str]
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def environment(self) -> dict[str, str]:
        inherited = {name: os.environ[name] for name in ("HOME", "TMPDIR") if name in os.environ}
        return {"PATH": _SEARCH_PATH, "LC_ALL": "C", **inherited, **self.variables}

    def run(self, *arguments: str | Path, given: str = "") -> str:
        done = subprocess.run(
            [*self.command, *arguments],
            input=given,
            capture_output=True,
            errors="replace",
            env=self.environment,
        )
        if done.returncode:
            output = f"{done.stdout}\n{done.stderr}".strip()[-3000:]
            raise BridgeError(f"{Path(self.command[0]).name} failed:\n{output}")
        return done.stdout


@dataclass(frozen=True)
class Programs:
    """The programs that a site runs on."""

    php: Program
    php_fpm: Program
    mariadb: Program
    mariadb_install: Program
    nginx: Program


def find_programs(say: Say) -> Programs:
    php, mariadb, nginx = _system_php(), _system_mariadb(), _system("nginx")
    if not has_apt():
        needs = {
            "PHP 8.1 or newer with php-fpm and the mysqli, curl and xml extensions": php,
            "the MariaDB server": mariadb,
            "nginx": nginx,
        }
        if missing := [name for name, found in needs.items() if not found]:
            raise BridgeError(
                f"There is no apt here. Install {'; '.join(missing)}; then try again."
            )
    return Programs(
        *(php or private_php(private_root("PHP", php_packages, say))),
        *(mariadb or _private_mariadb(say)),
        nginx or private_program(private_root("nginx", lambda _: ["nginx"], say), "usr/sbin/nginx"),
    )


def private_root(name: str, packages: Callable[[Apt], list[str]], say: Say) -> Path:
    def unpack(root: Path) -> None:
        say(f"Installing {name} from the system's packages, into {cache_folder()} only")
        with private_apt() as apt:
            apt.unpack(packages(apt), root, with_dependencies=True)

    return cached(name.lower(), unpack)


def private_program(root: Path, pattern: str, *arguments: str, **variables: str) -> Program:
    libraries = [*root.glob("usr/lib/*-linux-*"), *root.glob("lib/*-linux-*"), root / "usr/lib"]
    variables["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, libraries))
    found = next(root.glob(pattern), None)
    if found is None:
        raise BridgeError(f"{root} lacks {pattern}. Delete that folder and try again.")
    return Program([str(found), *arguments], variables)


def _system(*names: str) -> Program | None:
    paths = (shutil.which(name, path=_SEARCH_PATH) for name in names)
    return next((Program([path]) for path in paths if path), None)


def _system_php() -> tuple[Program, Program] | None:
    php = _system("php")
    version = php.run("-r", _PHP_PROBE) if php else ""
    fpm = _system(f"php-fpm{version}", "php-fpm") if version else None
    return (php, fpm) if php and fpm else None


def _system_mariadb() -> tuple[Program, Program] | None:
    server, installer = _system("mariadbd"), _system("mariadb-install-db")
    if not server or not installer:
        return None
    return Program([*server.command, "--no-defaults"]), Program(
        [*installer.command, "--no-defaults"]
    )


def php_packages(apt: Apt) -> list[str]:
    default = re.search(r"^Depends: .*?(php\d+\.\d+)-cli", apt.describe("php-cli"), re.MULTILINE)
    if default is None:
        raise BridgeError("apt finds no php-cli. Check the network and the system's apt sources.")
    return [name for part in _PHP_PACKAGES if apt.describe(name := f"{default[1]}-{part}")]


def php_options(root: Path, *more_extensions: str) -> list[str]:
    """Makes an unpacked PHP load its own extensions, and none of the system's settings."""
    modules = {file.stem: file for file in root.glob("usr/lib/php/*/*.so")}
    wanted = (*PHP_EXTENSIONS, *more_extensions)
    settings = [f"extension={modules[name]}" for name in wanted if name in modules]
    settings += [f"zend_extension={modules['opcache']}"] if "opcache" in modules else []
    return ["-n", *(part for setting in settings for part in ("-d", setting))]


def private_php(root: Path, *more_extensions: str) -> tuple[Program, Program]:
    options = php_options(root, *more_extensions)
    return (
        private_program(root, "usr/bin/php[0-9]*", *options),
        private_program(root, "usr/sbin/php-fpm[0-9]*", *options),
    )


def _private_mariadb(say: Say) -> tuple[Program, Program]:
    root = private_root("MariaDB", lambda _: ["mariadb-server-core", "mariadb-client-core"], say)
    options = ("--no-defaults", f"--basedir={root}/usr")
    return (
        private_program(root, "usr/sbin/mariadbd", *options),
        private_program(root, "usr/bin/mariadb-install-db", *options),
    )
