"""Packs the WordPress plugin into a zip file."""

import zipfile
from pathlib import Path

import polib

from selu_bridge.core.environment import LICENCE, PLUGIN_SOURCE

SLUG = "selu-bridge"


def write_plugin_zip(target: Path) -> Path:
    """Writes the zip with compiled translations. The same sources always give the same bytes."""
    if target.is_dir():
        target /= f"{SLUG}.zip"
    files = {file.relative_to(PLUGIN_SOURCE): file for file in PLUGIN_SOURCE.rglob("[!.]*")}
    files[Path("LICENSE")] = LICENCE
    contents = {name: file.read_bytes() for name, file in files.items() if file.is_file()}
    for name in (name for name in files if name.suffix == ".po"):
        contents[name.with_suffix(".mo")] = polib.pofile(files[name]).to_binary()
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in sorted(contents.items()):
            entry = zipfile.ZipInfo(f"{SLUG}/{name.as_posix()}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return target
