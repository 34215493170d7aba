"""Who gets to a view, and how an owner lets staff in."""

import pytest
from playwright.sync_api import expect

from support.screens import expect_notice, press, screen, send_form

STAFF_ROLES = "return SeluBridge\\Configuration\\StaffRoles::chosen();"
CANCEL = {"asked": "1", "row[number]": "1"}


def entry(page):
    return page.locator("#toplevel_page_selu-bridge-view-rooms .wp-menu-name")


def test_an_owner_gets_staff_working_with_two_forms(site, new_rooms, tab):
    owner = tab("admin")
    owner.goto(screen("settings"))
    expect(entry(owner)).to_have_count(0)
    expect(owner.get_by_role("checkbox", name="Subscriber")).to_have_count(0)
    owner.get_by_label("Staff (a role").check()
    press(owner, "Save staff")
    new_rooms.add_clerk()
    clerk = tab("clerk")
    clerk.goto(new_rooms.url())
    expect(clerk.get_by_text("This is not switched on for you.")).to_be_visible()

    owner.get_by_role("link", name="Screen “Meetings”").click()
    expect(owner.get_by_text("keep data for this site")).to_be_visible()
    press(owner, "Switch on")
    expect_notice(owner, "switched on")
    clerk.reload()
    expect(entry(clerk)).to_have_text("Meetings")
    expect(clerk.get_by_role("link", name="Reserve")).to_be_visible()
    move, load = site.ability("rooms/move"), site.ability("rooms/load")
    assert (move["exposure"], len(move["roles"])) == ("internal", 2)
    assert load["roles"] == ["administrator"]


def test_woocommerce_is_told_to_let_staff_into_wp_admin(site, rooms):
    is_kept_out = "return apply_filters( 'woocommerce_prevent_admin_access', true );"
    assert site.php(is_kept_out, "clerk") is False
    assert site.php(is_kept_out, "customer") is True


def test_a_role_that_strangers_get_cannot_be_staff(site, new_rooms):
    def choose(*roles):
        send_form(site, "admin", screen("settings"), "staff", **{"staff_roles[]": list(roles)})
        return site.php(STAFF_ROLES)

    assert choose("editor") == ["editor"]
    for role in ("subscriber", "customer", "nobody"):
        assert choose("author", role) == ["editor"]
    with site.plugin("add_filter( 'pre_option_default_role', fn () => 'editor' );"):
        assert "may become staff" in site.logged_in("admin").get(screen("settings")).text
    assert choose() == []


def test_uninstalling_removes_the_role_and_the_permission(site, rooms):
    site.php("get_role( 'editor' )->add_cap( 'selu_bridge_staff' );")
    site.php("SeluBridge\\Auth\\Staff::uninstall();")
    left = site.php(
        "return [ get_option( 'wp_user_roles' ), get_user_by( 'login', 'clerk' )->caps ];"
    )
    assert "selu" not in str(left)


def test_only_staff_with_a_nonce_and_the_tool_run_a_declared_action(site, rooms):
    cancel = rooms.url(do=1)
    assert site.logged_in("customer").get(rooms.url()).status_code == 403
    assert send_form(site, "customer", cancel, "run", **CANCEL).status_code == 403
    assert send_form(site, "clerk", cancel, "run", _wpnonce="x", **CANCEL).status_code == 403
    site.logged_in("clerk").get(rooms.url(do=1, selu_bridge_task="run", **CANCEL))
    for address in (rooms.url(do=3), rooms.url(do="load"), rooms.url(do=1, view="other")):
        assert "no such action" in send_form(site, "clerk", address, "run", **CANCEL).text
    assert rooms.states("cancel") == []

    rooms.rule("cancel", roles=["administrator"])
    assert "may not manage" in send_form(site, "clerk", rooms.url(), "switch_on").text
    refused = send_form(site, "clerk", cancel, "run", **CANCEL).text
    assert "not switched on for you" in refused
    assert ("Move: Board" in refused, "Cancel: Board" in refused) == (True, False)
    assert rooms.states("cancel") == ["refused"]


@pytest.mark.parametrize("change", [{"label": "Other"}, {"caller": True}])
def test_a_held_capability_leaves_the_menu_and_cannot_be_switched_on(site, rooms, change):
    if "label" in change:
        rooms.rule("show-plan", exposure="released")
        rooms.manifest["bridge"]["views"][0] |= change
    else:
        rooms.manifest["bridge"] |= change
    rooms.sync()

    refused = send_form(site, "admin", rooms.url(), "switch_on").text
    shown = site.logged_in("clerk").get(rooms.url()).text

    assert "Review the difference first" in refused
    assert "is held until" in shown
    assert 'id="toplevel_page_selu-bridge-view-rooms"' not in refused + shown


@pytest.mark.slow
def test_a_label_needs_a_decision_and_cannot_pose_as_a_core_screen(site, new_rooms, tab):
    new_rooms.manifest["bridge"]["storage"] = False
    new_rooms.manifest["bridge"]["views"][0]["label"] = "Plugins"
    new_rooms.sync()
    page = tab("admin")
    page.goto(new_rooms.url())
    expect(entry(page)).to_have_count(0)
    press(page, "Switch on")
    expect(entry(page)).to_have_text("Plugins (Selu Bridge)")
    expect(page.get_by_text("From the capability “Rooms”")).to_be_visible()


def test_after_an_edit_it_opens_in_its_new_form_with_a_link_to_its_settings(
    site, rooms, reused_sidecar
):
    rooms.manifest["bridge"]["views"][0]["label"] = "Timetable"
    rooms.manifest["bridge"]["settings"] = {
        "type": "object",
        "properties": {"floor": {"type": "string"}},
    }
    rooms.write()
    reused_sidecar.catalog()
    for_clerk = site.logged_in("clerk").get(rooms.url(), follow_redirects=True).text

    assert (">Timetable</h1>" in for_clerk, "Choir" in for_clerk) == (True, True)
    assert "tab=settings" not in for_clerk
    assert "capability=rooms&#038;tab=settings" in site.logged_in("admin").get(rooms.url()).text


def test_a_view_whose_tool_needs_approval_asks_nobody(site, rooms):
    rooms.rule("show-plan", confirm="staff")
    assert "to run at once" in site.logged_in("clerk").get(rooms.url()).text
    assert "waiting" not in rooms.states("show-plan")
