"""Asks for each tenant's status and judges its backups, for `status` and `doctor`."""

import time
from collections.abc import Iterator

from selu_bridge.core.findings import Finding
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.local import api_client
from selu_bridge.state.folder import State


def tenant_statuses(state: State) -> dict[str, JsonObject]:
    """Each tenant's answer to `GET /v1/status`."""
    statuses = {}
    for tenant in api_client.tenant_names(state):
        with api_client.connect(state, tenant) as api:
            statuses[tenant] = api.get("/v1/status").json()
    return statuses


def judge_backups(statuses: dict[str, JsonObject]) -> Iterator[Finding]:
    reports = {tenant: status.get("backups") for tenant, status in statuses.items()}
    for tenant, report in reports.items():
        if report is None:
            yield Finding("warning", "Nightly backups are off", "Start serve with --backups DIR.")
            return
        whose = f" of the tenant {tenant}" if len(reports) > 1 else ""
        last = _time(report["last_at"]) if report["last_at"] else "none yet"
        if report["failure"]:
            text = f"The backup{whose} failed at {_time(report['failed_at'])}. Last good: {last}"
            yield Finding("fault", text, report["failure"])
        else:
            yield Finding("ok", f"Last nightly backup{whose}: {last}")


def _time(seconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(seconds))
