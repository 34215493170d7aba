"""What a fault run reports: its figures for docs/performance.md, and the trace of each call."""

import resource
from collections import Counter, defaultdict


def _ending(answer):
    return (
        "succeeded" if answer.result else {"yes": "refused by the tool"}.get(answer.ran, answer.ran)
    )


def print_figures(run):
    outcomes, connections = run.outcomes.values(), run.connections
    counted = {
        "Calls": (one.tool for one in outcomes),
        "Outcomes": (_ending(one.answer) for one in outcomes),
        "Ledger": (" ".join(filter(None, (row.state, row.code, row.ran))) for row in run.ledger),
        "Runs by version": (one.version for one in run.runs),
        "Other mail": run.other_mail,
    }
    print(f"\n{len(outcomes)} writing calls in {run.seconds:.0f} s, with seed {run.seed}")
    for label, values in counted.items():
        print(f"{label}: {', '.join(f'{n} {what}' for what, n in Counter(values).most_common())}")
    print(
        f"{len(run.diary.history)} changes of the diary, {len(run.mail)} mails about them, "
        f"{len(run.diary.bookings)} bookings at the end, {len(run.notes)} notes, "
        f"{len(run.retried)} calls sent twice\n"
        f"{len(connections)} connections, {sum(one.refreshes for one in connections)} refreshes, "
        f"{sum(one.revoked_at is not None for one in connections)} revocations\n"
        f"The test's own memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MiB\n"
        "| Fault | Times | Longest time until service |"
    )
    for name, outages in sorted(run.outages.items()):
        print(f"| {name} | {len(outages)} | {max(outages):.1f} s |")


def write_traces(run, file):
    """One line for each call, with all that was recorded of it."""
    traces = defaultdict(list)
    for record in [*run.outcomes.values(), *run.ledger, *run.runs, *run.diary.history]:
        traces[record.ticket].append(record)
    with file.open("w") as lines:
        lines.writelines(f"{ticket}: {records}\n" for ticket, records in traces.items())
    print(f"Each call's records are in {file}")
