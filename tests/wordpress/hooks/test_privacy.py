"""WordPress's privacy tools, and a user's deletion, reach a capability's own data."""

import pytest

RUN = """
$entry  = apply_filters( "wp_privacy_personal_data_{$values['kind']}", [] )['selu-bridge-of-hooked'] ?? null;
$answer = $entry ? $entry['callback']( $values['email'], 1 ) : null;
return is_wp_error( $answer ) ? $answer->get_error_message() : $answer;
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


def test_nobody_with_that_id_calls_it_until_a_failed_erasure_has_succeeded(site, hooked, customer):
    site.configure("hooked", "settings", {"colour": "stuck"})

    assert "Not &lt;b&gt;now" in run(site, "erasers")["messages"][0]
    assert "must be erased first" in site.error("customer", "hooked__log")["message"]
    site.configure("hooked", "settings", {"colour": "red"})
    assert site.result("customer", "hooked__log") == [f"erase {customer}"]
