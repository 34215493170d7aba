"""A site that serves the fixture `rooms`, and a user for its staff."""

import pytest
import yaml

from selu_bridge.demo.site import User
from support import FIXTURES
from support.screens import screen, send_form

ROOMS = FIXTURES / "rooms"
DAY = "2031-03-04"
MEETINGS = [
    {"number": 2, "title": "Choir", "time": "11:00", "until": "13:30", "room": 1},
    {"number": 1, "title": "Board", "time": "09:00", "until": "10:00", "room": 1}
    | {"phone": "+49 (0)30 123-456", "note": "Needs the projector, and two more chairs."},
    {"number": 3, "title": "Chess", "time": "09:30", "until": "10:00", "room": 2}
    | {"warning": "The heating is broken.", "actions": ["cancel"]},
    {"number": 4, "title": "Yoga", "time": "10:00", "until": "11:00", "room": 3}
    | {"date": "2031-03-06"},
]
ADD_USER = """
$id = username_exists( 'clerk' ) ?: wp_create_user( 'clerk', 'a password', 'clerk@shop.example' );
( new WP_User( $id ) )->set_role( 'selu_bridge_staff_member' );
"""


class Rooms:
    def __init__(self, site, folder):
        self.site, self.folder = site, folder
        self.manifest = yaml.safe_load((ROOMS / "manifest.yaml").read_text())
        self.manifest["bridge"]["command"] = ["python", str(ROOMS / "main.py")]
        self.write()

    def write(self):
        self.folder.mkdir(exist_ok=True)
        (self.folder / "manifest.yaml").write_text(yaml.safe_dump(self.manifest))

    def sync(self):
        self.write()
        self.site.admin("POST", "/sync")

    def url(self, **query):
        return screen("view-rooms", **{"day": DAY} | query)

    def add_clerk(self):
        self.site.php(ADD_USER)
        self.site.users["clerk"] = User("clerk", "a password", "")

    def switch_on(self):
        """Makes the clerk staff, lets staff use the views, and adds some meetings."""
        roles = {"staff_roles[]": "selu_bridge_staff_member"}
        send_form(self.site, "admin", screen("settings"), "staff", **roles)
        self.add_clerk()
        send_form(self.site, "admin", self.url(), "switch_on")
        self.load(rows=[{"date": DAY} | meeting for meeting in MEETINGS])

    def load(self, **state):
        code = "return wp_get_ability( 'rooms/load' )->execute( $values );"
        assert "result" in self.site.php(code, "admin", **state)

    def rule(self, tool, **changes):
        self.site.admin("POST", f"/abilities/rooms/{tool}", changes)

    def states(self, tool):
        return [call["state"] for call in self.site.calls() if call["ability"] == f"rooms/{tool}"]


@pytest.fixture
def new_rooms(site, serve, tmp_path):
    rooms = Rooms(site, tmp_path / "rooms")
    serve()
    yield rooms
    site.php("SeluBridge\\Auth\\Staff::uninstall();")


@pytest.fixture
def rooms(new_rooms):
    new_rooms.switch_on()
    return new_rooms
