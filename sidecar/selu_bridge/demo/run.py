"""`selu-bridge demo`: starts a site and a sidecar, plays the scenario, and stops them."""

import asyncio
import itertools
import json
import signal
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from selu_bridge.agent.loop import Agent
from selu_bridge.agent.wordpress import WordPress
from selu_bridge.core.environment import EXAMPLES
from selu_bridge.core.errors import BridgeError, first_of
from selu_bridge.core.files import write_privately
from selu_bridge.core.limits import Limits
from selu_bridge.demo.mail import Mailbox
from selu_bridge.demo.scenario import CUSTOMERS, EVERYONE, WORKSHOP, Narrator, Scenario, expose
from selu_bridge.demo.site import Site
from selu_bridge.images.builder import Builder
from selu_bridge.local.sidecar import Sidecar
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.runtimes.docker import engine
from selu_bridge.state.folder import State

_IN_THE_CHAT = {
    "visitors": ("free-slots", "next-free", "week-load"),
    "signed_in": (
        "list-appointments",
        "book-appointment",
        "move-appointment",
        "cancel-appointment",
    ),
}


def run_demo(
    keep: bool,
    state: Path | None,
    runtime: str | None,
    added: Sequence[Path],
    agent: Agent | None,
    say: Narrator,
) -> None:
    # Treat every stop signal as Ctrl-C, so that the clean-up runs.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    runtime = runtime or _choose_runtime(added, say)
    if runtime == "process":
        say("The process runtime isolates nothing: the tools run as plain programs.", "yellow")
    folders = [EXAMPLES, *added]
    _build_images(folders, runtime, say)

    with ExitStack() as stack:
        folder = state or Path(stack.enter_context(TemporaryDirectory(prefix="selu-demo-")))
        stack.enter_context(State(folder).in_use(is_shared=False))
        site = stack.enter_context(Site(folder / "site", say))
        say(f"Starting the sidecar on the {runtime} runtime")
        sidecar = Sidecar(folder / "sidecar", folders, runtime, {"SELU_BRIDGE_SITE_URL": site.url})
        if state is None:
            stack.callback(sidecar.delete_data)
        stack.enter_context(sidecar)
        site.connect(sidecar.url, sidecar.token)
        site.add_front_page()
        if keep and agent:
            site.set_assistant(agent.model)
        try:
            # A kept site must come up whatever its model answers, so the script plays then.
            asyncio.run(_play(site, None if keep else agent, say))
        except* BridgeError as group:
            raise first_of(group) from None
        if keep:
            stack.callback((folder / "site.json").unlink, missing_ok=True)
            chat = "--keep --model NAME --base-url URL puts a model behind the shop's chat."
            say(f"\nThe shop's chat asks {agent.model.name}." if agent else f"\n{chat}")
            _stay_up(site, sidecar, folder / "site.json", say)
    if not keep:
        say("\nAll of it worked, and everything is stopped again.", "bold")
        say("To keep the site up and get its logins, add --keep (make demo ARGS=--keep).")


def _choose_runtime(added: Sequence[Path], say: Narrator) -> str:
    reason = engine.why_unusable()
    if reason is None:
        return "docker"
    if added:
        raise BridgeError(
            f"{reason} Only our own examples run without isolation unasked. If you trust these "
            "capabilities, add --runtime process."
        )
    say(reason)
    return "process"


def _build_images(folders: Sequence[Path], runtime: str, say: Narrator) -> None:
    catalog = load_catalog(folders, Limits.from_environment())
    for problem in catalog.problems:
        say(str(problem), "yellow")
    if runtime == "docker":
        builder = Builder(say)
        for capability in catalog.capabilities.values():
            builder.build(capability)


async def _play(site: Site, agent: Agent | None, say: Narrator) -> None:
    user = site.users["admin"]
    async with WordPress(site.url, user.login, user.app_password) as admin:
        # Saving an exposure is what grants a capability's requests.
        for ability in (await admin.request("POST", "/sync"))["abilities"]:
            if ability["exposure"] == "internal" and not ability["granted"]:
                route = f"/abilities/{ability['name']}"
                await admin.request("POST", route, {"exposure": "internal"})
        await admin.request("POST", "/settings", {"sign_in": True, "sign_up": True})
        scenario = Scenario(site, admin, say)
        await (scenario.play_with(agent) if agent else scenario.play())
        await expose(admin, "released", EVERYONE, "list-appointments", "next-free")
        await expose(admin, "released", CUSTOMERS, "move-appointment")
        await expose(admin, "internal", ["administrator"], "book-walk-in", "block-time")
        for use, tools in _IN_THE_CHAT.items():
            for tool in tools:
                await admin.request("POST", f"/abilities/{WORKSHOP}/{tool}", {"assistant": use})


def _stay_up(site: Site, sidecar: Sidecar, file: Path, say: Narrator) -> None:
    users = {name: asdict(user) for name, user in site.users.items()}
    admin = site.users["admin"]
    mailbox = Mailbox(site)
    try:
        details = {"url": site.url, "sidecar_url": sidecar.url, "mail_log": str(site.mail_log)}
        write_privately(file, json.dumps(details | {"users": users}, indent=2))
        say("\nThe site stays up until you press Ctrl-C.", "bold")
        say(f"  Shop      {site.url}/")
        say(f"  wp-admin  {site.url}/wp-admin/admin.php?page=selu-bridge")
        say(f"  Login     {admin.login} / {admin.password}")
        if site.has_adapter:
            say(f"  MCP       {site.mcp_url}")
        say(f"  Every user's password and application password: {file}")
        say("  The site's mail, such as a sign-in code, appears here. Any address will do.")
        for turn in itertools.count():
            if turn % 10 == 0:
                site.run_cron()
            for mail in mailbox.take():
                say(f"\nMail to {mail.to}: {mail.subject}", "bold")
                say(mail.text)
            time.sleep(0.3)
    except KeyboardInterrupt:
        say("Stopping")
