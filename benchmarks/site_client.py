"""Builds the requests to a site that are timed."""

import asyncio
import base64
import datetime as dt
import http.client
import itertools
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from timing import Sample, since

from selu_bridge.demo.site import Site

# So that what a call does after its answer cannot slow the next one.
PAUSE_SECONDS = 0.01
_RESULT = b'{"result"'


def open_days() -> Iterator[dt.date]:
    days = (dt.datetime.now(dt.UTC).date() + dt.timedelta(days=n) for n in itertools.count(2))
    return (day for day in days if 0 < day.weekday() < 6 and "01-01" < f"{day:%m-%d}" < "12-25")


DAY = {"date": str(next(open_days()))}


def _basic(password: str) -> str:
    return "Basic " + base64.b64encode(f"admin:{password}".encode()).decode()


class AdminClient:
    """Sends requests as the site's administrator. Each method returns one to be timed."""

    def __init__(self, site: Site, authorization: str = "") -> None:
        self._site = site
        self._user = site.users["admin"]
        self._agent = {
            "Authorization": authorization or _basic(self._user.app_password),
            "Content-Type": "application/json",
        }

    def as_agents(self) -> tuple["AdminClient", "AdminClient"]:
        """The same user with an OAuth token, and with an agent password."""
        token, password = self._site.run_php(Path(__file__).with_name("agents.php")).split()
        return AdminClient(self._site, f"Bearer {token}"), AdminClient(self._site, _basic(password))

    def get(self, path: str, expected: bytes, headers: dict[str, str]) -> Sample:
        return self._sample(path, None, expected, headers)

    def rest(self, route: str, expected: bytes, headers: dict[str, str]) -> Sample:
        return self.get(f"/wp-json{route}", expected, self._agent | headers)

    def read(self, ability: str) -> Sample:
        route = f"/wp-abilities/v1/abilities/{ability}/run?input%5Bdate%5D={DAY['date']}"
        return self.rest(route, _RESULT, {})

    def write(self, ability: str) -> Sample:
        path = f"/wp-json/wp-abilities/v1/abilities/{ability}/run"
        return self._sample(path, lambda: {"input": DAY}, _RESULT, self._agent)

    def tool(self, name: str, arguments: Callable[[], object] = lambda: DAY) -> Sample:
        path = f"/wp-json/selu-bridge/v1/tools/{name}"
        return self._sample(path, arguments, _RESULT, self._agent)

    def mcp(self, name: str, server: str = "selu-bridge") -> Sample:
        path, message = f"/wp-json/mcp/{server}", {"jsonrpc": "2.0", "id": 1}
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
