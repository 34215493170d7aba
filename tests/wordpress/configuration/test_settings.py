"""A capability's settings and hosts are validated when saved, and reach the tool."""

import pytest

from support.api import running_sidecar
from support.capabilities import config_in, write_probe

SETTINGS = {
    "on": {"type": "boolean"},
    "size": {"type": "integer"},
    "name": {"type": "string"},
    "extras": {"type": "object"},
    "days": {"type": "array", "items": {"type": "integer"}},
}


@pytest.fixture(scope="module")
def sidecar(tmp_path_factory):
    parent = tmp_path_factory.mktemp("capabilities")
    network = {"mode": "allowlist", "hosts": ["shop.test"]}
    write_probe(parent, "probe", network=network, bridge={"settings": {"properties": SETTINGS}})
    with running_sidecar(tmp_path_factory.mktemp("state"), [parent], "process") as api:
        yield api


def status(site, part, body):
    return site.ours("admin", "POST", f"/capabilities/probe/{part}", body).status_code


def test_a_setting_of_the_wrong_type_is_refused(site):
    wrong = [{"on": "1"}, {"size": '"4"'}, {"name": ["a"]}, {"extras": "[]"}, {"days": ["4"]}]

    assert [status(site, "settings", body) for body in wrong] == [400] * len(wrong)


def test_settings_of_each_type_reach_the_tool(site):
    site.release("probe/about")
    site.configure("probe", "settings", {"on": False})
    site.configure("probe", "settings", {"size": "4", "name": "1", "extras": {}, "days": [1]})

    assert config_in(site.result("customer", "probe__about")) == {
        "on": "false",
        "size": "4",
        "name": "1",
        "extras": "{}",
        "days": "[1]",
    }


def test_settings_and_hosts_may_be_pasted(site):
    site.configure("probe", "settings", {"size": "\xa04\u200b", "name": "\ufeffà la\xa0carte \r\n"})
    saved = site.configure("probe", "hosts", {"added": ["\xa0Shop.test:8443/ \r"]})

    assert (saved["settings"]["size"], saved["settings"]["name"]) == ("4", "à la\xa0carte")
    assert saved["hosts"]["added"] == ["shop.test:8443"]


def test_a_wildcard_before_an_address_is_refused(site):
    wrong = ["*.10.0.0.1", "*.1", "*.168.1:443", "*.0x7f"]

    assert [status(site, "hosts", {"denied": [rule]}) for rule in wrong] == [400] * len(wrong)
    assert status(site, "hosts", {"denied": ["*.1.example", "10.0.0.1"]}) == 200
