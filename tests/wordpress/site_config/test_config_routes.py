"""A site's configuration is exported, compared and applied as one document."""

import json

import pytest

from support.capabilities import QUIRKY, write_probe

STAFF = "selu_bridge_staff_member"
CHOOSE_STAFF = "SeluBridge\\Configuration\\StaffRoles::choose( $values['roles'] );"
SECRET = "a key that stays at home"
RULE = {
    "description": "Läuft <b>sofort</b>.",
    "rate_limit": {"calls": 5, "seconds": 60},
    "deduplicate_seconds": 0,
    "email_staff": True,
}
PRODUCTION = (
    "namespace SeluBridge\\Catalog; function wp_get_environment_type() { return 'production'; }"
)
FULL_DISK = """add_filter( 'query', fn ( $query ) =>
    str_starts_with( $query, 'INSERT' ) && str_contains( $query, 'selu_bridge_choices' ) ? '' : $query );"""


def furnish(site):
    """Makes one decision of each kind."""
    site.admin("POST", "/settings", {"retention_days": 30, "sign_in": True, "keep_payloads": True})
    site.php(CHOOSE_STAFF, roles=[STAFF, "editor"])
    site.release("hooked/order", roles=[STAFF, "customer"], confirm="staff", **RULE)
    site.release("hooked/log", "notes/echo")
    site.admin("POST", "/abilities/hooked/look", {"exposure": "off"})
    shelves = [{"height": 3, "label": "Low", "id": "a"}]
    site.configure("hooked", "settings", {"colour": "blue", "size": 4, "shelves": shelves})
    site.configure("notes", "hosts", {"added": ["b.test", "a.test"], "denied": ["*.c.test"]})
    site.configure("notes", "credentials", {"SITE_KEY": SECRET})


def rules(site):
    return [a | {"roles": set(a["roles"]), "suggested_roles": set(a["suggested_roles"])}
            for a in site.admin("GET", "/abilities")["abilities"]]  # fmt: skip


def test_an_export_takes_a_bare_site_to_the_same_state_and_undoes_later_changes(site, config):
    bare = config.text()
    furnish(site)
    text, furnished = config.text(), rules(site)
    hooked = json.loads(text)["capabilities"]["hooked"]

    assert text == json.dumps(json.loads(text), indent=4, ensure_ascii=False) + "\n"
    assert hooked["grants"] == {"caller": True, "notify": True, "storage": True}
    assert (hooked["settings"]["size"], hooked["settings"]["shelves"][0]["height"]) == (4, 3)
    assert hooked["tools"]["order"].items() >= RULE.items()
    assert not [word for word in (SECRET, "SITE_KEY", "127.0.0.1", "installation") if word in text]

    config.forget_everything()
    shown = config.apply(text, "/config/diff")
    assert config.text() == bare
    assert 'capabilities.hooked.tools.look.exposure: "internal" → "off"' in shown["changes"]
    assert config.apply(text) == shown
    assert (shown["changed"], shown["held"], shown["warnings"]) == (True, [], [])
    assert shown["credentials"] == [
        {"capability": "hooked", "name": "KEY", "required": False},
        {"capability": "notes", "name": "SITE_KEY", "required": True},
    ]
    site.configure("notes", "credentials", {"SITE_KEY": SECRET})
    assert (config.text(), rules(site)) == (text, furnished)
    assert site.call("customer", "hooked__log").status_code == 200
    assert (config.apply(text)["changed"], config.apply(text)["changes"]) == (False, [])

    assert "keep_payloads off deletes" in config.apply(bare)["warnings"][0]
    assert (config.text(), site.listed("customer")) == (bare, [])
    assert "in red" in site.ability("hooked/order")["description"]


def test_all_problems_are_named_together_and_nothing_changes(site, config):
    document = config.get() | {"staff_roles": ["mechanic", "subscriber"], "stuff": 1}
    document["settings"] |= {"retention_days": 0, "approval_minutes": 5, "sign_up_role": "editor"}
    document["capabilities"] |= {"bakery": {}, "forge\x1b[2J": {}}
    hooked, notes = (document["capabilities"][name] for name in ("hooked", "notes"))
    hooked |= {"grants": {"root": True}, "settings": {"size": "large", "flavour": 1}}
    hooked["tools"] |= {"sell": {}, "look": {"roles": ["guest", "vip"], "exposur": "off"}}
    notes |= {"hosts": {"added": ["https://a.test/x"]}, "follow": True}
    notes["tools"] = {"echo": {"confirm": "maybe", "rate_limit": {"calls": 1}}, "count": []}
    with site.plugin(PRODUCTION):
        message = config.refusal(document)

    named = """mechanic guest vip subscriber "stuff" retention_days sign_up_role bakery forge\\u001b
        root Size flavour sell exposur https://a.test/x notes.follow maybe rate_limit.seconds"""
    assert [word for word in named.split() if word not in message] == []


def test_a_file_is_read_as_editors_save_it_or_refused_with_the_reason(config):
    text = config.text().replace('"retention_days": 90', '"retention_days": 7')
    saved = "\ufeff" + text.replace("\n", "\r\n")

    assert config.apply(saved)["changes"] == ["settings.retention_days: 90 → 7"]
    for document, status, reason in [
        (text.replace("7,", "7,,"), 400, "not valid JSON"),
        (text.encode("utf-16"), 400, "UTF-8"),
        ("7", 400, '"format": 1'),
        ({"format": 2, "novelty": 1}, 400, "later version"),
        ({"format": 1, "capabilities": ["notes"]}, 400, "capabilities: It must be an object"),
        (text + " " * 2**21, 413, "at most 2 MB"),
        ({"format": 1, "staff_roles": [[]] * 50_000}, 413, "at most 100,000 values"),
        ({"format": 1, "capabilities": {"hooked": {"settings": {"shelves": "[[0]]," * 300_000}}}}, 413, "values"),
    ]:  # fmt: skip
        assert reason in config.refusal(document, status)


def test_what_the_document_leaves_out_is_switched_off(site, config):
    furnish(site)
    document = config.get()
    hooked = document["capabilities"].pop("hooked")
    del document["capabilities"]["notes"]["tools"]["echo"]

    assert "hooked is not in the configuration" in config.apply(document)["warnings"][0]
    after = config.get()["capabilities"]["hooked"]
    assert [a["name"] for a in rules(site) if a["exposure"] != "off"] == ["notes/count"]
    assert (after["grants"], after["settings"]) == (None, hooked["settings"])
    assert config.apply(document)["changed"] is False


def test_only_what_was_accepted_and_granted_is_carried(site, config):
    site.release("notes/echo")
    site.configure("notes", "credentials", {"SITE_KEY": SECRET})
    accepted = config.text()
    config.write_notes("Echoes, and mails it.", bridge={"caller": True})
    site.admin("POST", "/sync")

    assert config.text() == accepted
    assert (config.apply(accepted)["changed"], site.ability("notes/echo")["held"]) == (False, True)

    site.configure("notes", "accept")
    later = config.text()
    answer = config.apply(accepted)
    assert answer["held"] == ["notes/echo", "notes/count"]
    assert answer["warnings"] == ["notes asks for more than the configuration grants it."]
    assert site.error("customer", "notes__echo")["code"] == "selu_bridge_stale_pin"
    assert config.text() == accepted

    assert config.apply(later)["held"] == []
    assert site.listed("customer")[0] == "notes__echo"

    by_hand = json.loads(later)
    by_hand["capabilities"]["notes"]["tools"]["count"]["exposure"] = "released"
    assert config.apply(by_hand)["held"] == ["notes/count"]
    site.configure("notes", "accept")
    assert config.apply(by_hand)["changed"] is False


@pytest.mark.slow
def test_a_failed_write_leaves_roles_and_kept_payloads_as_they_were(site, config):
    document = config.get() | {"staff_roles": [STAFF, "author"]}
    site.admin("POST", "/settings", {"keep_payloads": True})
    site.release("hooked/look")
    site.result("customer", "hooked__look", {"answer": {"said": "hello"}})
    kept = "return $GLOBALS['wpdb']->get_var( 'SELECT arguments FROM wp_selu_bridge_calls' );"
    with site.plugin(FULL_DISK):
        assert "Nothing was saved" in config.refusal(document, 500)

    assert site.php(f"return get_role( '{STAFF}' );") is None
    assert "hello" in site.php(kept)
    config.apply(document)
    assert (len(site.calls()), site.php(kept)) == (1, None)


@pytest.mark.slow
def test_a_dynamic_capability_gets_its_rules_before_it_can_list_its_tools(site, config, tmp_path):
    credentials = [{"name": "LIST", "scope": "system"}]
    write_probe(tmp_path, "shop", QUIRKY, tool_source="dynamic", tools=[], credentials=credentials)
    tool = {"name": "request", "description": "Describes it.", "input_schema": {"type": "object"}}

    def give_credential():
        site.configure("shop", "credentials", {"LIST": json.dumps([tool])[::-1]})
        site.admin("POST", "/sync")

    site.admin("POST", "/sync")
    give_credential()
    site.release("shop/request")
    text = config.text()
    config.forget_everything()

    assert "shop has not listed its tools yet" in config.apply(text)["warnings"][0]
    assert config.apply(text)["changed"] is False
    give_credential()
    assert (site.listed("customer")[0], config.text()) == ("shop__request", text)


def test_the_hook_checks_settings_first_and_never_while_its_capability_is_held(site, config):
    site.release("hooked/log")
    document = config.get()
    document["settings"]["retention_days"] = 7
    settings = document["capabilities"]["hooked"]["settings"]
    settings["colour"] = "plaid"
    assert "hooked.settings: Colour: That is no colour." in config.refusal(document)

    settings["colour"] = "grey"
    assert config.apply(document)["warnings"] == ["Storage: True"]
    settings["colour"] = "Green"
    assert config.apply(document)["changes"] == [
        'capabilities.hooked.settings.colour: "grey" → "green"'
    ]

    manifest = config.folder / "hooked/manifest.yaml"
    manifest.write_text(manifest.read_text().replace("Order desk", "Changed desk"))
    site.admin("POST", "/sync")
    answer = config.apply(document)
    assert (answer["changed"], answer["held"]) == (False, ["hooked/log"])
    settings["colour"] = "blue"
    assert "none of its code runs" in config.refusal(document, 409)


def test_a_waiting_call_ends_when_the_document_switches_its_tool_off(site, config):
    site.release("hooked/log", confirm="caller")
    waiting = site.call("customer", "hooked__log").json()["pending"]["id"]
    config.apply({"format": 1})

    assert [(c["id"], c["code"], c["ran"]) for c in site.calls()] == [(waiting, "forbidden", "no")]


def test_applying_keeps_a_change_to_the_roles_made_since_the_plan(site, config):
    code = """
        $plan = SeluBridge\\Configuration\\Plan::from_text( '{"format": 1, "staff_roles": ["editor"]}' );
        $roles = wp_roles()->roles + [ 'mechanic' => [ 'name' => 'Mechanic', 'capabilities' => [] ] ];
        $GLOBALS['wpdb']->update( 'wp_options', [ 'option_value' => serialize( $roles ) ], [ 'option_name' => 'wp_user_roles' ] );
        $plan->apply();
    """
    site.php(code)

    assert site.php(
        "$is_kept = wp_roles()->is_role( 'mechanic' ); remove_role( 'mechanic' ); return $is_kept;"
    )


def test_a_plan_is_not_applied_after_someone_elses_change(site, config):
    code = """
        $plan = SeluBridge\\Configuration\\Plan::from_text( '{"format": 1}' );
        SeluBridge\\Configuration\\Preferences::change( [ 'retention_days' => 7 ] );
        return SeluBridge\\Support\\Failure::caught( $plan->apply( ... ) )->get_error_code();
    """

    assert site.php(code) == "selu_bridge_conflict"
    assert site.ability("notes/echo")["exposure"] == "internal"


@pytest.mark.slow
def test_the_workshops_settings_come_back_as_they_were_exported(site):
    export = lambda: site.ours("admin", "GET", "/config").text
    apply = lambda text: site.ours("admin", "POST", "/config", content=text).json()["changed"]
    bare = export()
    site.release("bike-workshop/free-slots")
    typed = {"opens_at": "8", "services": [{"name": "Wäsche", "duration": "30 min"}]}
    site.configure("bike-workshop", "settings", typed)
    shop = export()

    for text in (bare, shop):
        assert (apply(text), export(), apply(text)) == (True, text, False)
    assert "Open 08:00" in site.ability("bike-workshop/book-appointment")["description"]
