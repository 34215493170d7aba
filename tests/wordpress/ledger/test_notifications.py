"""The emails and hooks that report calls to staff and other plugins."""

from playwright.sync_api import expect

from support import eventually
from support.screens import expect_notice, press, screen

HOOKS = """
add_filter( 'selu_bridge_refusal', fn ( $refusal, $ability, $user ) => 'probe/about' === $ability && ! user_can( $user, 'edit_posts' ) ? 'Pay first.' : $refusal, 10, 3 );
add_filter( 'selu_bridge_success_recipients', fn () => [ 'desk@shop.example' ] );
add_action( 'selu_bridge_call_ended', fn ( $call ) => wp_mail( 'log@shop.example', $call['state'], wp_json_encode( $call['result'] ) ) );
add_action( 'selu_bridge_synced', fn ( $abilities ) => wp_mail( 'log@shop.example', 'synced', $abilities[0] ) );
"""
GIVE_STAFF = "get_role( 'subscriber' )->{$values['how']}( 'selu_bridge_staff' );"


def mails(site, count):
    """They are sent after the answer."""
    taken = []
    return eventually(lambda: taken.extend(site.take_mail()) or (len(taken) >= count and taken))


def test_staff_who_are_no_administrators_approve_and_decline(site, tab):
    site.release("probe/echo", confirm="staff")
    first = site.call("customer", "probe__echo", {"wish": "<b>a bell</b>"}).json()
    second = site.call("customer", "probe__echo", {"wish": "a horn"}).json()
    site.php(GIVE_STAFF, how="add_cap")
    try:
        page = tab("subscriber")
        page.goto("/wp-admin/profile.php")
        page.get_by_role("link", name="Selu Bridge 2 calls wait for approval").click()
        expect(page.get_by_role("definition")).to_have_text(["<b>a bell</b>", "a horn"])
        press(page, "Approve")
        expect_notice(page, "Echo: Approved and done.")
        press(page, "Decline")
        expect(page.get_by_text("Nothing waits for you")).to_be_visible()
        expect(page.locator(".awaiting-mod")).to_have_count(0)
        assert page.goto(screen("tools")).status == 403
    finally:
        site.php(GIVE_STAFF, how="remove_cap")

    assert site.wait_for_outcome("customer", first)["result"] == {"wish": "<b>a bell</b>"}
    assert site.wait_for_outcome("customer", second)["code"] == "selu_bridge_declined"


def test_staff_get_one_email_for_a_success_and_none_for_a_repeat_or_failure(site):
    site.release("probe/typed", email_staff=True, deduplicate_seconds=60)
    site.take_mail()
    site.error("customer", "probe__typed", {"count": 6})
    for _ in range(2):
        site.result("customer", "probe__typed", {"text": "<b>Hi</b>\nBcc: x"})
    site.result("customer", "probe__typed", {"count": 2})

    first, last = sorted(mails(site, 2), key=lambda mail: "count" in mail["message"])

    assert (first["to"], first["subject"]) == ("admin@shop.example", "[Bike workshop] Done: Typed")
    assert first["headers"] == ["Content-Type: text/plain; charset=UTF-8"]
    assert (
        "customer has used “Typed”.\n\nIt was asked:\n> text:\n> <b>Hi</b>\n> Bcc: x"
        in first["message"]
    )
    assert "It answered:\n> count: 2" in last["message"]


def test_other_plugins_can_refuse_listen_and_redirect_the_email(site):
    site.release("probe/about", "probe/echo", email_staff=True)
    site.take_mail()
    with site.plugin(HOOKS):
        site.admin("POST", "/sync")
        refusal = site.error("customer", "probe__about")
        site.result("customer", "probe__echo", {"a": 1})
        heard = {mail["subject"]: (mail["to"], mail["message"]) for mail in mails(site, 4)}

    assert refusal["message"] == "Pay first.\nThe tool did not run."
    assert heard.pop("[Bike workshop] Done: Echo")[0] == "desk@shop.example"
    assert {subject: text for subject, (_, text) in heard.items()} == {
        "synced": "bike-workshop/free-slots",
        "refused": "null",
        "done": '{"a":1}',
    }
