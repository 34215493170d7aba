"""What the plugin reads. PHP makes each input, and measures itself."""

import json
from functools import cache, partial
from pathlib import Path

from testbed import Testbed

from growth_rows.measuring import Cost, Row
from selu_bridge.demo.site import Site

SCRIPT = Path(__file__).with_suffix(".php")
TOOLS = 100


def rows(testbed: Testbed) -> list[Row]:
    @cache
    def site(tools: int) -> Site:
        return testbed.site(testbed.workshop(), testbed.echo(tools))

    def cost(setup: str, size: int) -> Cost:
        measured_on = site(size if setup == "configuration" else TOOLS)
        milliseconds, mebibytes = json.loads(measured_on.run_php(SCRIPT, given=f"{setup} {size}"))
        return milliseconds, mebibytes

    return [
        Row(f"PHP: {name}", partial(cost, setup), usual_size)
        for name, setup, usual_size in [
            ("an OAuth form, in bytes", "form", 1600),
            ("an authorization request, in bytes", "authorization", 220),
            ("an OAuth client, in redirect URIs", "client", 1),
            ("a configuration, in tools", "configuration", TOOLS),
            ("a chat's message, in characters", "message", 400),
            ("a model's reply, in kB", "reply", 25),
            ("a view's result, in rows", "view", 100),
            ("a mail request, in characters", "mail", 1000),
        ]
    ]
