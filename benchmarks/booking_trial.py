"""Counts how many of ten booking requests a language model gets right.

Usage: python benchmarks/booking_trial.py MODEL BASE_URL
"""

import asyncio
import datetime as dt
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from selu_bridge.agent.wordpress import WordPress
from selu_bridge.core.environment import EXAMPLES
from selu_bridge.demo.scenario import CUSTOMERS, expose
from selu_bridge.demo.site import Site
from selu_bridge.local.sidecar import Sidecar

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# The request, and the weekday, time and service of its booking. Without a time, any will do.
REQUESTS = [
    ("Book me an inspection next Tuesday", "Tuesday", None, "inspection"),
    ("Book an inspection on Wednesday at 10:00", "Wednesday", "10:00", "inspection"),
    ("I need a repair on Thursday at 2 pm", "Thursday", "14:00", "repair"),
    ("Please book a tyre change for {Tuesday} at 11:00", "Tuesday", "11:00", "tyre_change"),
    ("Book a brake service on {Wednesday}, 15:00", "Wednesday", "15:00", "brake_service"),
    ("Get me the earliest repair slot on Wednesday", "Wednesday", "09:00", "repair"),
    ("My brakes squeak. Book them in for Tuesday at 4 pm", "Tuesday", "16:00", "brake_service"),
    ("Reserve Thursday at 9 for new tyres", "Thursday", "09:00", "tyre_change"),
    ("Book a repair for any time on {Thursday}", "Thursday", None, "repair"),
    ("Can you book my yearly inspection for Tuesday at noon?", "Tuesday", "12:00", "inspection"),
]
NAME = "Demo customer"


async def is_right(
    site: Site, options: list[str], request: tuple[str, str, str | None, str]
) -> bool:
    wish, weekday, time, service = request
    week = (dt.datetime.now().astimezone().date() + dt.timedelta(days=n) for n in range(1, 8))
    dates = {DAYS[day.weekday()]: str(day) for day in week}
    wish = f"My name is {NAME}. {wish.format(**dates)}"
    print(f"\n{wish}", flush=True)
    user = site.users["customer"]
    login = {"SELU_BRIDGE_WP_USER": user.login, "SELU_BRIDGE_WP_PASSWORD": user.app_password}
    command = ["-m", "selu_bridge", "agent", wish, "--site", site.url, "--yes", *options]
    await asyncio.to_thread(subprocess.run, [sys.executable, *command], env=os.environ | login)

    async with WordPress(site.url, "admin", site.users["admin"].app_password) as admin:
        listed, _ = await admin.call("bike-workshop__list_appointments", {})
        made = listed["result"]["appointments"]
        for booking in made:
            number = {"booking_number": booking["booking_number"]}
            await admin.call("bike-workshop__cancel_appointment", number)
    found = [(one["date"], time and one["time"], one["service"], one["name"]) for one in made]
    return found == [(dates[weekday], time, service, NAME)]


async def trial(site: Site, options: list[str]) -> None:
    async with WordPress(site.url, "admin", site.users["admin"].app_password) as admin:
        await admin.request("POST", "/sync")
        await expose(admin, "released", CUSTOMERS, "free-slots", "book-appointment")
        await expose(
            admin, "released", ["administrator"], "cancel-appointment", "list-appointments"
        )
    right = 0
    for request in REQUESTS:
        was_right = await is_right(site, options, request)
        right += was_right
        print("RIGHT" if was_right else "WRONG", flush=True)
    print(f"\n{right} of {len(REQUESTS)} ended with exactly the booking that was asked for.")


def main(model: str, base_url: str) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder, "site"), print) as site,
        Sidecar(Path(folder, "sidecar"), [EXAMPLES / "bike-workshop"], "process") as sidecar,
    ):
        site.connect(sidecar.url, sidecar.token)
        asyncio.run(trial(site, ["--model", model, "--base-url", base_url]))


if __name__ == "__main__":
    main(*sys.argv[1:])
