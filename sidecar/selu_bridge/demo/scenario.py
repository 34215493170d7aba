"""The demo's scenario: a customer books a bicycle inspection over MCP."""

import asyncio
import datetime as dt
from typing import Any, Protocol

from mcp import Client
from mcp.types import TextContent

from selu_bridge.agent.loop import Agent
from selu_bridge.agent.wordpress import WordPress
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.demo.browser import Browser
from selu_bridge.demo.mcp_clients import by_signing_in, over_adapter, over_stdio
from selu_bridge.demo.site import Site, User
from selu_bridge.demo.stranger import Stranger

EVERYONE = ["administrator", "editor", "author", "contributor", "subscriber", "customer"]
CUSTOMERS = ["administrator", "customer"]
WORKSHOP = "bike-workshop"
BOOKED = "Booking {booking_number}: {service} on {date} at {time}."
REQUEST = "Book me an inspection next Tuesday, at any free time. My name is Demo customer."


class Narrator(Protocol):
    """Prints a line of output, optionally in a Rich style."""

    def __call__(self, text: str, style: str | None = None) -> None: ...


async def expose(admin: WordPress, exposure: str, roles: list[str], *tools: str) -> None:
    for tool in tools:
        choice = {"exposure": exposure, "roles": roles, "confirm": "none"}
        await admin.request("POST", f"/abilities/{WORKSHOP}/{tool}", choice)


class Scenario:
    """Plays the booking with a scripted client or a model, and checks each step's result."""

    def __init__(self, site: Site, admin: WordPress, say: Narrator) -> None:
        self._site = site
        self._admin = admin
        self._say = say
        self._connect = over_adapter if site.has_adapter else over_stdio

    async def play(self) -> None:
        # Reset the exposures, as the site may have been kept from an earlier run.
        writing = ("book-appointment", "move-appointment", "cancel-appointment")
        hidden = (*writing, "list-appointments", "next-free")
        await expose(self._admin, "internal", ["administrator"], *hidden)
        await expose(self._admin, "released", EVERYONE, "free-slots", "week-load")
        route = "the MCP Adapter" if self._site.has_adapter else "`selu-bridge mcp`"
        self._say(f"\nA scripted MCP client, not a language model, connects over {route}.", "bold")
        async with self._connect(self._site, self._site.users["customer"]) as customer:
            booking = await self._book(customer)
        async with self._connect(self._site, self._site.users["subscriber"]) as subscriber:
            failed, text = await self._call(subscriber, "book_appointment", booking)
            refused = failed and "not allowed" in text
            self._expect(refused, "A subscriber can't book", text)
        if self._site.has_adapter:
            await self._book_as_a_stranger(booking)
        else:
            self._say("\nSigning in with only an address needs the MCP Adapter, so it is left out.")

    async def play_with(self, agent: Agent) -> None:
        await expose(self._admin, "released", EVERYONE, "free-slots", "week-load")
        await expose(self._admin, "released", CUSTOMERS, "book-appointment", "list-appointments")
        self._say(f"\nA customer asks {agent.model.name}: {REQUEST}", "bold")
        async with self._connect(self._site, self._site.users["customer"]) as customer:
            _, before = await self._call(customer, "list_appointments", {})
            self._say(await agent.answer(customer, REQUEST))
            _, after = await self._call(customer, "list_appointments", {})
        new = [one for one in after["appointments"] if one not in before["appointments"]]
        is_right = [(one["weekday"], one["service"]) for one in new] == [("Tuesday", "inspection")]
        self._expect(is_right, "The model books one inspection on a Tuesday", str(new))
        await expose(self._admin, "released", CUSTOMERS, "cancel-appointment")

    async def _book(self, customer: Client) -> JsonObject:
        """Books a slot, and returns valid arguments for another booking."""
        seen = await self._tools(customer)
        fine = seen == ["free_slots", "week_load"]
        self._expect(fine, "A customer sees only the two released reading tools", ", ".join(seen))

        await expose(self._admin, "released", CUSTOMERS, "book-appointment", "cancel-appointment")
        seen = await self._tools(customer)
        fine = seen == ["free_slots", "week_load", "book_appointment", "cancel_appointment"]
        self._expect(fine, "An administrator releases booking and cancelling", ", ".join(seen))

        tuesday, before = await self._open_tuesday(customer)
        booking = {"time": before["times"][0], "name": "Demo customer", "service": "inspection"}
        sunday = tuesday - dt.timedelta(days=2)
        failed, text = await self._call(
            customer, "book_appointment", booking | {"date": str(sunday)}
        )
        self._expect(failed and "closed on Sunday" in text, "A Sunday is refused", text)

        await self._book_with_approval(customer, booking | {"date": str(tuesday)})

        failed, after = await self._call(customer, "free_slots", {"date": str(tuesday)})
        fine = not failed and after["times"] == before["times"][1:]
        detail = after if failed else f"{before['free']} before, {after['free']} now."
        self._expect(fine and after["free"] == before["free"] - 1, "One slot fewer is free", detail)
        return booking | {"date": str(tuesday), "time": after["times"][0]}

    async def _book_with_approval(self, customer: Client, booking: JsonObject) -> None:
        rule = f"/abilities/{WORKSHOP}/book-appointment"
        await self._admin.request("POST", rule, {"confirm": "caller"})
        asked = await self._answer(customer, f"{WORKSHOP}__book_appointment", booking)
        pending = asked.get("pending", {})
        said = pending.get("message", str(asked)).partition(" by ")[0]
        self._expect("url" in pending, "With confirmation on, a booking waits for a person", said)

        person = self._site.users["customer"]
        await asyncio.to_thread(_approve_in_browser, self._site, person, pending["url"])
        ended = await self._answer(customer, "selu-bridge__get_call", {"id": pending["id"]})
        detail = BOOKED.format(**ended["result"]) if "result" in ended else str(ended)
        self._expect("result" in ended, "A Tuesday is booked once the customer approves", detail)

        again = await self._answer(customer, f"{WORKSHOP}__book_appointment", booking)
        is_same = again.get("repeat") is True and again.get("result") == ended["result"]
        self._expect(is_same, "A repeat books nothing", again.get("notice", str(again)))
        await self._admin.request("POST", rule, {"confirm": "none"})

    async def _book_as_a_stranger(self, booking: JsonObject) -> None:
        self._say(f"\nSomeone with no account gives their agent only {self._site.mcp_url}", "bold")
        stranger = Stranger(self._site)
        async with by_signing_in(self._site.mcp_url, stranger.open_url) as client:
            seen = await self._tools(client)
            step = "A stranger signs in with a mailed code, and allows the agent"
            self._expect("book_appointment" in seen, step, f"{stranger.email}: {', '.join(seen)}")
            wish = booking | {"name": stranger.name}
            failed, booked = await self._call(client, "book_appointment", wish)
        self._expect(
            not failed, "The stranger books", booked if failed else BOOKED.format(**booked)
        )

    async def _open_tuesday(self, customer: Client) -> tuple[dt.date, JsonObject]:
        soonest = dt.datetime.now(dt.UTC).date() + dt.timedelta(days=4)
        first = soonest + dt.timedelta(days=(1 - soonest.weekday()) % 7)
        for week in range(52):
            day = first + dt.timedelta(weeks=week)
            failed, slots = await self._call(customer, "free_slots", {"date": str(day)})
            if failed and "holiday" not in slots:
                raise BridgeError(f"free_slots failed: {slots}")
            if not failed and slots["free"] >= 2:
                return day, slots
        raise BridgeError("The workshop has no Tuesday with free slots in the coming year.")

    @staticmethod
    async def _tools(client: Client) -> list[str]:
        """Lists only the workshop's tools, as a kept site may have released others."""
        names = [tool.name.partition("__") for tool in (await client.list_tools()).tools]
        return [tool for capability, _, tool in names if capability == WORKSHOP]

    @staticmethod
    async def _answer(client: Client, name: str, arguments: JsonObject) -> JsonObject:
        answer = await client.call_tool(name, arguments)
        if answer.is_error:
            return {"error": " ".join(b.text for b in answer.content if isinstance(b, TextContent))}
        return dict(answer.structured_content)

    async def _call(self, client: Client, tool: str, arguments: JsonObject) -> tuple[bool, Any]:
        """Returns (False, the result) or (True, the error message)."""
        answer = await self._answer(client, f"{WORKSHOP}__{tool}", arguments)
        if "result" in answer:
            return False, answer["result"]
        return True, answer.get("error", str(answer))

    def _expect(self, happened: bool, step: str, detail: str) -> None:
        if not happened:
            raise BridgeError(f"This step went wrong: {step}. What came back: {detail}")
        self._say(f"  ✓ {step}", "green")
        self._say(f"      {' '.join(detail.split())}", "dim")


def _approve_in_browser(site: Site, user: User, url: str) -> None:
    """Logs in with the user's real password, which no agent has, and approves the call."""
    with Browser() as browser:
        login = browser.http.get(f"{site.url}/wp-login.php", params={"redirect_to": url})
        page = browser.submit(login, log=user.login, pwd=user.password)
        browser.submit(page, decision="approve")
