"""Tries a running capability's views, for `check --run`."""

import datetime as dt
from collections.abc import Awaitable, Callable

from selu_bridge.core.errors import CallError
from selu_bridge.core.findings import Finding, verdict
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.manifests.views import View
from selu_bridge.protocols.results import Result

# Runs a tool with these arguments. Raises CallError if it fails.
Invoke = Callable[[str, JsonObject], Awaitable[Result]]


async def try_view(view: View, invoke: Invoke) -> Finding:
    """Calls its tool as the screen does when it opens: for today, and with no filter."""
    today = dt.datetime.now(dt.UTC).date().isoformat()
    days: JsonObject = {"first_day": today, "last_day": today} if view.type == "calendar" else {}
    try:
        answer = (await invoke(view.tool, days)).value
    except CallError as error:
        # No fault, as the tool may need a site, a credential or a filter.
        text = f"The view {view.id} could not be tried: {error}"
        return Finding("warning", text, f"Try {view.tool} with selu-bridge call.")
    rows = answer.get("rows") if isinstance(answer, dict) else None
    columns = ", ".join(f'"{column.name}": …' for column in view.columns) or "…"
    return verdict(
        isinstance(rows, list) and all(isinstance(row, dict) for row in rows),
        f"The view {view.id} gets its rows",
        f"The view {view.id} cannot show the answer of {view.tool}",
        f'Return an object for each row: {{"rows": [{{{columns}}}]}}',
    )
