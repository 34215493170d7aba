"""Calls, approvals and agents with the real WP-CLI."""

import csv
import json

import pytest
import yaml

from support.capabilities import write_probe

HOSTILE = '=cmd\\",=1 \x1b[2J\x9b\u202e %r\nforged'


def is_inert(text):
    return not set(text) & set("\x1b\x9b\u202e")


def test_staff_approve_the_exact_call_and_no_callers_confirmation(site, wp):
    site.release("probe/echo", confirm="staff")
    site.release("probe/count", confirm="caller")
    call = site.call("customer", "probe__echo", {"note": HOSTILE}).json()["pending"]["id"]
    own = site.call("admin", "probe__count").json()["pending"]["id"]
    states = lambda: [row["state"] for row in site.calls()]

    assert wp("approval list --format=ids") == f"{call}\n"
    assert "--user" in wp.error(f"approval approve {call} --yes")
    assert "not staff" in wp.error(f"approval approve {call} --yes --user=customer")
    assert "in a browser" in wp.error(f"approval approve {own} --yes --user=admin")
    assert states() == ["waiting", "waiting"]

    shown = wp(f"approval approve {call} --user=admin", "y\n")
    assert json.loads(shown[shown.index("{") : shown.index("}") + 1]) == {"note": HOSTILE}
    assert is_inert(shown)
    assert states() == ["done", "waiting"]
    assert "Approved and done" in wp.error(f"approval decline {call} --yes --user=admin")


@pytest.mark.slow
def test_an_agents_own_user_gets_a_password_but_approves_nothing(site, wp, oauth):
    site.release("probe/echo", confirm="staff")
    password = wp("agent create cli-agent --role=administrator --porcelain").strip()
    asked = site.get("/wp-json/selu-bridge/v1/tools", auth=("cli-agent", password))
    offered = [tool["name"] for tool in asked.json()["tools"]]
    assert "probe__echo" in offered
    assert wp.json("agent tools cli-agent --field=name") == offered
    assert "mcpServers" in json.loads(wp("agent create cli-agent --client=cursor"))

    call = site.call("customer", "probe__echo").json()["pending"]["id"]
    assert "only for an agent" in wp.error(f"approval approve {call} --yes --user=cli-agent")
    wp(f"approval decline {call} --yes --user=admin")
    assert site.calls()[0]["state"] == "declined"

    ended, kept = oauth.connect("customer"), oauth.connect("subscriber")
    wp(f"connection end {wp('connection list --search=customer --format=ids')} --yes")
    assert (oauth.works(ended), oauth.works(kept)) == (False, True)


@pytest.mark.slow
def test_calls_are_run_filtered_and_lead_to_their_log(site, wp, tmp_path):
    site.release("probe/echo", "probe/misbehave", "probe/shout")
    (tmp_path / "a.txt").write_text("quiet")
    assert "got: a.txt" in wp(f"tool run probe/shout --attach={tmp_path}/a.txt --user=admin")
    exact = '{"n":12345678901234567890123,"empty":{}}'
    assert exact in wp("tool run probe__echo - --user=customer --format=json", f"{exact}\n")
    assert "wp selu-bridge tool update" in wp.error("tool run probe/echo --user=subscriber")
    crash = json.dumps({"how": "raise", "says": HOSTILE})
    call = wp.error("tool run probe/misbehave - --user=admin", crash).split("call get ")[1][:36]
    log = wp(f"call get {call} --field=log")
    assert ("\nKeyError" in log.replace("    ", ""), is_inert(log)) == (True, True)

    assert wp("call list --state=failed --tool=probe/misbehave --format=ids") == f"{call}\n"
    assert wp.json("call list --search=customer --fields=user,state,arguments") == [
        {"user": "customer", "state": "done", "arguments": None}
    ]
    assert wp("call list --limit=1 --field=id") == f"{call}\n"
    assert wp("call list --until=2001-01-01 --format=count") == "0\n"


def test_a_capabilitys_text_stays_text_in_every_format(serve, wp, tmp_path):
    tool = {"name": "odd", "description": HOSTILE, "input_schema": {}}
    write_probe(tmp_path, "odd", tools=[tool])
    serve()
    listed = {
        form: wp(f"tool list --fields=rate_limit,roles,description,name --color --format={form}")
        for form in ("table", "csv", "json", "yaml")
    }
    assert all(map(is_inert, listed.values()))
    assert json.loads(listed["json"])[0]["description"] == HOSTILE
    assert yaml.safe_load(listed["yaml"]) == json.loads(listed["json"])
    assert listed["table"].splitlines()[1].endswith("%r\\nforged\todd/odd")
    [_, [*_, cell, name]] = csv.reader(listed["csv"].splitlines(keepends=True))
    assert (cell.startswith("'=cmd\\\",=1"), name) == (True, "odd/odd")
