"""The tests' WordPress site, with some of its parts exchanged."""

import getpass
import shutil
from dataclasses import replace

from selu_bridge.core.environment import cache_folder
from support.stacks import parts
from support.stacks.adapters import write_bundler
from support.wordpress import PHP, WordPress


class StackSite(WordPress):
    """`stack` names the parts that differ from the demo's. `plugin.PARTS` lists them."""

    def __init__(self, folder, stack, **options):
        super().__init__(folder, print, **options)
        self.stack = stack
        if "wordpress-6.9" in stack:
            self._wordpress = parts.placed("wordpress-6.9")
        if "newest-php" in stack:
            self._use_php(*parts.newest_php())
        elif {"redis", "sqlite-driver"} & stack:
            self._use_php(*parts.php_with_redis_and_sqlite())

    def _use_php(self, php, php_fpm):
        self._programs = replace(self._programs, php=php, php_fpm=php_fpm)

    def _start_database(self, run):
        if "mysql" not in self.stack:
            return super()._start_database(run)
        mysql = parts.mysql()
        options = [f"--user={getpass.getuser()}", f"--datadir={run}/site/database"]
        options += [f"--tmpdir={run}", "--skip-log-bin", "--performance-schema=OFF"]
        mysql.run("--initialize-insecure", *options)
        (run / "init.sql").write_text("CREATE DATABASE IF NOT EXISTS wordpress;\n")
        options += [f"--socket={run}/db.sock", f"--init-file={run}/init.sql"]
        options += [f"--pid-file={run}/db.pid", "--skip-networking", "--mysqlx=OFF"]
        # Tests find the database under this name, whichever it is.
        return self._daemon("mariadb", mysql, options, run / "db.sock")

    def _lay_out_files(self, run):
        super()._lay_out_files(run)
        if "redis" in self.stack:
            self._add_redis(run / "redis.sock")
        if "prefixed-adapter" in self.stack:
            write_bundler(self.root / "wp-content/mu-plugins/hosting", "prefixed")

    def _add_redis(self, socket):
        options = ["--port", "0", "--unixsocket", str(socket), "--save", ""]
        self._daemon("redis", parts.redis_server(), options, socket).wait_until_ready()
        real = cache_folder() / "redis-cache/includes/object-cache.php"
        drop_in = real if real.exists() else PHP / "object-cache.php"
        shutil.copy(drop_in, self.root / "wp-content")
        # At the top, where cache plugins write theirs.
        settings = f"define( 'WP_REDIS_SCHEME', 'unix' ); define( 'WP_REDIS_PATH', '{socket}' );"
        config = self.root / "wp-config.php"
        config.write_text(config.read_text().replace("<?php", f"<?php\n{settings}", 1))
