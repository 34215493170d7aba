"""The real WP-CLI, on the same PHP as a test's site."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from support.stacks.parts import placed


def write_wp(site, folder):
    """Writes an executable `wp` into the folder. With `--path` it works on any test site.

    Skips the test if the cache has no WP-CLI.
    """
    php = site._programs.php
    # An unpacked PHP names each of its extensions, and WP-CLI needs one more.
    named = [part for part in php.command if part.startswith("extension=")]
    phar = ["-d", f"{Path(named[0]).with_name('phar.so')}"] if named else []
    # Keeping the compiled files halves the time of each run.
    (folder / "opcache").mkdir(parents=True, exist_ok=True)
    cache = ["enable_cli=1", "file_cache_only=1", f"file_cache={folder / 'opcache'}"]
    options = [*phar, *(part for setting in cache for part in ("-d", f"opcache.{setting}"))]
    variables = {**php.variables, "WP_CLI_ALLOW_ROOT": "1", "WP_CLI_CONFIG_PATH": os.devnull}
    settings = [f"{name}={value}" for name, value in variables.items()]
    command = ["env", *settings, *php.command, *options, str(placed("wp-cli") / "wp")]
    wp = folder / "wp"
    wp.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    wp.chmod(0o755)
    return wp


class Wp:
    """Runs `wp selu-bridge` on one site."""

    def __init__(self, site, folder):
        self.command = [write_wp(site, folder), f"--path={site.root}", "selu-bridge"]

    def run(self, line, given=""):
        return subprocess.run(
            [*self.command, *shlex.split(line)], input=given.encode(), capture_output=True
        )

    def __call__(self, line, given=""):
        """The standard output of a command that must succeed."""
        done = self.run(line, given)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
        return done.stdout.decode()

    def json(self, line):
        return json.loads(self(f"{line} --format=json"))

    def error(self, line, given=""):
        """The standard error of a command that must fail."""
        done = self.run(line, given)
        assert done.returncode == 1, (done.stdout + done.stderr).decode()
        return done.stderr.decode()
