"""The export rewriter on generated exports, checked with expat and phpserialize."""

import re
from xml.etree import ElementTree

import phpserialize
from hypothesis import given
from hypothesis import strategies as st

from selu_kit import ToolError
from support.examples import export, item, meta, php_string
from support.inputs.properties import seeded

PIECES = ["https://old.example/", "myold.example", "ü🚲", "]]>", "<![CDATA[", "&amp;", "<", '";}', "\n", "\\"]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES), max_size=4).map(" ".join)
# A tuple stands for a value that is serialized once more.
values = st.recursive(
    texts | st.integers() | st.none(),
    lambda inner: st.dictionaries(texts | st.integers(0, 3), inner, max_size=3) | st.tuples(inner),
    max_leaves=6,
)


def serialized(value, domain):
    def stored(part):
        if isinstance(part, dict):
            return {key: stored(member) for key, member in part.items()}
        if isinstance(part, tuple):
            return serialized(part[0], domain)
        return part.replace("//old.example", f"//{domain}") if isinstance(part, str) else part

    return phpserialize.dumps(stored(value))


@seeded(40)
@given(values, st.sampled_from([b"\n", b"\r\n"]), st.sampled_from([b"", b"\xef\xbb\xbf"]))
def test_only_the_domain_and_the_lengths_change(inspector, value, line_end, mark):
    saved = lambda domain: (
        mark + export(item(meta(serialized(value, domain)))).replace(b"\n", line_end)
    )
    rewritten, result = inspector.rewrite(saved("old.example"))
    read = ElementTree.fromstring(rewritten).findtext(".//{*}meta_value")

    assert read.encode() == serialized(value, "a-new.example")
    assert rewritten == saved("a-new.example")
    assert result["damaged_values"] == 0


SOUND = export(item(meta(b"a:1:{i:0;%b}" % php_string(php_string("//old.example/ü")))))


@seeded(60)
@given(
    place=st.integers(0, len(SOUND)),
    cut=st.integers(0, 9),
    typed=st.sampled_from([*PIECES, "</rss>", "<a/>", "&#xD800;", "s:9:", "9" * 30]).map(str.encode) | st.binary(max_size=2),
)  # fmt: skip
def test_a_damaged_export_is_refused_or_loses_nothing(inspector, place, cut, typed):
    damaged = SOUND[:place] + typed + SOUND[place + cut :]
    try:
        rewritten, result = inspector.rewrite(damaged, new="new.example")
    except ToolError as refusal:
        assert re.search("export|archive", str(refusal).lower())  # noqa: PT017
        return

    assert inspector.read_meta()["total"] <= 1
    assert rewritten.count(b"new.example") == result["replaced"]
    assert rewritten.replace(b"new.example", b"old.example") == damaged
