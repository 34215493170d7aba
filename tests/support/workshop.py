"""Calls the bike workshop's functions in this process, on a diary and at a time of the test's own."""

import datetime as dt
import json
import os
import sys
from functools import cache
from unittest import mock

import pytest

from selu_bridge.manifests.settings import as_config
from selu_kit import Call, ToolError
from selu_kit.files import Shelf
from selu_kit.tool import Tool
from support import WORKSHOP
from support.capabilities import load
from support.examples import tools

# A Wednesday, 11:00 in Berlin.
NOW = dt.datetime(2027, 2, 3, 10, tzinfo=dt.UTC)
FRIDAY, SATURDAY, MONDAY, TUESDAY = "2027-02-05", "2027-02-06", "2027-02-08", "2027-02-09"
STAFF = 99


@cache
def _defaults():
    return load(WORKSHOP).settings.values({})


@cache
def _tool(name):
    return Tool(getattr(tools(WORKSHOP), name), Shelf())


class Workshop:
    """Each of its functions is a method, which returns the result as JSON would give it."""

    def __init__(self, folder, **settings):
        self.folder, self.settings, self.now = folder, settings, NOW
        self.site = {"WP_LOCALE": "en_GB", "WP_TIME_ZONE": "Europe/Berlin"}

    def __getattr__(self, name):
        return lambda user=1, **arguments: self._run(name, user, arguments)

    def _run(self, name, user, arguments):
        caller = {"WP_USER_ID": str(user), "WP_USER_IS_STAFF": str(user == STAFF).lower()}
        call = Call(as_config(_defaults() | self.settings) | caller | self.site)
        tool = _tool(name)
        with (
            mock.patch.dict(os.environ, SELU_BRIDGE_DATA=str(self.folder)),
            mock.patch.object(sys.modules["workshop"], "current_time", return_value=self.now),
        ):
            return json.loads(tool.run(arguments, call))

    def book(self, date=FRIDAY, time="10:00", service="repair", name="Ada", **more):
        return self.book_appointment(date=date, time=time, service=service, name=name, **more)

    def times(self, date=FRIDAY, **more):
        return self.free_slots(date=date, **more)["times"]

    def save(self, **settings):
        """As a site does: returns the hook's answer, and keeps the settings unless it refuses."""
        before, self.settings = self.settings, self.settings | settings
        answer = self.check_settings()
        self.settings = before if answer["errors"] else self.settings | answer["settings"]
        return answer


def refusal(function, **arguments):
    with pytest.raises(ToolError) as raised:
        function(**arguments)
    return str(raised.value)
