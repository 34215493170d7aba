"""The configuration file, on generated input."""

import json
import re

import pytest
from hypothesis import strategies as st

from support.inputs.damage import odd_values, with_edits, with_other_members
from support.inputs.properties import batches

# An earlier text may have left it held for lack of a grant.
GRANT = r"SeluBridge\Configuration\ToolRules::grant( SeluBridge\Catalog\Catalog::current()->capability( 'hooked' ) );"
# For each text, in one process: the refusal or the changes, and the exports before and after.
APPLY_EACH = r"""
use SeluBridge\Configuration\{Document, Plan};
return array_map( function ( $text ) {
    GRANT
    $before = Document::export();
    try {
        $changes = Plan::from_text( $text )->apply()->changes;
    } catch ( SeluBridge\Support\Failure $failure ) {
        return [ 'status' => $failure->status, 'message' => $failure->getMessage(), 'before' => $before, 'after' => Document::export() ];
    }
    $after = Document::export();
    $again = [ ...Plan::from_text( $text )->report->changes, ...Plan::from_text( $after )->report->changes ];
    return [ 'status' => 200, ...compact( 'changes', 'before', 'after', 'again' ) ];
}, $values['texts'] );
""".replace("GRANT", GRANT)
GRANTS = {"caller": True, "notify": True, "storage": True}
PIECES = [*'"\\{}[],:0-.e \0ü', "null", "\\u0000", "\\ud83d", "1e999", "[" * 600, "//"]

texts = st.text('aü😀"\\<&\n\u2028 ', max_size=5).map("({})".format)
lists_of = lambda names: st.lists(st.sampled_from(names.split()), unique=True).map(sorted)
RULE = {
    "confirm": st.sampled_from(["none", "caller", "staff"]),
    "roles": lists_of("administrator customer editor"),
    "description": texts,
    "rate_limit": st.fixed_dictionaries({"calls": st.integers(1, 100_000), "seconds": st.just(60)}),
    "deduplicate_seconds": st.integers(0, 86_400),
}
hosts = lists_of("a.test *.b.test c.test:8443 [::1]")
shelves = st.lists(st.fixed_dictionaries({"height": st.integers(), "id": texts}), max_size=2)


def capability(tool, exposures, settings, **grants):
    rule = st.fixed_dictionaries(RULE | {"exposure": st.sampled_from(exposures.split())})
    return st.fixed_dictionaries(
        {
            "grants": st.just(grants),
            "hosts": st.fixed_dictionaries({"added": hosts, "denied": hosts}),
            "follow": st.just(False),
            "settings": st.fixed_dictionaries(settings),
            "tools": st.fixed_dictionaries({tool: rule}),
        }
    )


documents = st.fixed_dictionaries(
    {
        "format": st.just(1),
        "settings": st.fixed_dictionaries(
            {"retention_days": st.integers(1, 3650), "sign_in": st.booleans(), "assistant_contact": texts}
        ),
        "staff_roles": lists_of("editor selu_bridge_staff_member"),
        "capabilities": st.fixed_dictionaries(
            {
                # A release without a pin would hold it, and its settings could not change.
                "hooked": capability("order", "off internal", {"colour": texts, "shelves": shelves}, **GRANTS),
                "notes": capability("echo", "off internal released", {}),
            }
        ),
    }
)  # fmt: skip


def saved(value, pick):
    """As another program may write it: in another order, spacing and escaping."""
    shuffled = lambda pairs: dict(pick.sample(pairs, len(pairs)))
    value = json.loads(json.dumps(value), object_pairs_hook=shuffled)
    text = json.dumps(value, indent=pick.choice([None, 2, "\t"]), ensure_ascii=pick.random() < 0.5)
    return pick.choice(["", "\ufeff"]) + text.replace("\n", pick.choice(["\n", "\r\n"]))


def part_of(whole, like):
    """What `whole` has in the places where `like` has something."""
    if isinstance(like, dict) and like:
        return {key: part_of(whole[key], member) for key, member in like.items()}
    return whole


def test_a_document_is_exported_as_it_was_applied_however_it_was_saved(site, config):
    for batch in batches(st.tuples(documents, st.randoms(use_true_random=True)), 6, size=20):
        twice = [saved(document, pick) for document, pick in batch for _ in range(2)]
        results = site.php(APPLY_EACH, texts=twice)
        for (document, _), first, second in zip(batch, results[::2], results[1::2], strict=True):
            assert (first["status"], first.get("again")) == (200, []), first.get("message")
            assert part_of(json.loads(first["after"]), document) == document
            assert (second["changes"], second["after"]) == ([], first["after"])


damaged = with_other_members(documents, odd_values | st.just([[[[1]]]])).map(
    json.dumps
) | with_edits(documents.map(json.dumps), PIECES)


@pytest.mark.slow
def test_a_damaged_document_is_applied_whole_or_refused_with_nothing_changed(site, config):
    for batch in batches(damaged, 80, size=40):
        results = site.php(APPLY_EACH, texts=batch)
        for text, result in zip(batch, results, strict=True):
            is_same = result["before"] == result["after"]
            if result["status"] == 200:
                assert (result["again"], result["changes"] == []) == ([], is_same), text
            else:
                assert (result["status"], is_same) == (400, True), (text, result["message"])
                is_unread = bool(re.search("not (valid JSON|text in UTF-8)", result["message"]))
                assert is_unread != is_json(text), (text, result["message"])
        # The route gives the same verdict.
        for text, result in zip(batch[::10], results[::10], strict=True):
            site.php(GRANT)
            assert config.post(text).status_code == result["status"], text


def is_json(text):
    try:
        return bool(json.dumps(json.loads(text), ensure_ascii=False).encode())
    except ValueError:
        return False
