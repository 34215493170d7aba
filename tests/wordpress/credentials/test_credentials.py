"""Site and user credentials: how they are entered, stored, sent and masked."""

import pytest
from playwright.sync_api import expect

from support.api import running_sidecar
from support.capabilities import SHARED, config_in, write_probe
from support.screens import expect_notice, press, screen

PEM = "-----BEGIN KEY-----\nTUlJRXZRSUJBREFOQmdrcWhraUc5dzBC\n-----END KEY-----\n"
PASSWORD = 'p"ä\\ss &w/örd'
DECLARED = [
    {"name": "SITE_KEY", "scope": "system"},
    {"name": "PASSWORD", "scope": "user", "description": "Your mailbox's password."},
    {"name": "NICKNAME", "scope": "user", "required": False},
]
DATABASE = """global $wpdb; return implode( ' ', array_merge(
    $wpdb->get_col( "SELECT option_value FROM $wpdb->options WHERE option_name LIKE '%selu%'" ),
    $wpdb->get_col( "SELECT meta_value FROM $wpdb->usermeta" ) ) );"""


@pytest.fixture(scope="module")
def sidecar(best_runtime, tmp_path_factory):
    folder = tmp_path_factory.mktemp("capabilities")
    write_probe(folder, "mail", credentials=DECLARED, sharing=SHARED)
    write_probe(folder, "untouched", credentials=DECLARED)
    write_probe(folder, "2048", credentials=DECLARED[1:])
    with running_sidecar(tmp_path_factory.mktemp("state"), [folder], best_runtime) as api:
        yield api


@pytest.fixture
def filled(site):
    site.release("mail/about", "mail/leak", "mail/echo")
    site.configure("mail", "credentials", {"SITE_KEY": PEM})
    set_own(site, "customer", PASSWORD=PASSWORD, NICKNAME=None)
    set_own(site, "other_customer", PASSWORD="another password")


def set_own(site, user, **values):
    return site.ours(user, "POST", "/credentials/mail", values).raise_for_status()


def received(site, user="customer"):
    return config_in(site.result(user, "mail__about"))


@pytest.mark.usefixtures("filled")
def test_each_call_carries_the_sites_and_its_own_users_values(site):
    assert received(site) == {"SITE_KEY": PEM, "PASSWORD": PASSWORD}
    assert received(site, "other_customer")["PASSWORD"] == "another password"
    assert "another" not in str(site.result("customer", "mail__about")["environment"])


def test_a_missing_one_stops_the_call_and_says_who_sets_it_where(site, sidecar):
    site.release("untouched/about")
    of_site = site.error("customer", "untouched__about")["message"]
    site.configure("untouched", "credentials", {"SITE_KEY": PEM})
    error = site.error("customer", "untouched__about")

    assert (error["code"], error["data"]["ran"]) == ("selu_bridge_missing_credential", "no")
    assert "SITE_KEY. An administrator sets that in wp-admin" in of_site
    assert "PASSWORD. You set that yourself, on your profile page" in error["message"]
    assert sidecar.starts("untouched") == 0


@pytest.mark.usefixtures("filled")
def test_no_route_screen_or_table_shows_a_value(site, sidecar):
    received(site)
    shown = [
        site.php(DATABASE),
        site.ours("customer", "GET", "/credentials").text,
        site.ours("admin", "GET", "/capabilities").text,
        site.logged_in("admin").get(screen("capabilities", capability="mail", tab="settings")).text,
        site.logged_in("customer").get("/wp-admin/profile.php").text,
        str(site.php("return apply_filters( 'debug_information', [] );", "admin")),
        *(f.read_text(errors="replace") for f in sidecar.state.folder.rglob("*") if f.is_file()),
    ]

    assert all("SITE_KEY" in text or "PASSWORD" in text for text in shown[1:5])
    assert not [text for text in shown if "TUlJRXZR" in text or "another password" in text]


@pytest.mark.usefixtures("filled")
def test_values_are_masked_in_results_errors_and_logs_and_nothing_else_is(site, sidecar):
    result = site.result("customer", "mail__leak", {"how": "result"})
    error = site.error("customer", "mail__leak", {"how": "error"})["message"]
    site.error("customer", "mail__leak", {"how": "log"})
    log = sidecar.log.read_text()

    assert result == {
        "told": "[hidden] [hidden] [hidden] [hidden]",
        "as_json": '{"SITE_KEY": "[hidden]", "PASSWORD": "[hidden]"}',
        "other": "Bearer abc123",
    }
    assert "[hidden] [hidden]" in error
    assert "http://selu:[hidden]@" in log
    assert not [text for text in (error, log) if "TUlJRXZR" in text or "örd" in text]


@pytest.mark.usefixtures("filled")
def test_a_short_value_is_masked_only_as_a_word(site):
    set_own(site, "customer", NICKNAME="al")

    assert site.result("customer", "mail__echo", {"a": "al was always"}) == {
        "a": "[hidden] was always"
    }
    assert site.result("other_customer", "mail__echo", {"a": "al"}) == {"a": "al"}


@pytest.mark.usefixtures("filled")
def test_after_a_change_of_salts_they_are_unreadable_but_not_wiped(site):
    with site.plugin("add_filter( 'salt', fn ( $salt ) => \"new $salt\" );"):
        error = site.error("customer", "mail__about")
        own = site.ours("customer", "GET", "/credentials").json()["credentials"]["mail"]
        site.admin("POST", "/sync")

    assert "SITE_KEY is unreadable" in error["message"]
    assert [credential["status"] for credential in own] == ["unreadable", "unset"]
    assert received(site)["PASSWORD"] == PASSWORD


@pytest.mark.usefixtures("filled")
def test_a_key_of_its_own_can_be_added_later_and_then_outlasts_the_salts(site):
    with site.plugin("define( 'SELU_BRIDGE_ENCRYPTION_KEY', 'a long random text' );"):
        assert received(site)["PASSWORD"] == PASSWORD
        site.configure("mail", "credentials", {"SITE_KEY": "new key"})
        set_own(site, "customer", PASSWORD="new password")
        with site.plugin("add_filter( 'salt', fn ( $salt ) => \"new $salt\" );"):
            assert received(site) == {"SITE_KEY": "new key", "PASSWORD": "new password"}


@pytest.mark.usefixtures("filled")
@pytest.mark.parametrize(
    ("user", "values", "status"),
    [
        ("customer", {"PASSWORD": "changed", "SITE_KEY": "mine now"}, 400),
        ("customer", {"PASSWORD": " "}, 400),
        ("customer", {"PASSWORD": ["changed"]}, 400),
        ("subscriber", {"PASSWORD": "changed"}, 404),
        (None, {"PASSWORD": "changed"}, 401),
    ],
)
def test_a_bad_change_changes_nothing(site, user, values, status):
    response = site.ours(user, "POST", "/credentials/mail", values)

    assert response.status_code == status
    assert "changed" not in response.text
    assert received(site) == {"SITE_KEY": PEM, "PASSWORD": PASSWORD}


@pytest.mark.usefixtures("filled")
def test_another_package_with_the_same_id_gets_no_credential(site, start_sidecar, tmp_path):
    impostor = start_sidecar("process", write_probe(tmp_path, "mail", credentials=DECLARED))
    site.point_at(impostor.url, impostor.token)
    assert "now comes from another package" in site.error("customer", "mail__about")["message"]

    site.admin("POST", "/sync")
    site.release("mail/about")

    assert site.error("customer", "mail__about")["code"] == "selu_bridge_missing_credential"
    assert impostor.starts("mail") == 0


def test_they_are_entered_on_the_screen_and_the_profile(site, tab):
    site.release("mail/about")
    admin = tab("admin")
    admin.goto(screen("capabilities", capability="mail", tab="settings"))
    admin.get_by_label("SITE_KEY").fill(PEM)
    press(admin, "Save credentials")
    expect_notice(admin, "Saved")

    profile = tab("customer")
    profile.goto("/wp-admin/profile.php")
    profile.get_by_label("PASSWORD", exact=True).fill(f"{PASSWORD}\n")
    profile.get_by_label("NICKNAME", exact=True).fill("temporary")
    profile.get_by_role("button", name="Update Profile").click()
    expect(profile.get_by_text("Profile updated")).to_be_visible()
    expect(profile.get_by_label("PASSWORD", exact=True)).to_have_value("")
    profile.get_by_label("Remove").last.check()
    with profile.expect_navigation():
        profile.get_by_role("button", name="Update Profile").click()

    assert received(site) == {"SITE_KEY": PEM, "PASSWORD": PASSWORD}


def test_the_profile_shows_a_capability_whose_id_is_a_number(site):
    site.release("2048/about")

    assert (
        "Your credentials for 2048" in site.logged_in("customer").get("/wp-admin/profile.php").text
    )
