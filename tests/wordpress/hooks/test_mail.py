"""The mail that a writing tool asks the site to send."""

import re

import pytest

EVENT = {"id": 5, "title": "Tea, cake; ü\nEND:VEVENT " + "ü" * 80, "start": "2027-03-01T10:00:00+01:00", "end": "2027-03-01T11:00:00+01:00"}  # fmt: skip


@pytest.fixture
def ids(site):
    return site.php(
        "return array_column( array_column( get_users(), 'data' ), 'ID', 'user_login' );"
    )


def mail_to(user, **more):
    return {"user": user, "subject": "Hello", "text": "A line."} | more


def send(site, *mails, user="customer", tool="hooked__order", **more):
    answer = site.call(user, tool, {"answer": {"notify": mails}} | more).json()
    # The next request waits until the mail has gone.
    site.calls()
    return answer


def recipients(site):
    return [mail["to"].partition("@")[0] for mail in site.take_mail()]


def test_it_goes_once_as_plain_text_and_names_the_capability(site, hooked, ids):
    mail = mail_to(ids["customer"], subject="Hi\r\nBcc: x@example.org", text="<b>Hi</b>\u202e")
    first, again = send(site, mail, mail), send(site, mail, mail)
    [sent] = site.take_mail()

    assert (first, again["repeat"]) == ({"result": {"ordered": True}}, True)
    assert sent["to"] == "customer@shop.example"
    assert not re.search(r"[\r\n]", sent["subject"])
    assert sent["headers"] == ["Content-Type: text/plain; charset=UTF-8"]
    assert sent["message"].startswith("<b>Hi</b>\\u202e\n\n-- \nSent by “Order desk” for ")


def test_only_staff_and_its_callers_can_be_named(site, hooked, ids):
    named = [*map(mail_to, (ids["other_customer"], ids["subscriber"], "999999", "staff"))]
    site.php("delete_metadata( 'user', 0, 'wp_selu_bridge_called', '', true );")
    send(site, *named)
    assert recipients(site) == ["admin"]

    send(site, user="other_customer")
    site.php("$GLOBALS['wpdb']->query( 'DELETE FROM wp_selu_bridge_calls' );")
    send(site, *named)
    assert recipients(site) == ["other_customer", "admin"]


def test_a_reading_tool_a_hook_and_a_malformed_request_send_nothing(site, hooked, ids):
    mail = mail_to(ids["customer"])
    assert send(site, mail, tool="hooked__look") == {"result": {}}
    assert send(site, mail_to("someone@example.org")) == {"result": {"ordered": True}}
    site.release("hooked/order", confirm="caller")
    answer = {"arguments": {}, "summary": "x", "notify": [mail]}
    assert "pending" in send(site, check_answer=answer)

    assert site.take_mail() == []


def test_without_the_grant_the_tool_runs_and_sends_nothing(site, hooked, reused_sidecar):
    arguments, grants = {"answer": {"notify": [mail_to("1")]}}, {"storage": True, "caller": True}
    answer = reused_sidecar.invoke("hooked/order", arguments, grants=grants).json()

    assert answer["result"] == {"ordered": True}
    assert "notify" not in answer["meta"]


def test_each_reader_gets_their_own_language(site, hooked, ids):
    texts = {"en": "Hello", "de": "Hallo"}
    mails = [mail_to(user, subject=texts) for user in (ids["customer"], "staff")]
    german = f"add_filter( 'get_user_metadata', fn ( $v, $u, $k ) => 'locale' === $k && {ids['customer']} == $u ? [ 'de_CH' ] : $v, 10, 3 );"
    with site.plugin(german):
        send(site, *mails)

    assert [mail["subject"].partition("] ")[2] for mail in site.take_mail()] == ["Hallo", "Hello"]


def test_a_calendar_file_replaces_the_earlier_one(site, hooked, ids):
    for change in ({}, {"sequence": 1, "cancelled": True}):
        send(site, mail_to(ids["customer"], event=EVENT | change))
    files = [mail["files"]["event.ics"] for mail in site.take_mail()]
    lines = [file.replace("\r\n ", "").split("\r\n")[:-1] for file in files]
    first, second = (dict(line.split(":", 1) for line in each) for each in lines)

    assert max(len(line.encode()) for line in files[0].split("\r\n")) <= 75
    assert lines[0].count("END:VEVENT") == 1
    assert first["SUMMARY"] == "Tea\\, cake\\; ü\\nEND:VEVENT " + "ü" * 80
    assert (first["DTSTART"], first["DTEND"]) == ("20270301T090000Z", "20270301T100000Z")
    assert first["UID"] == second["UID"]
    assert [(one["METHOD"], one["SEQUENCE"]) for one in (first, second)] == [
        ("REQUEST", "0"),
        ("CANCEL", "1"),
    ]


def test_a_call_that_outlasts_its_request_sends_it_when_it_is_closed(site, hooked, ids):
    with site.plugin("define( 'SELU_BRIDGE_WAIT_SECONDS', 1 );"):
        pending = send(site, mail_to(ids["customer"]), seconds=2)
    ended = [site.wait_for_outcome("customer", pending) for _ in range(2)]

    assert ended[0]["result"] == ended[1]["result"] == {"ordered": True}
    assert recipients(site) == ["customer"]


def test_past_the_daily_limit_the_administrator_is_told_once(site, hooked, ids):
    with site.plugin("add_filter( 'selu_bridge_daily_mails', fn () => 2 );"):
        answers = [send(site, mail_to(ids["customer"]), count=count) for count in range(4)]
    mails = site.take_mail()

    assert all("result" in answer for answer in answers)
    assert [mail["subject"].partition("] ")[2] for mail in mails] == [
        "Hello", "Hello", "A capability has reached its limit on emails",
    ]  # fmt: skip
