"""Times whole requests to a site, one at a time."""

import datetime as dt
import os
import signal
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from statistics import median

import httpx
from site_client import DAY, AdminClient, open_days
from testbed import Testbed, container_of, process_id
from timing import Row, Sample, medians, since

from selu_bridge.runtimes.docker import engine

ROUNDS = 300
# Runs in the workshop's container. Six bookings on each open day, back from the last day.
_FILL_DIARY = """
import datetime as dt, itertools, pathlib, sys
from diary import Booking, open_diary
days = (dt.date.fromisoformat(sys.argv[1]) - dt.timedelta(n) for n in itertools.count())
slots = ((day, hour * 60) for day in days if 0 < day.weekday() < 6 for hour in range(9, 15))
with open_diary(pathlib.Path("/data")) as diary:
    for n, slot in zip(range(int(sys.argv[2])), slots):
        diary.save(Booking(*slot, 60, "1", f"Customer {n}", "repair", str(n % 5000 + 100)))
"""


def _bookings() -> Callable[[], object]:
    slots = ((day, f"{hour:02}:00") for day in open_days() for hour in range(9, 17))
    return (
        {"date": str(day), "time": time, "name": "A customer", "service": "repair"}
        for day, time in slots
    ).__next__


async def warm(testbed: Testbed) -> list[Row]:
    site = testbed.site(testbed.echo(), testbed.workshop())
    admin = AdminClient(site)
    token, password = admin.as_agents()
    native = admin.read("bench/read")
    pairs = {
        "Warm reading call, core's route": [admin.read("echo/read"), native],
        "Warm reading call, our route": [admin.tool("echo__read"), native],
        "A native ability that asks for `/healthz`": [admin.read("bench/hop"), native],
        "A native ability that forwards the call unchecked": [admin.read("bench/forward"), native],
        "Warm writing call": [admin.write("echo/write"), admin.write("bench/write")],
        "`free_slots`, on a full day": [admin.tool("bike-workshop__free_slots"), native],
        "`book_appointment`": [admin.tool("bike-workshop__book_appointment", _bookings()), native],
    }
    if site.has_adapter:
        pairs["Warm reading call, MCP"] = [
            admin.mcp("echo__read"),
            admin.mcp("bench-read", "native"),
        ]
    signed_in = {
        "A call with an OAuth token": [one.tool("echo__read") for one in (token, password)]
    }
    return [
        *await _pairs("native PHP ability", pairs, ROUNDS),
        *await _pairs("with an agent password", signed_in, ROUNDS),
    ]


async def _pairs(baseline: str, pairs: dict[str, list[Sample]], rounds: int) -> list[Row]:
    """Each pair is the work and its baseline, which several may share."""
    p50 = await medians({one: one for pair in pairs.values() for one in pair}, rounds)
    return [Row(name, baseline, p50[work], p50[other]) for name, (work, other) in pairs.items()]


async def tools(testbed: Testbed) -> list[Row]:
    sites = [testbed.site(testbed.echo(count)) for count in (1000, 5)]
    admins = list(map(AdminClient, sites))
    pairs = {
        "A call with 1,000 tools, core's route": [admin.read("echo/read") for admin in admins],
        "A call with 1,000 tools, our route": [admin.tool("echo__read") for admin in admins],
    }
    if sites[0].has_adapter:
        pairs["A call with 1,000 tools, MCP Adapter"] = [a.mcp("echo__read") for a in admins]
    return await _pairs("with 5", pairs, ROUNDS // 2)


async def unrelated(testbed: Testbed) -> list[Row]:
    admin = AdminClient(testbed.site(testbed.echo(1000)))
    both = [{}, {"Without-Plugin": "1"}]
    pairs = {
        "Unrelated REST route, with 1,000 tools": [
            admin.rest("/wp/v2/users/me", b'"id"', one) for one in both
        ],
        "Front-end page, with 1,000 tools": [admin.get("/", b"</html>", one) for one in both],
    }
    return await _pairs("plugin inactive", pairs, ROUNDS)


async def hung(testbed: Testbed) -> list[Row]:
    """Loads the front page for five seconds from the moment when a dozen calls arrive."""
    sidecar = testbed.sidecar(testbed.echo())
    site = testbed.site(served_by=sidecar)
    admin = AdminClient(site)
    page, call = admin.get("/", b"</html>", {}), admin.tool("echo__read")
    url = f"{site.url}/wp-json/selu-bridge/v1/tools/echo__read"
    client = httpx.Client(
        auth=("admin", site.users["admin"].app_password), timeout=60, trust_env=False
    )
    usual: list[float] = []
    during: list[list[float]] = []
    with client, ThreadPoolExecutor(12) as threads:
        for _ in range(11):
            await call()
            usual += [await page() for _ in range(30)]
            os.kill(process_id(sidecar), signal.SIGSTOP)
            calls = [threads.submit(client.post, url, json=DAY) for _ in range(12)]
            began, times = time.perf_counter(), []
            while since(began) < 5000:
                times.append(await page())
            during.append(times)
            os.kill(process_id(sidecar), signal.SIGCONT)
            wait(calls)
    figures = {
        "Front page, with the sidecar hung and a dozen calls": median(map(median, during)),
        "Its slowest load, as the calls arrive": median(map(max, during)),
    }
    return [Row(name, "usual front page", ms, median(usual)) for name, ms in figures.items()]


async def ledger(testbed: Testbed) -> list[Row]:
    admins = [
        AdminClient(testbed.site(testbed.workshop(), ledger_rows=n)) for n in (1_000_000, 1000)
    ]
    long_ago = dt.datetime.now(dt.UTC).date() - dt.timedelta(days=70)
    views = {
        "": "",
        ", for a rare tool": "&tool=bike-workshop/week-load",
        ", for failures": "&state=failed",
        ", ten weeks back": f"&until={long_ago}",
    }
    pairs = {
        f"Ledger screen with 1,000,000 rows{which}": [
            admin.screen(f"page=selu-bridge-activity{query}", b"selu-bridge-state")
            for admin in admins
        ]
        for which, query in views.items()
    }
    pairs["`book_appointment` with 1,000,000 rows"] = [
        admin.tool("bike-workshop__book_appointment", _bookings()) for admin in admins
    ]
    return await _pairs("with 1,000", pairs, ROUNDS // 6)


async def diary(testbed: Testbed) -> list[Row]:
    """The day and the week that are asked for have the same bookings in both diaries."""
    admins, last_day = [], dt.date.fromisoformat(DAY["date"]) + dt.timedelta(days=7)
    for bookings in (100_000, 100):
        sidecar = testbed.sidecar(testbed.workshop())
        admins.append(AdminClient(testbed.site(served_by=sidecar)))
        await admins[-1].tool("bike-workshop__free_slots")()
        with engine.connect() as api:
            fill = ["python", "-c", _FILL_DIARY, str(last_day), str(bookings)]
            job = api.exec_create(container_of(sidecar)["Id"], fill)
            if failure := api.exec_start(job["Id"]):
                raise SystemExit(failure.decode())
    week = f"page=selu-bridge-view-bike-workshop&span=week&day={DAY['date']}"
    pairs = {
        "Free times with 100,000 bookings": [a.tool("bike-workshop__free_slots") for a in admins],
        "The week's view with 100,000 bookings": [a.screen(week, b"Customer ") for a in admins],
    }
    search = "page=selu-bridge-view-bike-workshop&view=list&filter%5Bsearch%5D=Customer+99"
    searches = {"A search in 100,000 bookings": [a.screen(search, b"Customer 99<") for a in admins]}
    return await _pairs("with 100", pairs, ROUNDS // 3) + await _pairs("with 100", searches, 5)
