"""Serves a copy of the capability `hooked`, which a test may change, with empty storage."""

import shutil

import pytest

from support import FIXTURES


class Hooked:
    def __init__(self, site, folder):
        self.site, self.manifest = site, folder / "manifest.yaml"

    def log(self):
        return self.site.result("admin", "hooked__log")

    def change(self, old="Order desk", new="Changed desk"):
        self.manifest.write_text(self.manifest.read_text().replace(old, new))
        self.site.admin("POST", "/sync")


@pytest.fixture
def ungranted(site, serve, tmp_path):
    folder = shutil.copytree(FIXTURES / "hooked", tmp_path / "hooked")
    serve()
    site.take_mail()
    return Hooked(site, folder)


@pytest.fixture
def hooked(site, ungranted):
    site.release("hooked/order", "hooked/look", "hooked/log")
    return ungranted
