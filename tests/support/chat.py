"""Talks to the assistant as its script in the browser does, with a scripted model behind it."""

import json
import re
import threading

import httpx

from support.capabilities import future_date
from support.scripted_model import calls, says

URL = "/wp-admin/admin-ajax.php?action=selu_bridge_chat"
CONTACT = "Call 030 1234."
FREE_SLOTS = "bike-workshop__free_slots"
BOOK = "bike-workshop__book_appointment"
LOSE_ANSWERS = "add_filter( 'http_response', fn ( $response, $_, $url ) => preg_match( '~/v1/(invoke|calls/[0-9a-f]{8}-)~', $url ) ? new WP_Error( 'lost', 'Lost.' ) : $response, 10, 3 );"


def books(time="10:00", **more):
    wish = {"date": future_date("Sat"), "time": time, "name": "Anna", "service": "brake_service"}
    return calls(BOOK, wish | more)


def looks_for_times():
    return calls(FREE_SLOTS, {"date": future_date("Sat")})


def mailed_code(site):
    return re.search(r"\d{6}", site.take_mail()[-1]["message"])[0]


def bookings(site, user="customer"):
    return site.result(user, "bike-workshop__list_appointments")["appointments"]


def texts(shown, kind):
    return [item["text"] for item in shown["items"] if item["kind"] == kind]


def cards(shown):
    return [item for item in shown["items"] if item["kind"] == "card"]


class Script:
    """The model's coming replies, and the requests that it has had."""

    def __init__(self):
        self.replies = [says("Hello.")]
        self.asked = []
        self.url = ""

    def will(self, *replies):
        self.replies[len(self.asked) :] = []
        self.replies += [None] * (len(self.asked) - len(self.replies)) + list(replies)

    def tools(self):
        return [tool["function"]["name"] for tool in self.asked[-1].get("tools", [])]

    def answers(self):
        """What it was last told of its calls."""
        messages = self.asked[-1]["messages"]
        return [json.loads(one["content"]) for one in messages if one["role"] == "tool"]


class HeldReply:
    """A reply that the model gives only once the test lets it."""

    def __init__(self, reply):
        self.reply, self.is_asked, self.may_answer = reply, threading.Event(), threading.Event()

    def __call__(self):
        self.is_asked.set()
        self.may_answer.wait(60)
        return self.reply


class Chat:
    """One browser's chat."""

    def __init__(self, site, user=None, path=""):
        cookies = site.logged_in(user).cookies if user else None
        options = {"headers": {"Origin": site.url}, "timeout": 90, "trust_env": False}
        self.http = httpx.Client(base_url=site.url + path, cookies=cookies, **options)

    def post(self, task, **fields):
        return self.http.post(URL, data={"task": task, **fields})

    def do(self, task, **fields):
        response = self.post(task, **fields)
        assert response.status_code == 200, response.text
        return response.json()

    def error(self, task, **fields):
        response = self.post(task, **fields)
        assert response.status_code >= 400, response.text
        return response.json()["error"]

    def finish(self, task, **fields):
        """Does the task, and then each step that follows at once."""
        shown = self.do(task, **fields)
        while shown["next_step_in"] == 0:
            shown = self.do("step")
        return shown

    def say(self, text="Hello"):
        return self.finish("send", text=text)
