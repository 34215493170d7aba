"""What the model is sent, through which provider, and what happens when it fails."""

import datetime as dt
from zoneinfo import ZoneInfo

import pytest

from support.capabilities import write_probe
from support.chat import CONTACT, FREE_SLOTS, HeldReply, looks_for_times, texts
from support.network.servers import http_server
from support.screens import screen, send_form
from support.scripted_model import calls, completion, says
from support.wordpress import PHP

MODEL = screen("assistant", tab="model")
ACME = (PHP / "ai-provider.php").read_text()


def finished(*messages):
    return 200, {"choices": [{"message": one, "finish_reason": "stop"} for one in messages]}


def test_it_is_told_the_date_the_language_the_prompts_and_the_owners_lines(
    site, script, chat, serve, tmp_path
):
    settings = site.admin("GET", "/settings")
    for name in ("chosen", "other"):
        (write_probe(tmp_path, name) / "prompt.md").write_text(f"How to use {name}.")
    serve("chosen/echo", "other/echo")
    site.release("chosen/echo", assistant="signed_in")
    site.admin("POST", "/settings", settings | {"assistant_instructions": "Say du. 100% %s"})
    german = "add_filter( 'locale', fn () => 'de_DE' ); add_filter( 'pre_option_timezone_string', fn () => 'Pacific/Kiritimati' );"
    today = lambda: f"Today is {dt.datetime.now(ZoneInfo('Pacific/Kiritimati')):%A, %Y-%m-%d}"
    with site.plugin(german):
        before = today()
        chat().say()
    told = script.asked[0]["messages"][0]["content"]

    assert before in told or today() in told
    assert all(
        part in told
        for part in ("language is de_DE", "How to use chosen.", "Say du. 100% %s", CONTACT)
    )
    assert "How to use other." not in told
    assert script.asked[0]["tools"][0]["function"]["parameters"]["properties"] == {}


def test_the_owners_own_provider_and_key_serve(site, script, chat, chat_page):
    site.php("update_option( 'test_model_url', $values['url'] );", url=script.url)
    script.will(finished(looks_for_times()), finished(says("It is free.")))
    with site.plugin(ACME):
        form = site.logged_in("admin").get(MODEL).text
        assert ('value="acme/acme/large">Acme AI: Acme/large' in form, "Plain" in form) == (
            True,
            False,
        )
        send_form(site, "admin", MODEL, "model", choice="acme/acme/large")

        assert texts(chat().say(), "model") == ["It is free."]
        assert (script.asked[1]["key"], script.asked[1]["model"]) == (
            "Bearer the-owners-key",
            "acme/large",
        )
        assert "provider, Acme AI." in site.get("/chat/").text

    assert CONTACT in chat().error("send", text="Hello")
    assert "The AI provider “acme” is missing" in site.logged_in("admin").get(screen()).text


def test_a_providers_reply_in_several_parts_goes_back_as_one_call_alone(site, script, chat):
    site.php("update_option( 'test_model_url', $values['url'] );", url=script.url)
    site.admin("POST", "/settings", {"assistant_provider": "acme"})
    parts = [says("One moment."), calls("bike-workshop__list_appointments", {}), looks_for_times()]
    script.will(finished(*parts), finished(says("You have none.")))
    with site.plugin(ACME):
        shown = chat("customer").say()
    _, _, asked, _ = script.asked[1]["messages"]

    assert texts(shown, "model") == ["One moment.", "You have none."]
    assert (asked["content"], [call["function"]["arguments"] for call in asked["tool_calls"]]) == (
        [],
        ["{}"],
    )


@pytest.mark.parametrize("typed", ["{}/", " {}\n", "{}/chat/completions", "{}/chat/completions/"])
def test_the_address_works_as_people_paste_it(site, script, chat, typed):
    site.admin(
        "POST",
        "/settings",
        {"assistant_base_url": typed.format(script.url.replace("http", "HTTP"))},
    )

    assert texts(chat().say(), "model") == ["Hello."]


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1:11434",
        "ftp://models.example",
        "https://me:key@models.example",
        "https://models.example/?key=1",
    ],
)
def test_another_kind_of_address_is_refused(site, address):
    refusal = site.ours("admin", "POST", "/settings", {"assistant_base_url": address})

    assert "with http:// or https://" in refusal.json()["message"]


def test_the_key_is_stored_encrypted_and_goes_only_to_its_address(site, script, chat):
    fields = {"base_url": script.url, "model": "mock"}
    page = send_form(site, "admin", MODEL, "model", key=" sk-secret\n", **fields).text
    send_form(site, "admin", MODEL, "model", key="", **fields)
    script.will((401, {"error": {"message": "sk-secret is wrong"}}))
    [notice] = texts(chat("admin").say(), "notice")
    stored = site.php(
        "return $GLOBALS['wpdb']->get_col( 'SELECT option_value FROM wp_options UNION SELECT data FROM wp_selu_bridge_records' );"
    )

    assert script.asked[0]["key"] == "Bearer sk-secret"
    assert "Unauthorized (401) - [hidden] is wrong" in notice
    assert "sk-secret" not in f"{page} {stored} {site.admin('GET', '/config')}"

    site.admin(
        "POST", "/settings", {"assistant_base_url": script.url.replace("127.0.0.1", "localhost")}
    )
    chat().say()
    assert script.asked[1]["key"] == "Bearer none"


def test_a_redirect_is_not_followed(site, script, chat):
    with http_server(lambda _: (307, {"Location": f"{script.url}/chat/completions"}, b"")) as url:
        site.admin("POST", "/settings", {"assistant_base_url": url})
        shown = chat().say()

    assert (len(texts(shown, "notice")), script.asked) == (1, [])


@pytest.mark.parametrize(
    "reply",
    [
        (500, {"error": {"message": "Out of memory at /srv"}}),
        (200, "<html>"),
        (200, {"choices": []}),
        (200, completion(says("Hi"), usage={"total_tokens": "many"})),
    ],
    ids=["error", "page", "no choice", "wrong type"],
)
def test_a_failing_model_gets_an_apology_and_the_owner_the_cause(site, script, chat, reply):
    script.will(reply, says("Back again."))
    visitor = chat()
    heading = "did not answer its last request"

    assert texts(visitor.say("First"), "notice") == [
        f"Sorry, the assistant is not available right now. Please try again later.\nYou can reach us here: {CONTACT}"
    ]
    assert heading in site.logged_in("admin").get(screen()).text
    assert texts(visitor.say("Second"), "model") == ["Back again."]
    assert [one["role"] for one in script.asked[-1]["messages"]] == [
        "system",
        "user",
        "assistant",
        "user",
    ]
    assert heading not in site.logged_in("admin").get(screen()).text


@pytest.mark.parametrize(
    "reply", [says(""), says(None), {"role": "assistant", "reasoning_content": "Hm."}]
)
def test_an_empty_reply_gets_an_apology(script, chat, reply):
    script.will(reply)

    assert "could not work that out" in texts(chat().say(), "notice")[0]


def test_the_replies_of_local_servers_are_understood(script, chat):
    bare = {
        "role": "assistant",
        "reasoning_content": "Hm.",
        "tool_calls": [
            {"function": {"name": FREE_SLOTS, "arguments": {"date": "nächsten Sonntag"}}}
        ],
    }
    parts = says([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Closed."}])
    script.will(
        bare,
        calls("bike-workshop__list_appointments", ""),
        (200, {"choices": [{"message": parts, "finish_reason": "eos"}]}),
    )
    shown = chat("customer").say()
    _, _, asked, answer, _, listed = script.asked[-1]["messages"]

    assert texts(shown, "model") == ["Closed."]
    assert (asked["content"], len(answer["tool_call_id"])) == ("", 9)
    assert asked["tool_calls"][0]["id"] == answer["tool_call_id"]
    assert "appointments" in listed["content"]


def test_the_owner_sets_how_long_a_model_may_take(site, script, chat):
    held = HeldReply(says("Too late."))
    script.will(held)
    site.admin("POST", "/settings", {"assistant_wait_seconds": 1})
    [notice] = texts(chat("admin").say(), "notice")
    held.may_answer.set()

    assert "timed out" in notice
    assert site.php("return SeluBridge\\Assistant\\Usage::days();")[0]["tokens"] > 0


def test_it_waits_longer_than_the_ai_clients_thirty_seconds(site, chat):
    note = "add_action( 'http_api_curl', fn ( $handle, $options ) => update_option( 'test_timeout', $options['timeout'] ), 10, 2 );"
    with site.plugin(note):
        chat().say()

    assert site.php("return get_option( 'test_timeout' );") == "300"
