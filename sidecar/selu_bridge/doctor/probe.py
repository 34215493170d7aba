"""A script that runs in a temporary container and prints the restrictions that it finds."""

import json
import os
import socket
import sys
from pathlib import Path


def cgroup_value(*names: str) -> str:
    """Reads the first of these cgroup files that exists. Versions 2 and 1 name them differently."""
    files = (Path("/sys/fs/cgroup", name) for name in names)
    return next((file.read_text().split()[0] for file in files if file.exists()), "")


def reaches(port: str) -> bool:
    try:
        socket.create_connection((sys.argv[1], int(port)), timeout=2).close()
    except OSError:
        return False
    return True


def facts() -> dict[str, object]:
    lines = Path("/proc/self/status").read_text().splitlines()
    status = {name: text.strip() for name, _, text in (line.partition(":") for line in lines)}
    return {
        "uid": os.getuid(),
        "capabilities": int(status["CapBnd"], 16),
        "no_new_privileges": status.get("NoNewPrivs") == "1",
        "seccomp": status.get("Seccomp") == "2",
        "read_only": bool(os.statvfs("/").f_flag & os.ST_RDONLY),
        "memory": cgroup_value("memory.max", "memory/memory.limit_in_bytes"),
        "processes": cgroup_value("pids.max", "pids/pids.max"),
        "cpu": cgroup_value("cpu.max", "cpu/cpu.cfs_quota_us"),
        "proxy": reaches(sys.argv[2]),
        "host": reaches(sys.argv[3]),
    }


if __name__ == "__main__":
    print(json.dumps(facts()))
