"""Measures each kind of work against its baseline, and prints a table."""

import argparse

import mcp_servers
import through_sidecar
import through_wordpress
import uvloop
from testbed import Testbed
from timing import HEADING

from selu_bridge.runtimes.docker import engine

PARTS = {
    "warm": through_wordpress.warm,
    "hop": through_sidecar.hop,
    "cold": through_sidecar.cold,
    "mcp": mcp_servers.warm,
    "mcp-first": mcp_servers.first,
    "tools": through_wordpress.tools,
    "unrelated": through_wordpress.unrelated,
    "hung": through_wordpress.hung,
    "ledger": through_wordpress.ledger,
    "diary": through_wordpress.diary,
    "memory": through_sidecar.memory,
    "sites": through_sidecar.sites,
}


async def measure(parts: list[str]) -> None:
    print(HEADING)
    for part in parts:
        with Testbed() as testbed:
            print(*await PARTS[part](testbed), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part named {', '.join(unknown)}")
    if reason := engine.why_unusable():
        raise SystemExit(reason)
    uvloop.run(measure(parts))


if __name__ == "__main__":
    main()
