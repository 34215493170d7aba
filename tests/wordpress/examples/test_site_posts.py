"""The site-posts example, which calls back into the site's REST API."""

import pytest
from playwright.sync_api import expect

from selu_kit import Call
from support.api import running_sidecar
from support.examples import SITE_POSTS, tools
from support.screens import expect_notice, press, screen

DELETE_POSTS = "foreach ( $values['ids'] as $id ) { wp_delete_post( $id, true ); }"


@pytest.fixture(scope="module")
def sidecar(best_runtime, running_site, tmp_path_factory):
    state, allowed = tmp_path_factory.mktemp("state"), {"SELU_BRIDGE_SITE_URL": running_site.url}
    with running_sidecar(state, [SITE_POSTS], best_runtime, **allowed) as api:
        yield api


@pytest.fixture(autouse=True)
def released(site):
    site.release("site-posts/count-posts", "site-posts/create-draft")


def store_login(site, user, login):
    response = site.ours(user, "POST", "/credentials/site-posts", {"LOGIN": login})
    assert response.is_success, response.text


def refusal(site, user):
    response = site.call(user, "site-posts__create_draft", {"title": "Never saved"})
    assert response.status_code == 422, response.text
    return response.json()["message"]


@pytest.mark.parametrize(
    ("zone", "permalinks"), [("Pacific/Auckland", "/%postname%/"), ("America/Los_Angeles", "")]
)
def test_a_month_is_counted_to_the_second_in_the_sites_time_zone(site, zone, permalinks):
    edges = ["01-31 23:59:59", "02-01 00:00:00", "02-29 23:59:59", "03-01 00:00:00"]
    posts = [{"post_date": f"2020-{edge}"} for edge in edges]
    others = [{"post_status": "draft"}, {"post_status": "private"}, {"post_type": "page"}]
    posts += [{"post_date": "2020-02-10 12:00:00", **other} for other in others]
    settings = f"""
        add_filter( 'pre_option_timezone_string', fn() => '{zone}' );
        add_filter( 'pre_option_permalink_structure', fn() => '{permalinks}' );
    """
    insert = """
        $ids = array_map( fn( $post ) => wp_insert_post( $post + [ 'post_title' => 'Edge', 'post_status' => 'publish' ] ), $values['posts'] );
        stick_post( $ids[0] );
        return $ids;
    """

    def count(month):
        response = site.logged_in("customer").post(
            "/?rest_route=/selu-bridge/v1/tools/site-posts__count_posts", json={"month": month}
        )
        assert response.is_success, response.text
        return response.json()["result"]["count"]

    with site.plugin(settings):
        ids = site.php(insert, posts=posts)
        try:
            assert [count(m) for m in ("2019-12", "2020-01", "2020-02", "2020-03")] == [0, 1, 2, 1]
        finally:
            site.php(DELETE_POSTS, ids=ids)


def test_a_site_under_a_path_is_found(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    only_there = f"""
        add_filter( 'option_home', fn() => '{site.url}/blog', 99 );
        add_filter( 'selu_bridge_site_address', fn() => '{site.url}' );
        str_starts_with( $_SERVER['REQUEST_URI'], '/blog/' ) || exit;
    """
    month = "2001-02"
    site.php(
        "wp_insert_post( [ 'post_title' => 'P', 'post_status' => 'publish', 'post_date' => '2001-02-03' ] );"
    )
    (site.root / "blog").symlink_to(".")
    try:
        with site.plugin(only_there):
            answer = tools(SITE_POSTS).count_posts(
                Call({"WP_SITE_URL": f"{site.url}/blog/"}), month
            )
    finally:
        (site.root / "blog").unlink()
    assert answer == {"month": month, "count": 1}


def test_a_draft_is_written_with_the_callers_own_login_and_no_one_elses(site):
    store_login(site, "admin", f"admin:{site.users['admin'].app_password}")
    wanted = {"title": 'Grüße & "admin" 🚲', "content": r"<p>C:\new</p>"}
    draft = site.result("admin", "site-posts__create_draft", wanted)
    saved = site.php("return get_post( $values['id'] );", id=draft["id"])
    site.php(DELETE_POSTS, ids=[draft["id"]])

    assert (saved["post_title"], saved["post_content"]) == tuple(wanted.values())
    assert (saved["post_status"], saved["post_author"]) == ("draft", "1")
    assert draft["title"] == wanted["title"]
    assert draft["edit_url"] == f"{site.url}/wp-admin/post.php?post={draft['id']}&action=edit"
    assert "LOGIN for site-posts is not set" in refusal(site, "other_customer")


def test_a_refused_login_says_why(site):
    store_login(site, "customer", "customer:not the right password")
    assert "did not accept your credential LOGIN" in refusal(site, "customer")
    store_login(site, "customer", f"customer:{site.users['customer'].app_password}")
    assert "may not write posts" in refusal(site, "customer")


@pytest.mark.slow
def test_its_view_searches_posts_and_starts_a_draft_in_german(site, tab):
    site.release("site-posts/list-posts")
    store_login(site, "admin", f"admin:{site.users['admin'].app_password}")
    add = """return wp_insert_post( [
        'post_title' => 'Tea & <em>cake</em>', 'post_content' => '<p>At four.</p>', 'post_status' => 'publish',
    ] );"""
    drafts = (
        "return get_posts( [ 'post_status' => 'draft', 'title' => 'Herbst', 'fields' => 'ids' ] );"
    )
    post, page = site.php(add), tab("admin")
    with site.plugin("add_filter( 'locale', fn () => 'de_DE' );"):
        page.goto(screen("view-site-posts", **{"filter[search]": "cake"}))
        expect(page.get_by_role("table", name="Neueste Beiträge").locator("bdi")).to_contain_text(
            ["Tea & cake", "At four."]
        )
        page.get_by_role("link", name="Neuer Entwurf").click()
        page.get_by_label("Titel").fill("Herbst")
        press(page, "Neuer Entwurf")
        expect_notice(page, "Der Entwurf „Herbst“ ist gespeichert")
    [draft] = site.php(drafts)
    site.php(DELETE_POSTS, ids=[post, draft])
