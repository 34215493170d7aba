"""Creates and removes the pods' cgroup, which does not end with the namespaces."""

from pathlib import Path

_ROOT = Path("/sys/fs/cgroup")


def _hierarchies():
    if (_ROOT / "cgroup.procs").exists():
        return [_ROOT]
    return {procs.parent.resolve() for procs in _ROOT.glob("*/cgroup.procs")}


def make(name):
    for hierarchy in _hierarchies():
        (hierarchy / name).mkdir()


def remove(name):
    for hierarchy in _hierarchies():
        for group in sorted((hierarchy / name).glob("**/"), reverse=True):
            group.rmdir()
