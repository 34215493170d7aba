"""Where the parts of other stacks come from: package registries, or a folder in the cache."""

import shutil
import subprocess

import pytest

from selu_bridge.core.environment import cache_folder
from selu_bridge.demo.cache import cached
from selu_bridge.demo.downloads import DEBIAN_SUITE
from selu_bridge.demo.programs import (
    Program,
    php_options,
    php_packages,
    private_php,
    private_program,
    private_root,
)
from selu_bridge.images.apt import has_apt, private_apt

# In the order in which they must be loaded.
_MORE_EXTENSIONS = ("igbinary", "redis", "pdo", "pdo_sqlite", "sqlite3")


def is_placed(name):
    return (cache_folder() / name).is_dir()


def placed(name):
    """A folder that no registry has, so a developer puts it into the cache."""
    if not is_placed(name):
        pytest.skip(f"needs {cache_folder() / name}, which docs/development.md describes")
    return cache_folder() / name


def _need_apt(part):
    if not has_apt():
        pytest.skip(f"needs apt, to fetch {part}")


def _redis_and_sqlite():
    _need_apt("Redis and PHP's extensions")
    more = ["php-redis", "php-igbinary", "php-sqlite3", "redis-server", "redis-tools"]
    return private_root("PHP-Redis-SQLite", lambda apt: [*php_packages(apt), *more], print)


def redis_server():
    return private_program(_redis_and_sqlite(), "usr/bin/redis-server")


def php_with_redis_and_sqlite():
    return private_php(_redis_and_sqlite(), *_MORE_EXTENSIONS)


def newest_php():
    """The PHP of Debian's experimental suite, run by the loader and libraries of its testing one."""

    def unpack(root):
        with private_apt(DEBIAN_SUITE) as apt:
            apt.ignore_what_is_installed()
            apt.unpack(php_packages(apt), root, with_dependencies=True)
        shutil.rmtree(root / "usr/lib/php")
        for program in root.glob("usr/*bin/php*"):
            program.unlink()
        with private_apt("experimental") as apt:
            apt.unpack(php_packages(apt), root, with_dependencies=False)

    _need_apt("the newest PHP")
    root = cached("php-newest", unpack)
    loader = next(root.glob("usr/lib/*-linux-*/ld-linux*"))
    start = [str(loader), "--library-path", str(loader.parent)]
    return tuple(
        Program([*start, str(next(root.glob(pattern))), *php_options(root)])
        for pattern in ("usr/bin/php[0-9]*", "usr/sbin/php-fpm[0-9]*")
    )


def mysql():
    def install(folder):
        channel = ["--override-channels", "-c", "conda-forge"]
        command = ["micromamba", "create", "-qyp", folder / "env", *channel, "mysql-server=8.4"]
        subprocess.run(command, check=True)

    if not (is_placed("mysql-8.4") or shutil.which("micromamba")):
        pytest.skip("needs micromamba, to fetch MySQL")
    home = cached("mysql-8.4", install) / "env"
    return Program([str(home / "bin/mysqld"), "--no-defaults", f"--basedir={home}"])
