"""Measures CPU time and memory at a usual size of each input, and at ten times it.

Arguments choose the rows whose names contain one of them.
"""

import sys

from growth_rows import archives, calls, examples, mcp_servers, wordpress
from growth_rows.measuring import Row
from testbed import Testbed

FACTOR = 10


def shown(milliseconds: float) -> str:
    return f"{milliseconds:,.0f}" if milliseconds >= 10 else f"{milliseconds:.2g}"


def line(row: Row) -> str:
    ms, memory = row.cost(row.usual_size)
    more_ms, more_memory = row.cost(row.usual_size * FACTOR)
    times = f"{shown(ms)} | {shown(more_ms)} | {more_ms / ms:.1f}"
    return f"| {row.name} | {row.usual_size:,} | {times} | {memory:.1f} | {more_memory:.1f} |"


def main() -> None:
    print(f"| Input | Usual size | CPU ms | At {FACTOR} times | Ratio | MiB | At {FACTOR} times |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with Testbed() as testbed:
        in_python = [*calls.ROWS, *archives.ROWS, *mcp_servers.ROWS, *examples.ROWS]
        for row in [*in_python, *wordpress.rows(testbed)]:
            if any(word in row.name for word in sys.argv[1:] or [""]):
                print(line(row), flush=True)


if __name__ == "__main__":
    main()
