"""The ledger's screen and its export."""

import csv
import datetime as dt
import io

from playwright.sync_api import expect

from support.screens import press, screen

COPY_ROWS = """
$entry = SeluBridge\\Ledger\\Ledger::find( $values['id'] );
$names = implode( ', ', array_diff( array_keys( $entry->columns() ), [ 'call_id' ] ) );
$numbers = fn ( $count ) => '( SELECT ' . implode( ' UNION SELECT ', range( 1, $count ) ) . " ) AS up_to_$count";
$GLOBALS['wpdb']->query( "INSERT INTO wp_selu_bridge_calls ( call_id, $names ) SELECT UUID(), $names FROM wp_selu_bridge_calls, {$numbers( 51 )}, {$numbers( 100 )}" );
"""


def exported(site, **filters):
    response = site.logged_in("admin").get(screen("activity", export="csv", **filters))
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


def test_calls_are_listed_filtered_charted_and_opened(site, tab):
    page = tab("admin")
    page.goto(screen("activity"))
    expect(page.get_by_role("link", name="Try a tool in the console")).to_be_visible()
    site.release("probe/echo", "probe/typed")
    site.admin("POST", "/settings", {"keep_payloads": True})
    site.result("admin", "probe__echo")
    site.age_calls(days=3)
    site.result("customer", "probe__echo", {"wish": "<b>a bell</b>"})
    site.error("customer", "probe__typed", {"count": 6})
    site.error("subscriber", "probe__echo")
    rows = page.locator("#the-list tr")

    page.reload()
    expect(rows).to_have_count(4)
    assert "user-edit.php" in rows.get_by_role("link", name="subscriber").get_attribute("href")
    expect(page.locator("figcaption").nth(0)).to_have_text("Calls 4")
    expect(page.locator("figcaption").nth(1)).to_have_text("Failed or refused 2")
    bars = [bar.split(": ")[1] for bar in page.locator(".is-calls li").all_text_contents()]
    assert [int(bar) for bar in bars if bar != "0"] == [1, 3]

    page.get_by_label("Filter by tool").select_option("probe/echo")
    page.get_by_label("Filter by outcome").select_option("Done")
    press(page, "Filter")
    expect(rows).to_have_count(2)
    page.get_by_label("From").fill(str(dt.datetime.now(dt.UTC).date() - dt.timedelta(days=1)))
    press(page, "Filter")
    rows.get_by_role("link", name="Echo").click()
    expect(page.get_by_text("<b>a bell</b>").first).to_be_visible()
    expect(page.get_by_text("The password “Demo agent”")).to_be_visible()

    page.goto(screen("activity", s="subscriber"))
    expect(rows).to_contain_text(["Refused"])
    page.goto(screen("activity", until="2027-02-30"))
    expect(page.get_by_text("“2027-02-30” is no date")).to_be_visible()


def test_the_export_has_every_row_and_no_formula(site):
    site.release("probe/echo")
    user = site.add_agent_user("@SUM", "customer")
    site.result(user, "probe__echo", {"secret": 1})
    site.php(COPY_ROWS, id=site.calls()[0]["id"])
    site.admin("POST", "/settings", {"keep_payloads": True})
    site.result("customer", "probe__echo", {"text": 'ü,"\n'})

    rows = exported(site)

    assert len({row["id"] for row in rows}) == len(rows) == 5102
    assert rows[0]["arguments"] == '{"text":"ü,\\"\\n"}'
    assert (rows[1]["user"], rows[1]["arguments"]) == ("'@SUM", "")
    assert [row["user"] for row in exported(site, s="customer")] == ["customer"]
    assert "newest 5,000 calls" in site.logged_in("admin").get(screen("activity")).text


def test_an_export_after_stray_output_is_refused_with_the_reason(site):
    stray = "add_action( 'admin_init', function () { echo 'x'; wp_ob_end_flush_all(); flush(); } );"
    with site.plugin(stray):
        answer = site.logged_in("admin").get(screen("activity", export="csv"))
    site.take_debug_log()

    assert 'class="notice notice-error' in answer.text
    assert "id,time,user" not in answer.text.replace('"', "")
