"""The export inspector's tools that read an export."""

import gzip

import pytest

from selu_kit import ToolError
from support.examples import HEAD, export, item, meta, php_string, rows

PLAIN = export(item(meta(php_string("https://old.example/ü"))))


def record(name, **fields):
    inside = "".join(f"<wp:{key}>{text}</wp:{key}>" for key, text in fields.items())
    return f"<wp:{name}>{inside}</wp:{name}>".encode()


@pytest.mark.parametrize(
    ("terms", "count"),
    [
        ([record("category", term_id=7), record("tag", term_id=7)], 2),
        ([record("term", term_id=7, term_taxonomy=name) for name in ("nav_menu", "product_cat", "nav_menu")], 2),
        ([record("category", term_id=7), record("term", term_id=7, term_taxonomy="category")], 1),
        ([record("tag", term_id=7), record("term", term_id=7, termmeta="<wp:meta_key/>", term_taxonomy="post_tag")], 1),
        ([record("category", category_nicename="news"), record("tag", tag_slug="news")], 2),
        ([record("tag", term_id=0, tag_slug=slug) for slug in "aba"], 2),
        ([record("tag", term_id="", tag_name=name) for name in "ab"], 2),
    ],
)  # fmt: skip
def test_a_term_is_known_by_its_taxonomy_and_its_id_or_slug(inspector, terms, count):
    assert inspector.open(export(*terms))["terms"] == count


def test_a_record_counts_whichever_fields_it_has(inspector):
    bare = b"<item><title>No type</title>%b</item>" % record("comment", comment_content="No id")
    summary = inspector.open(export(record("author", author_id=1), bare))

    assert [summary[name] for name in ("items", "comments", "authors")] == [1, 1, 1]


def test_the_summary_counts_posts_comments_terms_and_their_meta(inspector):
    comment = b"<wp:comment><wp:comment_id>3</wp:comment_id>%b</wp:comment>"
    term = b"<wp:tag><wp:term_id>4</wp:term_id>%b</wp:tag>" % meta("i:5;", "rank", b"term")
    broken = comment % meta('s:9:"short";', "note", b"comment")
    summary = inspector.open(export(term, item(meta("text"), broken), item(number=8)))

    assert summary == inspector.summarize_export()
    assert summary["site"] == {"title": "Café & Co", "wxr_version": "1.2"}
    counted = ("items", "comments", "terms", "meta_values", "serialized_values", "damaged_values")
    assert [summary[name] for name in counted] == [2, 1, 1, 3, 2, 1]
    assert summary["post_types"] == {"post": 2}
    [damaged] = summary["damaged"]
    assert (damaged["owner"], damaged["id"], damaged["meta_key"]) == ("comment", "3", "note")
    assert "not 9 bytes long" in damaged["problem"]
    assert [v["value"] for v in inspector.read_meta(owner="term", owner_id=4)["values"]] == [5]


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("just text", "just text"),
        ("i: am text", "i: am text"),
        ("a:2:{i:0;d:0.5;i:1;d:-INF;}", [0.5, "-INF"]),
        ('a:2:{s:2:"ü";b:1;i:5;N;}', {"ü": True, "5": None}),
        (php_string(b'a:1:{i:0;s:5:"a]]>b";}'), ["a]]>b"]),
        ('O:4:"Shop":2:{s:4:"\0*\0a";i:1;s:1:"b";r:1;}', {"__class": "Shop", "*:a": 1, "b": {"__reference": "1"}}),
        ('E:9:"Suit:Club";', {"__enum": "Suit:Club"}),
        ('C:1:"A":3:{x;}}', {"__custom": "x;}"}),
        ('s:1:"too long";', 's:1:"too long";'),
        (b's:1:"\xff";', "\ufffd"),
        ("a:1:{i:0;" * 2000 + "N;" + "}" * 2000, "a:1:{i:0;" * 2000 + "N;" + "}" * 2000),
    ],
    ids=lambda value: repr(value)[:30],
)  # fmt: skip
def test_meta_is_shown_as_plain_data(inspector, stored, shown):
    inspector.open(export(item(meta(stored))))
    assert inspector.read_meta()["values"][0]["value"] == shown


def test_meta_comes_in_pages_and_long_values_are_cut(inspector):
    inspector.open(export(item(*(meta(str(n)) for n in range(25)), meta("x" * 40_000, "long"))))
    first = inspector.read_meta(key="key")
    rest = inspector.read_meta(key="key", offset=first["next_offset"])
    assert [int(v["value"]) for v in first["values"] + rest["values"]] == list(range(25))
    assert (rest["total"], "next_offset" in rest) == (25, False)
    assert inspector.read_meta(key="long")["values"][0]["truncated"] is True


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"<rss><channel/></rss>", "no WordPress export"),
        (gzip.compress(PLAIN), "is an archive"),
        (PLAIN.decode().encode("utf-16")[:-1], "damaged UTF-16"),
        (PLAIN[:-12], "cut off"),
        (PLAIN[: PLAIN.index(b"old.example")], "line 16: <!.CDATA. never ends"),
        (PLAIN.replace(b"</item>", b"</post>"), "</post> does not close <item>"),
        (PLAIN.replace(b"<rss", b'<!DOCTYPE rss [<!ENTITY a "b">]><rss'), "has a DTD"),
        (HEAD + b"<a>" * 100, "nested more than"),
        (PLAIN + PLAIN, "second export"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_and_the_open_one_stays(inspector, data, message):
    summary = inspector.open(PLAIN)
    with pytest.raises(ToolError, match=message):
        inspector.open(data)
    assert inspector.summarize_export() == summary


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_an_export_saved_as_unicode_on_windows_is_the_same_export(inspector, encoding):
    saved = PLAIN.decode().replace("UTF-8", "UTF-16").encode(encoding)

    assert inspector.rewrite(saved) == inspector.rewrite(PLAIN)


def test_hooks_clear_leftovers_and_only_closing_removes_the_export(inspector):
    left = lambda: sorted(path.name for path in inspector.workspace.iterdir())
    inspector.rewrite(PLAIN)
    (inspector.workspace / ".upload-half").touch()
    inspector.stop()
    assert left() == [".upload-half", "export.xml"]
    inspector.start()
    assert left() == ["export.xml"]
    assert inspector.close_export() == {"closed": True}
    assert left() == []
    with pytest.raises(ToolError, match="Call open_export"):
        inspector.find_domain("old.example")


def test_cells_of_the_report_stay_text(inspector):
    taken_for_more = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "＝1", "007", "1e5", "3-4", "TRUE", "May 2024"]  # fmt: skip  # noqa: RUF001
    titles = {title: f"'{title.strip()}" for title in taken_for_more}
    titles |= {"a;=1+1": "a;'=1+1", "a\n=1": "a =1", 'Grüße, "Welt"': 'Grüße, "Welt"'}
    inspector.open(export(*(item(meta("=old.example", "-key"), title=title) for title in titles)))
    result = inspector.report_domain("old.example")
    data = result["artifact"].path.read_bytes()

    assert data.startswith(b"\xef\xbb\xbf")
    assert result["rows"] == len(titles)
    assert [row["title"] for row in rows(data)] == list(titles.values())
    assert rows(data)[0] == {
        **{"owner": "post", "id": "7", "title": "'=1+1", "field": "wp:meta_value"},
        **{"meta_key": "'-key", "outcome": "moves", "matches": "1", "detail": "'=old.example"},
    }
