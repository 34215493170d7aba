"""The German translation."""

import re

import polib

from support import ROOT
from support.screens import screen
from support.translatable_strings import translatable

GERMAN = polib.pofile(ROOT / "wp-plugin/languages/selu-bridge-de_DE.po")


def placeholders(text):
    return sorted(re.findall(r"%(?:\d\$)?[sd]", text))


def test_it_has_each_string_and_no_other():
    assert {
        entry.msgid: entry.msgid_plural for entry in GERMAN if entry.translated()
    } == translatable()


def test_it_keeps_each_placeholder():
    for entry in GERMAN:
        for text in entry.msgstr_plural.values() or [entry.msgstr]:
            assert placeholders(text) == placeholders(entry.msgid), text


def test_a_german_site_shows_it(site):
    with site.plugin("add_filter( 'locale', fn () => 'de_DE' );"):
        overview = site.logged_in("admin").get(screen()).text
        refusal = site.error("customer", "probe__echo")["message"]

    assert re.search(r"Der Sidecar bietet \d+ Werkzeuge an", overview)
    assert "Das Werkzeug ist nicht gelaufen" in refusal
