"""WordPress's privacy tools, and a user's deletion, reach a capability's own data."""

import re

import pytest

RUN = """
$entry  = apply_filters( "wp_privacy_personal_data_{$values['kind']}", [] )['selu-bridge-of-hooked'] ?? null;
$answer = $entry ? $entry['callback']( $values['email'], 1 ) : null;
return is_wp_error( $answer ) ? $answer->get_error_message() : $answer;
"""
REQUEST_EXPORT = """
$exporters = array_keys( apply_filters( 'wp_privacy_personal_data_exporters', [] ) );
return [ wp_create_user_request( 'customer@shop.example', 'export_personal_data' ), array_search( 'selu-bridge-of-hooked', $exporters ) ];
"""
DELETE = "require_once ABSPATH . 'wp-admin/includes/user.php'; wp_delete_user( $values['id'] );"


def run(site, kind, email="customer@shop.example"):
    return site.php(RUN, kind=kind, email=email)


@pytest.fixture
def customer(site):
    return site.php("return username_exists( 'customer' );")


def test_a_users_records_are_exported_as_text_and_erased(site, hooked, customer):
    [item] = run(site, "exporters")["data"]

    assert item["group_label"] == "Order desk"
    assert item["data"] == [{"name": "<i>User</i>", "value": f"&lt;b&gt;{customer}&lt;/b&gt;"}]
    assert run(site, "erasers")["items_removed"]
    assert run(site, "exporters", "nobody@shop.example")["data"] == []
    assert not run(site, "erasers", "nobody@shop.example")["items_removed"]
    assert hooked.log() == [f"erase {customer}"]


def test_a_capability_that_was_never_used_is_not_asked(site, ungranted):
    assert run(site, "exporters") is run(site, "erasers") is None


def test_while_it_is_held_an_export_fails_and_an_erasure_waits(site, hooked, customer):
    hooked.change()
    erased = run(site, "erasers")

    assert "none of its code runs" in run(site, "exporters")
    assert (erased["items_removed"], erased["items_retained"]) == (False, True)
    site.configure("hooked", "accept")
    assert hooked.log() == [f"erase {customer}"]


def test_erasing_follows_a_deletion(site, hooked):
    user = site.php("return wp_create_user( 'leaver', wp_generate_password() );")
    site.php(DELETE, id=user)

    assert hooked.log() == [f"erase {user}"]


@pytest.mark.slow
def test_a_user_whose_erasure_fails_holds_up_no_other(site, hooked):
    first, second = (site.php(f"return wp_create_user( 'leaver{n}', 'secret' );") for n in (1, 2))
    site.configure("hooked", "settings", {"colour": f"stuck {first}"})
    site.php(DELETE, id=first)
    site.php(DELETE, id=second)

    assert hooked.log() == [f"erase {second}"]


@pytest.mark.slow
def test_a_capability_that_was_missing_erases_when_it_returns(site, hooked, customer):
    user = site.php("return wp_create_user( 'absent', wp_generate_password() );")
    hooked.change("id: hooked", "id: [hooked")
    site.php(DELETE, id=user)
    site.php(
        RUN.replace("selu-bridge-of-hooked", "selu-bridge"),
        kind="erasers",
        email="customer@shop.example",
    )
    hooked.change("id: [hooked", "id: hooked")

    assert hooked.log() == [f"erase {user}", f"erase {customer}"]


@pytest.mark.slow
def test_the_export_screen_gets_the_cause_of_a_failure_as_text(site, hooked):
    hooked.change()
    request, position = site.php(REQUEST_EXPORT)
    browser = site.logged_in("admin")
    screen = browser.get("/wp-admin/export-personal-data.php").text
    nonce = re.search(rf'data-request-id="{request}" data-nonce="(\w+)"', screen)[1]
    step = {"id": request, "exporter": position + 1, "page": 1, "security": nonce}
    answer = browser.post(
        "/wp-admin/admin-ajax.php", data={"action": "wp-privacy-export-personal-data"} | step
    )
    site.php("wp_delete_post( $values['id'], true );", id=request)

    assert answer.json()["data"].startswith("Changed desk: ")


def test_nobody_with_that_id_calls_it_until_a_failed_erasure_has_succeeded(site, hooked, customer):
    site.configure("hooked", "settings", {"colour": "stuck"})

    assert "Not &lt;b&gt;now" in run(site, "erasers")["messages"][0]
    assert "must be erased first" in site.error("customer", "hooked__log")["message"]
    site.configure("hooked", "settings", {"colour": "red"})
    assert site.result("customer", "hooked__log") == [f"erase {customer}"]
