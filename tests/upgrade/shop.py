"""A site and a sidecar with something of everything that is stored, and a way to read it all."""

import base64
import json
from contextlib import ExitStack
from pathlib import Path

import httpx

from selu_bridge.core.ports import free_port
from selu_bridge.local.sidecar import Sidecar
from support.capabilities import future_date
from support.screens import screen, send_form
from upgrade.versions import TODAY

DESK = Path(__file__).with_name("desk")
RULES = {
    "bike-workshop/free-slots": {"description": "Lists the free start times of one day."},
    "bike-workshop/list-appointments": {"rate_limit": {"calls": 500, "seconds": 60}},
    "bike-workshop/book-appointment": {"deduplicate_seconds": 3600, "email_staff": True},
    "bike-workshop/cancel-appointment": {"confirm": "caller", "roles": ["customer"]},
    "desk/write": {},
    "desk/read": {},
    "desk/shout": {},
}
REPLACE_PLUGIN = """
require_once ABSPATH . 'wp-admin/includes/admin.php';
require_once ABSPATH . 'wp-admin/includes/class-wp-upgrader.php';
return ( new Plugin_Upgrader( new WP_Ajax_Upgrader_Skin() ) )->install( $values['zip'], [ 'overwrite_package' => true ] );
"""
READ_OPTIONS = """
return $GLOBALS['wpdb']->get_results( "SELECT option_name, HEX( option_value ) AS hex FROM wp_options WHERE option_name LIKE 'selu_bridge_%'" );
"""
WRITE_OPTIONS = """
foreach ( $values['rows'] as $row ) {
    $GLOBALS['wpdb']->update( 'wp_options', [ 'option_value' => hex2bin( $row['hex'] ) ], [ 'option_name' => $row['option_name'] ] );
}
"""


def booking(name, time):
    return {"date": future_date("Wed"), "time": time, "name": name, "service": "repair"}


class Shop(ExitStack):
    """A site and the sidecar that it is paired with, whose versions can be swapped."""

    def __init__(self, site, release, runtime, folder):
        super().__init__()
        self.site, self.release, self.runtime, self.folder = site, release, runtime, folder
        self.state = folder / "state"
        self.port = free_port()
        self.callback(self._remove_from_engine)
        self.sidecar = self.enter_context(ExitStack())

    def _remove_from_engine(self):
        Sidecar(self.state, [], self.runtime).delete_data()
        self.run(TODAY, "remove", "desk", "--delete-data", f"--runtime={self.runtime}")

    def run(self, version, *arguments):
        """One of the commands that work on the state folder."""
        return version.run(*arguments, f"--state={self.state}")

    def run_as_admin(self, version, *arguments):
        """One of the commands that log in to the site."""
        return version.run(*arguments, f"--site={self.site.url}", **self.login("admin"))

    def login(self, user):
        password = self.site.users[user].app_password
        return {"SELU_BRIDGE_WP_USER": user, "SELU_BRIDGE_WP_PASSWORD": password}

    def start_sidecar(self, version):
        """In place of the one that runs."""
        self.sidecar.close()
        flags = [f"--state={self.state}", f"--runtime={self.runtime}", "--allow-install"]
        flags += [f"--capabilities={self.release.workshop}", "--log-format=text"]
        self.sidecar.enter_context(version.serving(self.port, self.folder / "sidecar.log", *flags))

    def replace_plugin(self, version):
        """As WordPress updates a plugin: the files change, and no hook of the plugin runs."""
        version.run("plugin-zip", f"--output={self.folder}/plugin.zip")
        assert self.site.cli(REPLACE_PLUGIN, zip=f"{self.folder}/plugin.zip") is True

    def save_options(self):
        """Returns a function that puts the plugin's options back as they are."""
        rows = self.site.php(READ_OPTIONS)
        return lambda: self.site.php(WRITE_OPTIONS, rows=rows)

    def api(self, method, path, tenant="default", **options):
        headers = {"Authorization": f"Bearer {self.tokens[tenant]}"}
        url = f"http://127.0.0.1:{self.port}{path}"
        return httpx.request(method, url, headers=headers, timeout=90, trust_env=False, **options)

    def invoke(self, tool, arguments, tenant="default", **body):
        body |= {"arguments": arguments, "caller": {"id": 1, "staff": True}}
        return self.api("POST", f"/v1/invoke/bike-workshop/{tool}", tenant, json=body)

    def call_in_browser(self, tool, arguments):
        route = f"/wp-json/selu-bridge/v1/tools/{tool}"
        return self.site.logged_in("customer").post(route, json=arguments)

    def upload(self, user):
        return self.site.ours(
            user, "POST", "/files", files={"file": ("quiet.txt", b"a few quiet words")}
        )

    def set_up(self):
        """What the release's operator and administrator do."""
        site, release = self.site, self.release
        if self.runtime == "docker":
            release.run("build", release.workshop)
        desk = release.copy_capability(DESK, self.folder / "desk")
        self.run(release, "install", desk, f"--runtime={self.runtime}")
        self.run(release, "tenant", "add", "bakery", "--site-url=https://bakery.example")
        self.start_sidecar(release)
        pairing = {tenant: self.run(release, "pair", tenant) for tenant in ("default", "bakery")}
        self.tokens = {tenant: token_in(string) for tenant, string in pairing.items()}
        send_form(site, "admin", screen("settings"), "pair", pairing=pairing["default"])

        site.admin("POST", "/settings", {"retention_days": 30, "keep_payloads": True})
        site.configure("bike-workshop", "settings", {"opens_at": "08:00", "closes_at": "14:00"})
        site.configure("desk", "hosts", {"added": [], "denied": ["ads.example"]})
        site.configure("desk", "credentials", {"SITE_KEY": "the site's key"})
        site.admin("POST", "/abilities/bike-workshop/week-load", {"exposure": "internal"})
        for ability, rule in RULES.items():
            site.release(ability, **rule)
        site.add_agent_user("robot", "customer")

    def use(self):
        """What its users and a second tenant do."""
        site = self.site
        site.ours("customer", "POST", "/credentials/desk", {"PASSWORD": "pässword"})
        site.result("robot", "desk__write", {"text": "by an agent password"})
        site.result("customer", "desk__write", {"text": "by an application password"})
        self.call_in_browser("desk__write", {"text": "in a browser"}).raise_for_status()

        self.uploaded = self.upload("customer").json()["artifact_id"]
        attachments = {"attachments": [{"artifact_id": self.uploaded}]}
        self.returned = site.result("customer", "desk__shout", attachments)["artifact"]["url"]

        book = "bike-workshop__book_appointment"
        number = site.result("customer", book, booking("Ada", "08:00"))["booking_number"]
        site.error("customer", book, booking("Too late", "15:00"))
        site.error("subscriber", book, booking("Not allowed", "10:00"))
        site.result("other_customer", book, booking("Grace", "09:00"))
        cancel = site.call(
            "customer", "bike-workshop__cancel_appointment", {"booking_number": number}
        )
        self.waiting = cancel.json()["pending"]
        self.book_for_bakery().raise_for_status()

        self.ledger = [call["id"] for call in site.calls()]
        self.run(self.release, "backup", self.folder / "backup")
        self.run_as_admin(self.release, "surface", f"--write={self.folder}/surface.json")

    def book_for_bakery(self):
        arguments = booking("Baker", "09:00")
        return self.invoke("book_appointment", arguments, "bakery", call_id="the-bakers-booking")

    def read(self):
        """Everything that was stored, by the name in STORED, as a client gets it."""
        return {name: read(self) for name, read in STORED.items()}


def token_in(pairing):
    packed = pairing.strip().removeprefix("selu1_")
    return json.loads(base64.urlsafe_b64decode(f"{packed}=="))["token"]


def _get(user, route):
    return lambda shop: shop.site.ours(user, "GET", route).json()


def _call(user, tool, arguments=None):
    return lambda shop: shop.site.call(user, tool, arguments).json()


def _files(shop):
    login = ("customer", shop.site.users["customer"].app_password)
    uploaded = shop.site.ours("customer", "GET", f"/files/{shop.uploaded}")
    return [uploaded.text, shop.site.get(shop.returned, auth=login).text]


def _waiting_call(shop):
    return shop.site.call("customer", "selu-bridge__get_call", {"id": shop.waiting["id"]}).json()


def _bakerys_bookings(shop):
    return shop.invoke("list_appointments", {}, "bakery").json().get("result")


STORED = {
    "tools and their rules": _get("admin", "/abilities"),
    "capabilities' grants, settings and hosts": _get("admin", "/capabilities"),
    "the plugin's settings": _get("admin", "/settings"),
    "a user's credentials": _get("customer", "/credentials"),
    "an agent password's tools": _get("robot", "/tools"),
    "an agent password's limits": lambda shop: (
        shop.site.rest("robot", "GET", "/wp/v2/users/me").status_code
    ),
    "bookings": _call("admin", "bike-workshop__list_appointments"),
    "a customer's own bookings": _call("customer", "bike-workshop__list_appointments"),
    "opening hours": _call("customer", "bike-workshop__free_slots", {"date": future_date("Wed")}),
    "a repeated write": _call(
        "other_customer", "bike-workshop__book_appointment", booking("Grace", "09:00")
    ),
    "an application password's workspace": _call("customer", "desk__read"),
    "an agent password's workspace": _call("robot", "desk__read"),
    "a browser's workspace": lambda shop: shop.call_in_browser("desk__read", {}).json(),
    "files": _files,
    "the ledger": lambda shop: [call for call in shop.site.calls() if call["id"] in shop.ledger],
    "a call that waits": _waiting_call,
    "packages": lambda shop: shop.api("GET", "/v1/packages").json(),
    "a second tenant's bookings": _bakerys_bookings,
}
