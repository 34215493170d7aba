"""A tool's `prepare` hook checks a call before anyone is asked to approve it."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import eventually
from support.screens import screen

IN_GERMAN = "add_filter( 'locale', fn () => 'de_DE' );"


def ask(site, **arguments):
    return site.call("customer", "hooked__order", arguments).json()


def approve(site, user, pending):
    browser = site.logged_in(user)
    nonce = re.search(r'name="_wpnonce" value="(\w+)"', browser.get(pending["url"]).text)[1]
    browser.post(pending["url"], data={"_wpnonce": nonce, "decision": "approve"})


def test_the_prepared_arguments_are_shown_and_run_and_the_hook_has_no_credentials(site, hooked):
    site.release("hooked/order", confirm="caller")
    site.configure("hooked", "credentials", {"KEY": "a-secret-key"})
    pending = ask(site, item="<b>bell")["pending"]
    page = site.logged_in("customer").get(pending["url"]).text

    assert pending["summary"] == "<b>bell in en_US, with []"
    assert re.search(r"&lt;b&gt;bell in en_US, with \[\]</p><dl>.*<dt>count</dt><dd>1</dd>", page)
    assert ask(site, item="<b>bell")["pending"]["id"] == pending["id"]
    assert hooked.log() == ["check_order"]

    approve(site, "customer", pending)
    assert ask(site, item="<b>bell")["repeat"]
    assert hooked.log() == ["check_order", 'order {"item": "<b>bell", "count": 1}']


def test_a_call_that_needs_no_approval_is_not_prepared(site, hooked):
    assert ask(site, item="bell")["result"] == {"ordered": True}
    assert hooked.log() == ['order {"item": "bell"}']


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"item": "nothing"}, "There is no such item."),
        ({"check_answer": "fine"}, "It is no object"),
        ({"check_answer": {"arguments": {}}}, "summary: Field required"),
        ({"check_answer": {"arguments": {}, "summary": "x" * 501}}, "at most 500"),
        ({"check_answer": {"arguments": {"count": "many"}, "summary": "x"}}, "count: got"),
        ({"check_answer": {"arguments": {"attachments": []}, "summary": "x"}}, "attachments"),
    ],
)
def test_a_failed_hook_refuses_the_call_and_nobody_is_asked(site, hooked, arguments, cause):
    site.release("hooked/order", confirm="staff")
    error = ask(site, **arguments)

    assert (cause in error["message"], error["data"]["ran"]) == (True, "no"), error
    assert [call["state"] for call in site.calls()] == ["failed"]
    assert (site.take_mail(), hooked.log()) == ([], ["check_order"])


def test_staff_read_the_summary_in_the_sites_language_and_when_it_lapses(site, hooked):
    site.release("hooked/order", confirm="staff")
    with site.plugin(
        IN_GERMAN
        + "add_filter( 'get_user_metadata', fn ( $v, $u, $k ) => 'locale' === $k ? [ 'en_GB' ] : $v, 10, 3 );"
    ):
        ask(site, item="bell\nApproved already")
    [mail] = site.take_mail()

    assert "\n> bell Approved already in de_DE, with []\n" in mail["message"]
    assert re.search(r"verfällt am .*20\d\d, \d+:\d\d", mail["message"])
    assert "already in de_DE" in site.logged_in("admin").get(screen("approvals")).text


def test_a_call_cannot_be_approved_while_it_is_being_checked(site, hooked):
    site.release("hooked/order", confirm="staff")
    with ThreadPoolExecutor(1) as thread:
        # PHP's test setup makes a request wait for earlier ones, so the ledger is read by the CLI.
        asked = thread.submit(ask, site, item="bell", check_seconds=3)
        row = "return $GLOBALS['wpdb']->get_var( 'SELECT call_id FROM wp_selu_bridge_calls' );"
        call_id = eventually(lambda: site.cli(row))
        find = "wp_set_current_user( 1 ); $e = SeluBridge\\Ledger\\Ledger::find( $values['id'] ); return [ $e->arguments, SeluBridge\\Approvals\\Queue::may_see( $e ) ];"
        arguments, may_see = site.cli(find, id=call_id)

    assert may_see == ('"count":1' in arguments)
    assert asked.result()["pending"]["id"] == call_id


def test_a_dry_run_starts_no_container_and_a_changed_hook_holds_its_tool(
    site, hooked, reused_sidecar
):
    assert reused_sidecar.invoke("hooked/order", dry_run=True).is_success
    assert reused_sidecar.containers() == []

    hooked.change("prepare: check_order", "prepare: another")
    assert [site.ability(f"hooked/{name}")["held"] for name in ("order", "look")] == [True, False]
