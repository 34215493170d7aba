"""Files that users upload to tools and download from them."""

import base64
import os
from pathlib import Path

import httpx
import pytest

from support import eventually
from support.capabilities import write_probe

ADD_MEDIA = """
$parent = $values['parent'] ? wp_insert_post( $values['parent'] + [ 'post_title' => 'P', 'post_author' => 1 ] ) : 0;
$file = wp_upload_bits( 'note.txt', null, 'from the library' )['file'];
return (string) wp_insert_attachment( [ 'post_mime_type' => 'text/plain', 'post_author' => 1 ], $file, $parent );
"""
PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


@pytest.fixture(autouse=True)
def released(site):
    site.release("probe/shout")


def upload(site, content=b"quiet", name="in.txt", user="customer"):
    return site.ours(user, "POST", "/files", files={"file": (name, content)})


def attached(artifact_id, **more):
    return {"attachments": [{"artifact_id": artifact_id}], **more}


def shout(site, **more):
    return site.result(
        "customer", "probe__shout", attached(upload(site).json()["artifact_id"], **more)
    )


def test_an_upload_goes_in_and_a_private_download_comes_out(site, agent):
    sent = upload(site, name="Größe & mehr.txt").json()
    with agent("customer") as client:
        assert "media library" in client.tools()["probe__shout"].description
        result = client.result("probe__shout", attached(sent["artifact_id"]))
    file = result["artifact"]
    login = ("customer", site.users["customer"].app_password)

    assert result["got"] == "Größe & mehr.txt"
    assert (file["filename"], file["mime_type"], file["size_bytes"]) == (
        "loud.txt",
        "text/plain",
        5,
    )
    assert site.get(file["url"], auth=login).content == b"QUIET"


def test_a_file_is_its_owners_alone(site):
    file = shout(site)["artifact"]
    route = f"/files/{file['artifact_id']}"

    assert [site.ours(u, "GET", route).status_code for u in ("other_customer", "admin", None)] == [
        404,
        404,
        401,
    ]
    assert site.ours("admin", "POST", f"{route}/media").status_code == 404
    stolen = site.error("other_customer", "probe__shout", attached(file["artifact_id"]))
    assert (stolen["code"], stolen["data"]["ran"]) == ("selu_bridge_unknown_file", "no")
    assert upload(site, user="subscriber").status_code == 403


@pytest.mark.parametrize("key", ["capability_artifact_id", "data_base64"])
def test_a_caller_cannot_name_the_capabilitys_own_files(site, key):
    error = site.error("customer", "probe__shout", {"attachments": [{key: "1"}]})

    assert f"attachments[0].{key}: not allowed" in error["message"]


def test_a_link_works_in_a_browser_after_logging_in_and_never_runs_as_a_page(site, tab):
    url = shout(site, name='../<b>"x"\r\nA: b.html')["artifact"]["url"]
    page = tab(None)
    page.goto(url)
    page.wait_for_function("document.activeElement.id === 'user_login'")
    page.fill("#user_login", "customer")
    page.fill("#user_pass", site.users["customer"].password)
    with page.expect_download() as download:
        page.click("#wp-submit")
    cookies = site.logged_in("customer").cookies
    response = httpx.get(
        url, cookies=cookies, headers={"Origin": "https://other.invalid"}, trust_env=False
    )

    assert download.value.path().read_bytes() == response.content == b"QUIET"
    assert (
        response.headers["Content-Disposition"]
        == "attachment; filename*=UTF-8''%3Cb%3E%22x%22A%3A%20b.html"
    )
    assert "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.parametrize(
    ("parent", "is_readable"),
    [
        (None, True),
        ({"post_status": "publish"}, True),
        ({"post_status": "private"}, False),
        ({"post_status": "draft"}, False),
        ({"post_status": "publish", "post_password": "secret"}, False),
    ],
)
def test_a_media_item_goes_in_only_for_a_user_who_may_read_it(site, parent, is_readable):
    item = attached(site.php(ADD_MEDIA, parent=parent))

    assert site.call("customer", "probe__shout", item).status_code == (200 if is_readable else 404)
    file = site.result("admin", "probe__shout", item)["artifact"]
    assert site.ours("admin", "GET", f"/files/{file['artifact_id']}").content == b"FROM THE LIBRARY"


def test_a_file_can_be_saved_to_the_media_library_by_those_who_may(site):
    save = lambda user, *file: site.ours(
        user, "POST", f"/files/{upload(site, *file, user).json()['artifact_id']}/media"
    )
    saved = save("admin", PIXEL, "dot.gif").json()

    assert site.get(saved["url"]).content == PIXEL
    assert site.rest(None, "GET", f"/wp/v2/media/{saved['id']}").status_code == 401
    assert save("customer", PIXEL, "dot.gif").status_code == 403
    assert (
        "not allowed to upload this file type" in save("admin", b"<?php", "a.php").json()["message"]
    )


def test_30_mib_pass_through_without_being_held(site, sidecar):
    content = os.urandom(30 * 2**20)
    status = Path(f"/proc/{sidecar.daemon.process.pid}/status")
    peak = lambda: int(status.read_text().split("VmHWM:")[1].split()[0])
    upload(site)
    before = peak()
    with site.plugin("ini_set( 'memory_limit', '24M' ) || exit( 'The limit was not set.' );"):
        sent = upload(site, content).json()
        assert site.ours("customer", "GET", f"/files/{sent['artifact_id']}").content == content

    assert peak() - before < 15 * 1024


def test_too_large_a_file_and_no_file_are_named(site):
    assert "SELU_BRIDGE_MAX_FILE_BYTES" in upload(site, bytes(33 * 2**20)).json()["message"]
    assert "multipart/form-data" in site.ours("customer", "POST", "/files", {}).json()["message"]


@pytest.mark.slow
def test_files_expire_and_the_oldest_make_room(site, serve, tmp_path):
    write_probe(tmp_path, "probe")
    api = serve("probe/shout", SELU_BRIDGE_MAX_FILES_MB=2)
    ids = [upload(site, bytes(2**20)).json()["artifact_id"] for _ in range(3)]
    status = lambda file: site.ours("customer", "GET", f"/files/{file}").status_code
    assert [status(file) for file in ids] == [404, 200, 200]

    for path in api.state.folder.glob("files/*/*"):
        os.utime(path, (0, 0))
    assert status(ids[2]) == 404
    api.stop()
    api.start()
    eventually(lambda: not list(api.state.folder.glob("files/*/*")))
