"""Answers that a healthy WordPress never gives. The rest is in tests/wordpress."""

import pytest

from selu_bridge.core.ports import free_port
from selu_kit import Call, ToolError
from support.examples import SITE_POSTS, tools
from support.network.servers import http_server


@pytest.fixture
def posts(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    return tools(SITE_POSTS)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((301, {"Location": "https://shop.test/?x"}, b""), "redirects to https://shop.test/"),
        ((200, {}, b"<html>Coming soon"), "not as WordPress's REST API.*Coming soon"),
        ((200, {}, b"[]"), "lacks X-WP-Total"),
        ((401, {}, b'{"code": "rest_disabled", "message": "Members only."}'), "Members only"),
    ],
)
def test_an_odd_answer_is_never_a_count(posts, answer, message):
    with http_server(lambda _: answer) as url, pytest.raises(ToolError, match=message):
        posts.count_posts(Call({"WP_SITE_URL": url}), "2024-02")


def test_a_draft_is_sent_once_and_doubt_is_stated(posts):
    asked = []
    with http_server(lambda request: asked.append(request.path) or (504, {}, b"Gateway")) as url:
        call = Call({"WP_SITE_URL": f"{url}/blog/", "LOGIN": "me:secret"})
        with pytest.raises(ToolError, match="may have been saved"):
            posts.create_draft(call, "A title")
    assert [path.partition("?")[0] for path in asked] == ["/blog/index.php"]


def test_what_is_missing_is_named(posts):
    with pytest.raises(ToolError, match="grant site access"):
        posts.count_posts(Call({}), "2024-02")
    with pytest.raises(ToolError, match="LOGIN for site-posts is incomplete"):
        posts.create_draft(Call({"LOGIN": "only a password"}), "A title")
    with pytest.raises(ToolError, match="could not be reached"):
        posts.count_posts(Call({"WP_SITE_URL": f"http://127.0.0.1:{free_port()}"}), "2024-02")


@pytest.mark.parametrize("body", [b'{"a": 1}', b"[1]", b'[{"title": {"rendered": 1}}]'])
def test_an_odd_answer_is_never_a_list(posts, body):
    with http_server(lambda _: (200, {}, body)) as url, pytest.raises(ToolError, match="no list"):
        posts.list_posts(Call({"WP_SITE_URL": url}))


def test_a_list_says_when_there_is_more(posts):
    with http_server(lambda _: (200, {"X-WP-TotalPages": "2"}, b"[]")) as url:
        assert "newest 50" in posts.list_posts(Call({"WP_SITE_URL": url}))["notice"]
