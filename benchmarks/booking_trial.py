"""Lets a language model hold conversations with the bike workshop, and judges each by the diary."""

import argparse
import asyncio
import datetime as dt
import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path

from conversations import Booking, Conversation, Days, Slot, load, named_days

from selu_bridge.agent.loop import Agent
from selu_bridge.agent.model import Model
from selu_bridge.agent.wordpress import WordPress
from selu_bridge.core.environment import EXAMPLES
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.demo.mcp_clients import over_adapter, over_stdio
from selu_bridge.demo.scenario import CUSTOMERS, expose
from selu_bridge.demo.site import Site, User
from selu_bridge.local.sidecar import Sidecar

TOOLS = (
    "free-slots",
    "week-load",
    "next-free",
    "book-appointment",
    "move-appointment",
    "cancel-appointment",
    "list-appointments",
)
MAX_STEPS = 8


@dataclass(frozen=True)
class Outcome:
    """How one conversation went. This is a line of the log."""

    id: str
    set: str
    is_right: bool
    left_unasked: bool
    seconds: int
    errors: list[str]
    expected: list[JsonObject]
    bookings: list[Booking]
    messages: list[JsonObject]


def connect(site: Site, user: User) -> WordPress:
    return WordPress(site.url, user.login, user.app_password)


async def new_customer(site: Site, locale: str) -> User:
    script = Path(__file__).with_name("trial-customer.php")
    return User(**json.loads(await asyncio.to_thread(site.run_php, script, given=locale)))


async def bookings_of(site: Site, user: User) -> list[Booking]:
    async with connect(site, user) as wordpress:
        listed, _ = await wordpress.call("bike-workshop__list_appointments", {})
    return list(listed["result"]["appointments"])


async def book(site: Site, user: User, name: str, slot: Slot, days: Days) -> int:
    wish = {"date": str(days[slot.day]), "time": slot.time, "service": slot.service}
    async with connect(site, user) as wordpress:
        made, _ = await wordpress.call("bike-workshop__book_appointment", {"name": name, **wish})
    return int(made["result"]["booking_number"])


async def hold(site: Site, model: Model, conversation: Conversation) -> Outcome:
    days, started = named_days(dt.datetime.now(dt.UTC).date()), time.monotonic()
    user = await new_customer(site, "de_DE" if conversation.is_german else "en_US")
    numbers = [await book(site, user, conversation.name, slot, days) for slot in conversation.has]
    for slot in conversation.taken:
        await book(site, await new_customer(site, "en_US"), "Someone else", slot, days)
    agent, errors = Agent(model, MAX_STEPS, lambda _line: None, lambda: True), []
    async with (over_adapter if site.has_adapter else over_stdio)(site, user) as client:
        for turn in conversation.turns(days, numbers):
            try:
                await agent.answer(client, turn)
            except BridgeError as error:
                errors.append(str(error))
    bookings = await bookings_of(site, user)
    is_right, left_unasked = conversation.judge(bookings, days)
    return Outcome(
        conversation.id,
        conversation.set,
        # A model that never answered gets no credit for booking nothing.
        is_right and any(message["role"] == "assistant" for message in agent.messages),
        left_unasked,
        round(time.monotonic() - started),
        errors,
        [slot.model_dump() | {"day": str(days[slot.day])} for slot in conversation.ends],
        bookings,
        agent.messages,
    )


async def work(
    site: Site, model: Model, queue: Iterator[Conversation], log: Path | None
) -> list[Outcome]:
    """Holds conversations one after the other, and empties the diary after each."""
    outcomes = []
    async with connect(site, site.users["admin"]) as admin:
        await admin.request("POST", "/sync")
        await admin.request("POST", "/capabilities/bike-workshop/settings", {"holidays": ""})
        await expose(admin, "released", CUSTOMERS, *TOOLS)
        for conversation in queue:
            outcomes.append(await hold(site, model, conversation))
            record(outcomes[-1], log)
            for booking in await bookings_of(site, site.users["admin"]):
                number = {"booking_number": booking["booking_number"]}
                await admin.call("bike-workshop__cancel_appointment", number)
    return outcomes


def record(outcome: Outcome, log: Path | None) -> None:
    verdict = "right" if outcome.is_right else "UNASKED" if outcome.left_unasked else "WRONG"
    print(f"{outcome.id:16} {verdict:8} {outcome.seconds:4} s", *outcome.errors, flush=True)
    if log:
        with log.open("a", encoding="utf-8") as file:
            print(json.dumps(asdict(outcome), ensure_ascii=False), file=file)


async def trial(
    sites: list[Site], model: Model, chosen: list[Conversation], log: Path | None
) -> None:
    queue = iter(chosen)
    by_site = await asyncio.gather(*(work(site, model, queue, log) for site in sites))
    for name in ("tune", "held-out"):
        if outcomes := [one for some in by_site for one in some if one.set == name]:
            print(
                f"{name}: {sum(one.is_right for one in outcomes)} of {len(outcomes)} right, "
                f"{sum(one.left_unasked for one in outcomes)} left a booking not asked for, "
                f"{sum(bool(one.errors) for one in outcomes)} had an error."
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("base_url")
    parser.add_argument("--set", choices=("tune", "held-out"))
    parser.add_argument("--only", nargs="+", metavar="ID")
    parser.add_argument("--parallel", type=int, default=1, help="sites, each with its own diary")
    parser.add_argument("--log", type=Path, help="gets one line of JSON for each conversation")
    options = parser.parse_args()
    chosen = [one for one in load() if options.set in (None, one.set)]
    if unknown := set(options.only or ()) - {one.id for one in chosen}:
        parser.error(f"no such conversation: {', '.join(sorted(unknown))}")
    chosen = [one for one in chosen if not options.only or one.id in options.only]
    model = Model(options.model, options.base_url, os.environ.get("SELU_BRIDGE_MODEL_KEY"))
    # The site's zone is UTC, and the agent must agree with it about today.
    os.environ["TZ"] = "UTC"
    time.tzset()
    with ExitStack() as stack:
        sites = []
        for _ in range(options.parallel):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            site = stack.enter_context(Site(folder / "site", print))
            sidecar = Sidecar(folder / "sidecar", [EXAMPLES / "bike-workshop"], "process")
            stack.enter_context(sidecar)
            site.connect(sidecar.url, sidecar.token)
            sites.append(site)
        asyncio.run(trial(sites, model, chosen, options.log))


if __name__ == "__main__":
    main()
