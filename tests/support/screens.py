"""Addresses of the plugin's screens in wp-admin, and helpers that submit their forms."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=\"throw 'run'\"> &amp; %s"


def screen(name="", **query):
    page = f"selu-bridge-{name}".removesuffix("-")
    return f"/wp-admin/admin.php?{urlencode({'page': page, **query})}"


def press(page, button):
    """Sends a form, and waits until the next page is there."""
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).first.click()


def expect_notice(page, text):
    expect(page.locator(".selu-bridge").get_by_role("alert")).to_contain_text(text)


def send_form(site, user, address, task, **fields):
    """Posts a form as the user's browser would, with a valid nonce."""
    nonce = site.php("return wp_create_nonce( $values['name'] );", user, name=f"selu-bridge-{task}")
    form = {"selu_bridge_task": task, "_wpnonce": nonce, **fields}
    return site.logged_in(user).post(address, data=form, follow_redirects=True)


def submit(site, address, task):
    """Sends a form of a capability's page, with the snapshot that the page has now."""
    shown = re.search(r'name="shown" value="(\w+)"', site.logged_in("admin").get(address).text)
    return send_form(site, "admin", address, task, shown=shown[1])
