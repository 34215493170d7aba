"""The export inspector, on an export that WordPress itself wrote."""

import pytest

from support.api import running_sidecar
from support.examples import INSPECTOR, rows

# The value that is stored, for any domain.
VALUE = """
$value = fn( $domain ) => [
    'link'  => "https://{$domain}/grüße/🚲",
    'lines' => "a]]>b\\r\\n{$domain}",
    'json'  => wp_json_encode( [ "https://{$domain}/" ] ),
    'twice' => serialize( [ (object) [ 'url' => "//{$domain}", 'price' => 0.1 ] ] ),
];
"""
EXPORT = """
require_once ABSPATH . 'wp-admin/includes/export.php';
$post_id = wp_insert_post( [ 'post_title' => '=Moving', 'post_status' => 'publish', 'guid' => 'https://old.example/?p=1' ] );
$comment = wp_insert_comment( [ 'comment_post_ID' => $post_id, 'comment_author_url' => 'https://old.example/' ] );
$term    = wp_insert_term( 'Moving', 'post_tag' )['term_id'];
foreach ( [ 'post' => $post_id, 'comment' => $comment, 'term' => $term ] as $type => $id ) {
    add_metadata( $type, $id, 'moving', wp_slash( $value( 'old.example' ) ) );
}
$GLOBALS['wpdb']->insert( $GLOBALS['wpdb']->postmeta, [ 'post_id' => $post_id, 'meta_key' => 'broken', 'meta_value' => 's:1:"old.example";' ] );
ob_start();
export_wp();
$export = ob_get_clean();
wp_delete_post( $post_id, true );
wp_delete_term( $term, 'post_tag' );
return $export;
"""
READ_BACK = """
$stored = simplexml_load_string( $values['export'] )->xpath( '//*[wp:meta_key="moving"]/wp:meta_value' );
return array_map( fn( $text ) => maybe_unserialize( (string) $text ) === $value( 'a-new.example' ), $stored );
"""


@pytest.fixture(scope="module")
def sidecar(best_runtime, tmp_path_factory):
    with running_sidecar(tmp_path_factory.mktemp("state"), [INSPECTOR], best_runtime) as api:
        yield api


@pytest.mark.slow
def test_an_export_that_wordpress_wrote_moves_to_a_new_domain(site):
    tools = ["open-export", "read-meta", "report-domain", "rewrite-domain"]
    site.release(*(f"export-inspector/{tool}" for tool in tools))
    ask = lambda tool, **arguments: site.result("admin", f"export-inspector__{tool}", arguments)

    def download(result):
        login = ("admin", site.users["admin"].app_password)
        return site.get(result["artifact"]["url"], auth=login).raise_for_status().content

    file = ("export.xml", site.cli(VALUE + EXPORT).encode(), "text/xml")
    upload = site.ours("admin", "POST", "/files", files={"file": file}).raise_for_status().json()
    summary = ask("open_export", attachments=[{"artifact_id": upload["artifact_id"]}])
    # A test that opened the editor leaves a term for the theme.
    assert summary["terms"] == file[1].count(b"<wp:term>") >= 2
    assert summary["site"]["url"] == site.url

    values = ask("read_meta", key="moving")["values"]
    # WordPress exports the tag twice.
    assert [value["owner"] for value in values] == ["term", "term", "post", "comment"]
    assert values[0]["value"]["twice"] == [
        {"__class": "stdClass", "url": "//old.example", "price": 0.1}
    ]

    result = ask("rewrite_domain", old_domain="old.example", new_domain="a-new.example")
    assert (result["replaced"], result["left_alone"]) == (17, {"guid": 1, "damaged": 1})
    written = download(result)
    assert site.php(VALUE + READ_BACK, export=written.decode()) == [True] * 4
    assert b'<![CDATA[s:1:"old.example";]]>' in written

    report = rows(download(ask("report_domain", domain="old.example")))
    [damaged] = [row for row in report if row["outcome"] == "damaged"]
    assert (damaged["title"], damaged["meta_key"]) == ("'=Moving", "broken")

    elsewhere = site.call("customer", "export-inspector__read_meta")
    assert "No export is open" in elsewhere.json()["message"]
