"""The export inspector's tool that replaces a domain in an export."""

import json
from pathlib import Path

import pytest

from selu_bridge.demo.programs import find_programs
from selu_kit import ToolError
from support.examples import cdata, export, item, meta, php_string

ORACLE = Path(__file__).with_name("serialized-values.php")


def everywhere(text):
    return export(item(meta(text), meta(b"a:1:{i:0;%b}" % php_string(text)), content=text))


@pytest.mark.parametrize(
    "template",
    [
        "{}", "https://{}/a?b=1&c", "//{}:8080/x", "See {}.", "({}, too)", "<!--{}-->",
        r'"https:\/\/{}\/x"', r"https:\\\/\\\/{}", r"one\n{}", r"\u0022{}\u0022",
        "?to=https%3A%2F%2F{}%2Fx", "https%253A%252F%252F{}", "ftp://me:secret@{}/", "domain=.{}",
        "请访问{}。", "„{}“", "\N{NO-BREAK SPACE}{}", "]]>{}]]>", "\0\x08{}\x1b",
    ],
    ids=repr,
)  # fmt: skip
def test_the_domain_moves(inspector, template):
    written, result = inspector.rewrite(everywhere(template.format("Old.example")))
    assert written == everywhere(template.format("a-new.example"))
    assert (result["replaced"], result["left_alone"]) == (3, {})
    assert inspector.find_domain("old.example")["matches"] == 3


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("https://myold.example", None),
        ("https://my-old.example", None),
        ("https://büold.example", None),
        ("https://old.example.org", None),
        ("https://old.examples", None),
        ("old.example-logo.png", None),
        ("oldXexample", None),
        ("old.example@mail.test", None),
        ("https://cdn.old.example/", "subdomain"),
        ("mailto:info@old.example", "email"),
        ("/var/www/old.example/index.php", "path"),
        (json.dumps({"in": 'a:1:{i:0;s:19:"https://old.example";}'}), "opaque"),
    ],
)
def test_what_only_resembles_it_stays(inspector, text, reason):
    written, result = inspector.rewrite(everywhere(text))
    assert written == everywhere(text)
    assert result["left_alone"] == ({reason: 3} if reason else {})


@pytest.mark.parametrize(
    ("before", "options", "after"),
    [
        ("//a.b.old.example x@old.example", {"subdomains": True}, "//a.b.a-new.example x@old.example"),
        ("x@mail.old.example", {"subdomains": True}, "x@mail.old.example"),
        ("x@old.example //a.old.example", {"emails": True}, "x@a-new.example //a.old.example"),
        ("//old.example //www.old.example", {"new": "www.old.example"}, "//www.old.example //www.old.example"),
        ("//localhost:80 //localhost:8080 //localhost", {"old": "localhost:80"}, "//a-new.example //localhost:8080 //localhost"),
        ("//old.example:81 x@old.example", {"new": "b.test:82", "emails": True}, "//b.test:82 x@b.test"),
        (r"//bü.test //xn--b-eha.test \/\/b\u00fc.test", {"old": "bü.test", "new": "ä.test"}, r"//xn--4ca.test //xn--4ca.test \/\/xn--4ca.test"),
    ],
)  # fmt: skip
def test_subdomains_addresses_ports_and_international_names(inspector, before, options, after):
    assert inspector.rewrite(everywhere(before), **options)[0] == everywhere(after)


@pytest.mark.parametrize("new", ["https://new.example", "a&b.example", "a..b", "", "OLD.example"])
def test_a_new_domain_that_is_none_is_refused(inspector, new):
    with pytest.raises(ToolError, match=r"not a domain|are the same"):
        inspector.rewrite(everywhere("old.example"), new=new)


def test_guids_keys_and_custom_formats_are_reported_and_stay(inspector):
    data = export(
        b'<atom:link href="https://old.example/feed"/>',
        item(
            b'<guid isPermaLink="false">https://old.example/?p=7</guid>',
            meta('a:1:{s:11:"old.example";C:1:"A":11:{old.example}}', key="old.example"),
        ),
    )
    written, result = inspector.rewrite(data)
    assert written == data
    assert result["left_alone"] == {"markup": 1, "guid": 1, "key": 2, "opaque": 1}


@pytest.mark.parametrize(
    "value",
    [
        'a:1:{i:0;s:12:"old.example";}',
        'a:1:{i:0;s:11:"old.example";',
        'a:2:{i:0;s:11:"old.example";}',
        'a:1:{i:0;s:11:"old.example";i:1;N;}',
        'a:1:{i:0;s:11:"old.example',
        r"a:1:{i:0;s:11:\"old.example\";}",
        'a:2:{i:0;s:11:"old.example";i:1;R:9;}',
        's:11:"old.example";more',
        'O:3:"A B":1:{i:0;s:11:"old.example";}',
        'a:999999999999:{i:0;s:99999999999999:"old.example";}',
        php_string('s:3:"old.example";'),
    ],
)
def test_a_damaged_value_is_reported_and_left(inspector, value):
    beside = lambda domain: export(item(meta(value, "bad"), meta(php_string(domain))))
    written, result = inspector.rewrite(beside("old.example"))
    assert written == beside("a-new.example")
    assert (result["left_alone"], result["damaged_values"]) == ({"damaged": 1}, 1)
    assert [(d["id"], d["meta_key"]) for d in result["damaged"]] == [("7", "bad")]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n<br />\n<b>Warning</b>: a plugin's<br />\n" + data + b"<!-- cached -->",
        lambda data: data.replace("ü".encode(), b"\xfc\x01"),
    ],
    ids=["bom", "crlf", "php-warning", "invalid-bytes"],
)
def test_all_else_stays_byte_for_byte(inspector, save):
    def sample(domain):
        link = b"<link>https://%b/?a=1&#038;b=&nbsp;</link>" % domain.encode()
        return save(export(item(link, meta(php_string(f"ü\n{domain}\n")), content=f"ü\n{domain}")))

    assert inspector.rewrite(sample("old.example"))[0] == sample("a-new.example")


def test_a_value_that_is_escaped_instead_of_cdata_stays_so(inspector):
    def sample(domain):
        value = php_string(f"<a>&{domain}")
        escaped = value.replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b">", b"&gt;")
        return export(item(meta(value))).replace(cdata(value), escaped)

    assert inspector.rewrite(sample("old.example"))[0] == sample("a-new.example")


@pytest.mark.parametrize("reader", ["xml", "bytes"])
@pytest.mark.parametrize("new", ["n.test", "a-much-longer-name.example"])
@pytest.mark.integration
def test_real_php_unserializes_random_values_as_if_it_had_written_them(inspector, reader, new):
    php = find_programs(print).php
    before, after = inspector.workspace / "before.xml", inspector.workspace / "after.xml"
    php.run(ORACLE, "write", reader, "old.example", before)
    written, result = inspector.rewrite(before.read_bytes(), new=new)
    after.write_bytes(written)

    assert json.loads(php.run(ORACLE, "check", reader, new, after)) == {"right": 1000, "wrong": []}
    assert result["damaged_values"] == 0
    assert result["replaced"] > 1000
    shown = inspector.read_meta(offset=500)["values"]
    assert not any(isinstance(value["value"], str) for value in shown)
    json.dumps(shown, allow_nan=False)
