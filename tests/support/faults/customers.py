"""Customers who book and cancel through WordPress, and record the outcome of each call."""

import itertools
import threading
import time
from dataclasses import dataclass, field
from random import Random

import httpx

from support.capabilities import future_date

DAYS = [future_date(day, week) for week in range(40) for day in ("Tue", "Wed", "Thu", "Fri", "Sat")]
CREATE = """
return array_map( function ( $login ) {
    $id = wp_insert_user( [ 'user_login' => $login, 'user_pass' => 'unused', 'role' => 'customer' ] );
    return [ $login, WP_Application_Passwords::create_new_application_password( $id, [ 'name' => 'Agent' ] )[0] ];
}, $values['logins'] );
"""


def key_of(arguments):
    """Identifies a call: each booking has a unique name, and is cancelled at most once."""
    return str(arguments.get("name") or arguments["booking_number"])


@dataclass
class Outcome:
    """What a customer knows of one call."""

    arguments: dict
    began: float = field(default_factory=time.monotonic)
    ended: float = 0
    # Also "maybe" if no answer came.
    ran: str = "maybe"
    result: dict | None = None
    message: str = ""


class Customers:
    def __init__(self, site, count, seed, pause):
        self.outcomes = []
        self.are_impatient = False
        self._url, self._pause = site.url, pause
        self._tickets, self._last_ticket = itertools.count(), None
        logins = site.php(CREATE, logins=[f"rider-{n}" for n in range(count)])
        self._threads = [
            threading.Thread(target=self._visit, args=[login, Random(f"{seed} {login[0]}")])
            for login in logins
        ]

    def start(self):
        for thread in self._threads:
            thread.start()

    def finish(self, calls):
        """Returns when so many calls have been made in all."""
        self._last_ticket = calls
        for thread in self._threads:
            thread.join()

    def _visit(self, login, random):
        own = []
        route = f"{self._url}/wp-json/selu-bridge/v1/tools"
        with httpx.Client(base_url=route, auth=tuple(login), trust_env=False) as http:
            for ticket in self._tickets:
                if self._last_ticket is not None and ticket >= self._last_ticket:
                    return
                if own and random.random() < 0.4:
                    tool, arguments = "cancel", {"booking_number": own.pop(0)}
                else:
                    slot = {"date": random.choice(DAYS), "time": f"{random.randrange(9, 17):02}:00"}
                    tool, arguments = "book", slot | {"name": f"Call {ticket}", "service": "repair"}
                timeout = random.uniform(0.01, 0.3) if self.are_impatient else 90
                outcome = _ask(http, tool, Outcome(arguments), timeout)
                # Agents retry although the error says not to. Deduplication must make that harmless.
                if tool == "book" and outcome.ran == "maybe" and random.random() < 0.5:
                    again = _ask(http, tool, Outcome(arguments), 90)
                    outcome = again if again.ran == "yes" else outcome
                self.outcomes.append(outcome)
                if tool == "book" and outcome.result:
                    own.append(outcome.result["booking_number"])
                time.sleep(self._pause if outcome.ran == "yes" else 0.5)


def _ask(http, tool, outcome, timeout):
    try:
        route = f"/bike-workshop__{tool}_appointment"
        answer = http.post(route, json=outcome.arguments, timeout=timeout).json()
    except (httpx.HTTPError, ValueError) as error:
        answer = {"message": f"No answer: {type(error).__name__}"}
    outcome.result, outcome.message = answer.get("result"), answer.get("message", "")
    outcome.ran = "yes" if outcome.result else (answer.get("data") or {}).get("ran", "maybe")
    outcome.ended = time.monotonic()
    return outcome
