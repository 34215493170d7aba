"""Calls that wait until the caller or staff approve them."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from support import at_once
from support.capabilities import write_probe


def ask(site, user="customer", tool="probe__count", **arguments):
    return site.call(user, tool, arguments).json()["pending"]


def form(site, user, pending):
    nonce = re.search(
        r'name="_wpnonce" value="(\w+)"', site.logged_in(user).get(pending["url"]).text
    )
    return {"_wpnonce": nonce[1], "decision": "approve"}


def decide(site, user, pending, decision="approve"):
    return site.logged_in(user).post(
        pending["url"], data=form(site, user, pending) | {"decision": decision}
    )


def outcome(site, pending, user="customer"):
    return site.call(user, "selu-bridge__get_call", {"id": pending["id"]}).json()


def runs(site):
    return [call for call in site.calls() if call["ran"] != "no"]


def test_selus_ask_starts_as_confirmation_by_the_caller(site):
    assert site.ability("bike-workshop/book-appointment")["confirm"] == "caller"
    assert site.ability("bike-workshop/free-slots")["confirm"] == "none"


def test_a_customer_sees_the_exact_arguments_on_a_phone_and_approves(site, agent, tab):
    site.release("probe/echo", confirm="caller")
    arguments = {"note": "<b>&amp; a\u202eb", "options": {"a": {}}, "text": "1", "number": 1}
    with agent("customer") as client:
        pending = client.ask("call_tool", "probe__echo", arguments).structured_content["pending"]
        assert pending["message"].startswith(
            f"Nothing has happened yet. Ask the user to open {pending['url']}"
        )
        assert runs(site) == []

        page = tab("customer")
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(pending["url"])
        expect(page.locator("dd")).to_have_text(["<b>&amp; a\\u202eb", '{"a":{}}', '"1"', "1"])
        expect(page.locator("dt")).to_have_text(["note", "options", "text", "number"])
        expect(page.get_by_text("Asked for in your name")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.get_by_role("button", name="Approve").click()
        expect(page.get_by_role("status")).to_have_text("Approved and done.")

        assert client.result("selu-bridge__get_call", {"id": pending["id"]}) == arguments
    [call] = site.calls()
    assert (call["state"], call["decided_by"], call["arguments"]) == ("done", call["user"], None)


def test_staff_get_an_email_and_it_runs_as_the_caller_in_the_callers_container(site):
    site.release("probe/about")
    own_container = site.result("customer", "probe__about")["instance"]
    site.release("probe/about", confirm="staff")
    site.take_mail()
    pending = ask(site, tool="probe__about")
    [mail] = site.take_mail()
    assert (mail["to"], pending["url"] in mail["message"]) == ("admin@shop.example", True)
    assert pending["id"] in site.logged_in("admin").get(pending["url"].partition("&")[0]).text

    assert decide(site, "customer", pending).status_code == 403
    decide(site, "admin", pending)

    assert outcome(site, pending)["result"]["instance"] == own_container
    assert own_container not in site.logged_in("admin").get(pending["url"]).text
    assert site.calls()[-1]["decided_by"] == 1


def test_only_the_callers_own_browser_login_approves(site):
    site.release("probe/count", confirm="caller")
    pending = ask(site)
    login = ("customer", site.users["customer"].app_password)
    approval = form(site, "customer", pending)

    by_agent = httpx.post(pending["url"], data=approval, auth=login, trust_env=False)
    assert "wp-login.php?redirect_to=" in by_agent.headers["Location"]
    for user in ("other_customer", "admin"):
        assert site.logged_in(user).post(pending["url"], data=approval).status_code == 404
        assert outcome(site, pending, user)["code"] == "selu_bridge_unknown_call"
    assert (
        site.logged_in("customer").post(pending["url"], data={"decision": "approve"}).status_code
        == 403
    )
    assert outcome(site, pending)["state"] == "waiting"


def test_of_many_approvals_at_once_one_runs(site):
    site.release("probe/count")
    before = site.result("customer", "probe__count")["count"]
    site.release("probe/count", confirm="staff")
    pending = ask(site, seconds=0.3)
    approval = form(site, "admin", pending)
    at_once(6, lambda _: site.logged_in("admin").post(pending["url"], data=approval))

    site.release("probe/count")
    assert outcome(site, pending)["result"]["count"] == before + 1
    assert site.result("customer", "probe__count")["count"] == before + 2


def test_a_call_can_be_declined_and_it_expires(site):
    site.release("probe/count", confirm="caller")
    declined, forgotten = ask(site, seconds=0), ask(site)
    assert ask(site)["id"] == forgotten["id"]
    late = form(site, "customer", forgotten)
    decide(site, "customer", declined, "decline")
    site.age_calls(minutes=61)
    site.logged_in("customer").post(forgotten["url"], data=late)

    assert (
        outcome(site, declined)["message"] == "A person declined the call.\nThe tool did not run."
    )
    assert outcome(site, forgotten)["code"] == "selu_bridge_expired"
    assert runs(site) == []


@pytest.fixture
def no_cancelling(site):
    """Leaves a change to be noticed at the approval, as one that fires no hook is."""
    skip = "remove_action( 'shutdown', [ SeluBridge\\Calls\\Revocations::class, 'apply_all' ], 0 )"
    with site.plugin(f"add_action( 'shutdown', fn () => {skip}, -1 );"):
        yield


@pytest.mark.usefixtures("no_cancelling")
@pytest.mark.parametrize(
    "change", [{"roles": ["administrator"]}, {"exposure": "internal"}, {"confirm": "staff"}]
)
def test_it_runs_only_if_the_caller_still_may(site, change):
    site.release("probe/count", confirm="caller")
    pending = ask(site)
    site.admin("POST", "/abilities/probe/count", change)
    decide(site, "customer", pending)

    assert runs(site) == []


@pytest.mark.usefixtures("no_cancelling")
def test_it_runs_only_under_the_pin_that_was_shown(site, serve, tmp_path):
    write_probe(tmp_path, "probe")
    serve()
    site.release("probe/count", confirm="caller")
    pending = ask(site)
    write_probe(tmp_path, "probe", bridge={"caller": True})
    site.admin("POST", "/sync")
    site.configure("probe", "accept")
    decide(site, "customer", pending)

    assert outcome(site, pending)["code"] == "selu_bridge_stale_pin"
    assert runs(site) == []


def test_nobody_is_asked_to_approve_an_invalid_call(site):
    site.release("probe/typed", confirm="staff")
    site.take_mail()

    assert "count: got 6" in site.error("customer", "probe__typed", {"count": 6})["message"]
    assert site.take_mail() == []
    assert site.calls()[0]["answer"] is None


def test_approval_works_where_a_shop_has_a_login_page_of_its_own(site):
    site.release("probe/count", confirm="caller")
    site.logged_in("customer")
    with site.plugin("add_filter( 'login_url', fn () => home_url( '/my-account/' ) );"):
        pending = ask(site)
        decide(site, "customer", pending)

    assert outcome(site, pending)["state"] == "done"


@pytest.mark.usefixtures("no_cancelling")
def test_for_an_agents_own_user_it_falls_to_staff_and_ends_with_its_password(site):
    robot = site.add_agent_user("approvals-robot", "customer")
    site.release("probe/count", confirm="caller")
    approved, orphaned = ask(site, robot), ask(site, robot, seconds=0)
    assert "staff have been asked" in approved["message"]
    decide(site, "admin", approved)
    assert "result" in outcome(site, approved, robot)

    site.php(
        "WP_Application_Passwords::delete_all_application_passwords( username_exists( 'approvals-robot' ) );"
    )
    decide(site, "admin", orphaned)
    assert [call["state"] for call in site.calls()] == ["done", "failed"]
