"""Calls the example capabilities as plain functions, and builds small WordPress exports."""

import csv
import importlib.util
import io
import sys
from functools import cache, partial

from selu_kit import Call, File
from support import ROOT

INSPECTOR = ROOT / "capabilities/export-inspector"
SITE_POSTS = ROOT / "capabilities/site-posts"

HEAD = b"""<?xml version="1.0" encoding="UTF-8" ?>
<!-- An <item> in a comment is none. -->
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
\txmlns:wp="http://wordpress.org/export/1.2/">
<channel>
\t<title>Caf\xc3\xa9 &amp; Co</title>
\t<wp:wxr_version>1.2</wp:wxr_version>
"""
TAIL = b"</channel>\n</rss>\n"


@cache
def tools(folder):
    spec = importlib.util.spec_from_file_location(folder.name, folder / "main.py")
    module = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(folder))
    try:
        spec.loader.exec_module(module)
    finally:
        sys.path.remove(str(folder))
    return module


class Inspector:
    def __init__(self, workspace):
        self.workspace = workspace

    def __getattr__(self, tool):
        return partial(getattr(tools(INSPECTOR), tool), Call({}))

    def open(self, data):
        (self.workspace / "attached").write_bytes(data)
        return self.open_export([File(self.workspace / "attached")])

    def rewrite(self, data, old="old.example", new="a-new.example", **options):
        self.open(data)
        result = self.rewrite_domain(old, new, **options)
        return result.pop("artifact").path.read_bytes(), result


def raw(text):
    return text.encode() if isinstance(text, str) else text


def cdata(text):
    return b"<![CDATA[%b]]>" % raw(text).replace(b"]]>", b"]]]]><![CDATA[>")


def php_string(text):
    return b's:%d:"%b";' % (len(raw(text)), raw(text))


def meta(value, key="key", kind=b"post"):
    fields = (cdata(key), cdata(value))
    inside = b"<wp:meta_key>%b</wp:meta_key>\n<wp:meta_value>%b</wp:meta_value>" % fields
    return b"<wp:%bmeta>\n%b\n</wp:%bmeta>\n" % (kind, inside, kind)


def item(*parts, title="A post", content="", number=7):
    return (
        b"<item>\n<title>%b</title>\n<content:encoded>%b</content:encoded>\n<description/>\n"
        b"<wp:post_id>%d</wp:post_id>\n<wp:post_type>post</wp:post_type>\n%b</item>\n"
    ) % (cdata(title), cdata(content), number, b"".join(parts))


def export(*parts):
    return HEAD + b"".join(parts) + TAIL


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
