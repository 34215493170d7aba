"""Times whole requests to a site, one at a time."""

import asyncio
import base64
import datetime as dt
import http.client
import itertools
import json
import os
import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from statistics import median
from urllib.parse import urlsplit

import httpx
from testbed import Testbed, process_id
from timing import Row, Sample, medians, since

from selu_bridge.demo.site import Site

ROUNDS = 300
# So that what a call does after its answer cannot slow the next one.
PAUSE_SECONDS = 0.01
NATIVE = "native PHP ability"


def open_days() -> Iterator[dt.date]:
    days = (dt.datetime.now(dt.UTC).date() + dt.timedelta(days=n) for n in itertools.count(2))
    return (day for day in days if 0 < day.weekday() < 6 and "01-01" < f"{day:%m-%d}" < "12-25")


DAY = {"date": str(next(open_days()))}


class AdminClient:
    """Sends requests as the site's administrator. Each method returns one to be timed."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._user = site.users["admin"]
        login = base64.b64encode(f"admin:{self._user.app_password}".encode()).decode()
        self._agent = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}

    def get(self, path: str, expected: bytes, headers: dict[str, str]) -> Sample:
        return self._sample(path, None, expected, headers)

    def rest(self, route: str, expected: bytes, headers: dict[str, str]) -> Sample:
        return self.get(f"/wp-json{route}", expected, self._agent | headers)

    def run(self, ability: str) -> Sample:
        route = f"/wp-abilities/v1/abilities/{ability}/run?input%5Bdate%5D={DAY['date']}"
        return self.rest(route, b'{"result"', {})

    def tool(self, name: str, arguments: Callable[[], object] = lambda: DAY) -> Sample:
        path = f"/wp-json/selu-bridge/v1/tools/{name}"
        return self._sample(path, arguments, b'{"result"', self._agent)

    def mcp(self, name: str) -> Sample:
        path, message = "/wp-json/mcp/selu-bridge", {"jsonrpc": "2.0", "id": 1}
        client = {"name": "benchmark", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        greeting = message | {"method": "initialize", "params": hello}
        answer = httpx.post(
            self._site.url + path, json=greeting, headers=self._agent, trust_env=False
        )
        session = {"Mcp-Session-Id": answer.headers["Mcp-Session-Id"]}
        call = message | {"method": "tools/call", "params": {"name": name, "arguments": DAY}}
        return self._sample(path, lambda: call, b'"structuredContent"', self._agent | session)

    def screen(self, query: str, expected: bytes) -> Sample:
        login = {"log": "admin", "pwd": self._user.password}
        jar = httpx.post(f"{self._site.url}/wp-login.php", data=login, trust_env=False).cookies.jar
        cookies = "; ".join(f"{cookie.name}={cookie.value}" for cookie in jar)
        return self.get(f"/wp-admin/admin.php?{query}", expected, {"Cookie": cookies})

    def _sample(
        self, path: str, body: Callable[[], object] | None, expected: bytes, headers: dict[str, str]
    ) -> Sample:
        async def sample() -> float:
            # httpx would add a millisecond to both sides, and so bring every ratio closer to 1.
            connection = http.client.HTTPConnection(urlsplit(self._site.url).netloc)
            sent, began = json.dumps(body()) if body else None, time.perf_counter()
            connection.request("POST" if body else "GET", path, sent, headers)
            answer = connection.getresponse().read()
            milliseconds = since(began)
            connection.close()
            if expected not in answer:
                raise SystemExit(f"{path} failed: {answer[:500]!r}")
            await asyncio.sleep(PAUSE_SECONDS)
            return milliseconds

        return sample


def _bookings() -> Callable[[], object]:
    slots = ((day, f"{hour:02}:00") for day in open_days() for hour in range(9, 17))
    return (
        {"date": str(day), "time": time, "name": "A customer", "service": "repair"}
        for day, time in slots
    ).__next__


async def warm(testbed: Testbed) -> list[Row]:
    admin = AdminClient(testbed.site(testbed.echo(), testbed.workshop()))
    samples = {
        "Warm reading call, core's route": admin.run("echo/read"),
        "Warm reading call, our route": admin.tool("echo__read"),
        "Warm writing call": admin.tool("echo__write"),
        "`free_slots`, on a full day": admin.tool("bike-workshop__free_slots"),
        "`book_appointment`": admin.tool("bike-workshop__book_appointment", _bookings()),
    }
    p50 = await medians(samples | {NATIVE: admin.run("bench/native")}, ROUNDS)
    return [Row(name, NATIVE, p50[name], p50[NATIVE]) for name in samples]


async def _pairs(baseline: str, pairs: dict[str, list[Sample]], rounds: int) -> list[Row]:
    """Each pair is the work and its baseline."""
    samples = {f"{name}{n}": pair[n] for name, pair in pairs.items() for n in (0, 1)}
    p50 = await medians(samples, rounds)
    return [Row(name, baseline, p50[f"{name}0"], p50[f"{name}1"]) for name in pairs]


async def tools(testbed: Testbed) -> list[Row]:
    sites = [testbed.site(testbed.echo(count)) for count in (1000, 5)]
    admins = list(map(AdminClient, sites))
    pairs = {
        "A call with 1,000 tools, core's route": [admin.run("echo/read") for admin in admins],
        "A call with 1,000 tools, our route": [admin.tool("echo__read") for admin in admins],
    }
    if sites[0].has_adapter:
        pairs["A call with 1,000 tools, MCP Adapter"] = [a.mcp("echo__read") for a in admins]
    return await _pairs("with 5", pairs, ROUNDS // 2)


async def unrelated(testbed: Testbed) -> list[Row]:
    admin = AdminClient(testbed.site(testbed.workshop()))
    both = [{}, {"Without-Plugin": "1"}]
    pairs = {
        "Unrelated REST route": [admin.rest("/wp/v2/users/me", b'"id"', one) for one in both],
        "Front-end page": [admin.get("/", b"</html>", one) for one in both],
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
