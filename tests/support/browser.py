"""Finds or installs Chromium from the system's packages, and launches it for Playwright."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from selu_bridge.demo.programs import Program, private_program, private_root


def launch(playwright, folder):
    program, starter = chromium(), folder / "chromium"
    line = [
        sys.executable,
        "-I",
        str(Path(__file__).with_name("without_netlink.py")),
        program.command[0],
    ]
    starter.write_text(f'#!/bin/sh\nexec {shlex.join(line)} "$@"\n')
    starter.chmod(0o755)
    return playwright.chromium.launch(executable_path=starter, env=program.environment)


def is_fault(message):
    """Chromium also logs each error status. Only a missing script, style or image is a fault."""
    if message.text.startswith("Failed to load resource"):
        return bool(
            re.search(r"(\.(js|css|png|svg|woff2)|load-\w+\.php)(\?|$)", message.location["url"])
        )
    return message.type == "error"


def chromium():
    """Prefers the headless shell, which is faster because it draws no browser window."""
    if installed := shutil.which("chromium-headless-shell") or shutil.which("chromium"):
        return Program([installed])
    packages = ["chromium-headless-shell", "chromium-common", "fonts-dejavu-core"]
    root = private_root("Chromium-headless-shell", lambda _: packages, print)
    fonts = root / "fonts.conf"
    folders = f"<dir>{root}/usr/share/fonts</dir><cachedir>{root}/font-cache</cachedir>"
    fonts.write_text(f"<fontconfig>{folders}</fontconfig>")
    program = private_program(root, "usr/lib/chromium/*headless?shell", FONTCONFIG_FILE=str(fonts))
    libraries = [program.variables["LD_LIBRARY_PATH"], *map(str, root.glob("usr/lib/*/pulseaudio"))]
    variables = {**program.variables, "LD_LIBRARY_PATH": os.pathsep.join(libraries)}
    return Program(program.command, variables)
