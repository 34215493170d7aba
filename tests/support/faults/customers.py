"""Customers who book, move, cancel and write notes, and record the outcome of each call."""

import contextlib
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random

from selu_bridge.demo.site import User
from support.capabilities import future_date
from support.faults.agents import Agent, Answer, Connection
from support.faults.packages import NOTEBOOK, SHOP, WRITES
from support.faults.shop import SERVICES
from support.oauth import OAuth

BOOK, MOVE, CANCEL = (f"{SHOP}__{tool}" for tool in WRITES)
NOTE = f"{NOTEBOOK}__add_note"
# With a day in the diary for each customer, this keeps it about half full, however long the run.
_MOST_BOOKINGS = 16
_CREATE = """
add_filter( 'wp_hash_password_options', fn () => [ 'cost' => 4 ] );
return array_map( function ( $login ) {
    $id = wp_insert_user( [ 'user_login' => $login, 'user_email' => "$login@shop.example", 'user_pass' => $login, 'role' => 'customer' ] );
    return [ $id, $login, WP_Application_Passwords::create_new_application_password( $id, [ 'name' => 'Agent' ] )[0] ];
}, $values['logins'] );
"""
# Starts the limits on mail and sign-ins anew, and runs the hourly job.
_NEXT_DAY = """
$GLOBALS['wpdb']->query( 'DELETE FROM wp_selu_bridge_records WHERE data LIKE \\'{"uses"%\\'' );
do_action( 'selu_bridge_upkeep' );
"""
_CALLS_A_DAY = 50


@dataclass(slots=True)
class Outcome:
    """What a customer knows of one writing call."""

    tool: str
    ticket: str
    user_id: int
    connection: Connection | None
    began: float
    ended: float
    answer: Answer


class Customers:
    """Two in three sign in by OAuth, and every second one calls over the MCP Adapter."""

    def __init__(self, shop, count, seed, pause):
        self.outcomes = []
        # Every error that a customer has been shown.
        self.messages = []
        # The tickets of the calls that were sent twice.
        self.retried = set()
        self._no_retry_until = {}
        self.are_impatient = False
        self.agents = []
        site = self._site = shop.site
        self._pause, self._seed, self._has_notebook = pause, seed, NOTEBOOK in shop.packages
        self._tickets, self._last_ticket = itertools.count(), None
        weekdays = ("Tue", "Wed", "Thu", "Fri", "Sat")
        self._days = [future_date(weekdays[day % 5], day // 5) for day in range(count)]
        self.addresses, self._visits = {}, []
        self._threads = ThreadPoolExecutor(count)
        client = OAuth(site)
        with client.http:
            client.register().raise_for_status()
        users = site.php(_CREATE, logins=[f"rider-{n}" for n in range(count)])
        for number, (user_id, login, password) in enumerate(users):
            site.users[login] = User(login, login, password)
            if client_id := number % 3 and client.client_id:
                site.logged_in(login)
            self.addresses[user_id] = f"{login}@shop.example"
            self.agents.append(Agent(site, login, client_id, site.has_adapter and number % 2))

    def start(self):
        pairs = zip(self.agents, self.addresses, strict=True)
        self._visits = [self._threads.submit(self._visit, *pair) for pair in pairs]

    def finish(self, calls):
        """Returns when so many calls have been made in all."""
        self._last_ticket = calls
        for visit in self._visits:
            visit.result()

    def _visit(self, agent, user_id):
        random, own = Random(f"{self._seed} {user_id}"), []
        with contextlib.closing(agent.http):
            for ticket in self._tickets:
                while not (self._last_ticket == 0 or agent.get_ready()):
                    time.sleep(0.5)
                if self._last_ticket is not None and ticket >= self._last_ticket:
                    return
                if ticket % _CALLS_A_DAY == _CALLS_A_DAY - 1:
                    self._site.try_php(_NEXT_DAY)
                tool, arguments = self._choose(random, own)
                connection, began = agent.connection, time.time()
                with self._tokens_changing(agent, random):
                    answer = self._ask(agent, random, tool, arguments | {"ticket": str(ticket)})
                self.outcomes.append(
                    Outcome(tool, str(ticket), user_id, connection, began, time.time(), answer)
                )
                own = self._own_after(agent, own, tool, answer)
                time.sleep(self._pause if answer.ran == "yes" else 0.5)

    def _choose(self, random, own):
        hour, minute = random.randrange(9, 16), random.choice(["00", "30"])
        slot = {"date": random.choice(self._days), "time": f"{hour:02}:{minute}"}
        if self._has_notebook and random.random() < 0.2:
            return NOTE, {}
        if random.random() >= (len(own) / _MOST_BOOKINGS) ** 0.5:
            return BOOK, slot | {"name": "Rider", "service": random.choice(list(SERVICES))}
        number = {"booking_number": random.choice(own)}
        return random.choice([(MOVE, number | slot), (CANCEL, number)])

    @contextlib.contextmanager
    def _tokens_changing(self, agent, random):
        """Now and then, refreshes the tokens before a call, or revokes them beside it."""
        luck = random.random() if agent.connection else 1
        if luck < 0.08:
            agent.refresh()
        if not 0.06 < luck < 0.1:
            yield
            return
        revoking = threading.Timer(random.uniform(0, 0.02), agent.revoke, [agent.connection])
        revoking.start()
        yield
        revoking.join()

    def _ask(self, agent, random, tool, arguments):
        timeout = random.uniform(0.01, 0.3) if self.are_impatient else 90
        answer = self._call(agent, tool, arguments, timeout)
        if answer.pending_id and random.random() < 0.7:
            # The others are left to the hourly job.
            time.sleep(0.5)
            later = self._call(agent, "selu-bridge__get_call", {"id": answer.pending_id})
            # Without a message it is still pending, or the token was refused.
            return later if later.message or later.result else answer
        # Agents retry although the error says not to. Deduplication must make that harmless.
        may_retry = tool in (BOOK, NOTE) and time.time() > self._no_retry_until.get(agent, 0)
        if may_retry and answer.ran == "maybe" and random.random() < 0.5:
            self.retried.add(arguments["ticket"])
            again = self._call(agent, tool, arguments)
            return again if again.result else answer
        if tool in (MOVE, CANCEL) and "Timeout" in answer.message:
            # It may yet arrive between two tries of a booking, and rightly end the repeat window.
            self._no_retry_until[agent] = time.time() + 60
        return answer

    def _call(self, agent, *call):
        answer = agent.call(*call)
        if answer.message:
            self.messages.append(answer.message)
        return answer

    def _own_after(self, agent, own, tool, answer):
        if answer.result and tool in (BOOK, CANCEL):
            return sorted(set(own) ^ {answer.result["booking_number"]})
        is_unsure = answer.ran == "maybe" or "no upcoming appointment" in answer.message
        if is_unsure and (listed := agent.call(f"{SHOP}__list_appointments", {}).result):
            return [one["booking_number"] for one in listed["appointments"]]
        return own
