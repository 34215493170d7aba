"""The doctor's checks of the Docker engine, the running sidecar and the site."""

import asyncio
from collections.abc import Iterator
from ipaddress import IPv4Network
from typing import Literal

from selu_bridge.agent.wordpress import WordPress
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.findings import Finding
from selu_bridge.doctor.backup_check import judge_backups, tenant_statuses
from selu_bridge.doctor.isolation import check_isolation
from selu_bridge.local import api_client
from selu_bridge.runtimes.docker import engine
from selu_bridge.runtimes.docker.images import BASE_IMAGE
from selu_bridge.state.folder import State
from selu_bridge.state.tenants import DEFAULT

_GRADES: dict[str, Literal["ok", "warning"]] = {"good": "ok", "recommended": "warning"}


def check_engine(subnet: IPv4Network) -> Iterator[Finding]:
    if reason := engine.why_unusable():
        remedy = (
            "Outside Compose, install and start a Docker Engine that is not rootless, "
            "and put this user into the group docker."
        )
        yield Finding("fault", reason, remedy)
        return
    try:
        with engine.connect() as api, engine.engine_faults():
            yield Finding("ok", f"Docker Engine {api.version()['Version']} answers")
            if api.images(BASE_IMAGE):
                yield from check_isolation(api, subnet)
            else:
                text = f"The image {BASE_IMAGE} is missing, so isolation was not checked"
                yield Finding("fault", text, "Run selu-bridge build or install on a capability.")
    except BridgeError as error:
        yield Finding("fault", "Isolation could not be checked", str(error))


def check_sidecar(state: State, site: str | None) -> Iterator[Finding]:
    try:
        with api_client.connect(state, DEFAULT) as api:
            catalog = api.post("/v1/catalog", json={"site_url": site}).json()
        statuses = tenant_statuses(state)
    except BridgeError as error:
        yield Finding("fault", "The sidecar cannot be used", str(error))
        return
    yield Finding("ok", f"The sidecar answers at {api.base_url}")
    status = statuses[DEFAULT]
    yield from judge_backups(statuses)
    for problem in status.get("problems", []):
        yield Finding("fault", "The sidecar reports a problem", problem["message"])
    runtime = status["runtime"]
    if runtime["name"] == "kubernetes":
        yield _cluster_finding(runtime["fault"], runtime["warning"])
    elif warning := runtime["warning"]:
        yield Finding("warning", warning, "Start selu-bridge serve without --runtime process.")
    for problem in catalog["problems"]:
        if problem["severity"] == "error":
            where = f"{problem['file']}:{problem['line']} has an error"
            yield Finding("fault", where, problem["message"])
    if not catalog["capabilities"]:
        yield Finding("warning", "It has no capabilities", "Add one with selu-bridge install.")
    for capability in catalog["capabilities"]:
        if unmet := capability["unmet"]:
            grade: Literal["warning", "fault"] = "warning" if capability["image_id"] else "fault"
            yield Finding(grade, f"{capability['id']} cannot run", " ".join(unmet))
        else:
            yield Finding("ok", f"{capability['id']} has what it needs to run")


def _cluster_finding(fault: str | None, warning: str | None) -> Finding:
    if fault:
        return Finding("fault", "The cluster cannot be used", fault)
    if warning:
        return Finding("warning", warning, "Install a network plugin that enforces it.")
    return Finding("ok", "The cluster answers, and enforced NetworkPolicy when the sidecar started")


def check_site(url: str, user: str, password: str) -> Iterator[Finding]:
    async def ask() -> list[dict[str, str]]:
        async with WordPress(url, user, password) as site:
            return list(await site.request("GET", "/health"))

    try:
        answers = asyncio.run(ask())
    except BridgeError as error:
        remedy = "This check needs an administrator's application password, not an agent's."
        yield Finding("fault", f"{url} could not be checked", f"{error}\n{remedy}")
        return
    yield Finding("ok", f"{url} has the plugin, and accepts the login")
    for answer in answers:
        yield Finding(_GRADES.get(answer["status"], "fault"), answer["label"], answer["advice"])
