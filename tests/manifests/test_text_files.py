"""A package's text files give the text that was saved, in each encoding that is documented."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from selu_bridge.manifests.parsing.text_files import read_text
from support.inputs.properties import seeded

WESTERN = "Größe für Bücher Öl Übung été côté français œuvre É à ü 5 € „Rad“ «oui» … name: x\n"
western = st.lists(st.sampled_from(WESTERN.split(" ")), min_size=1, max_size=30).map(" ".join)
anything = western | st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"))


@pytest.fixture
def saved_and_read(tmp_path):
    def read(text, encoding):
        (tmp_path / "prompt.md").write_bytes(text.encode(encoding))
        return read_text(tmp_path / "prompt.md", 10_000, any_encoding=True)

    return read


@seeded(50)
@given(text=anything, encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
@example(text="🚲", encoding="utf-8")
@example(text="Use \x1b[1mbold\x1b[0m", encoding="utf-8")
@example(text="%PDF-1.4 is accepted.", encoding="utf-8")
def test_utf8_and_any_file_with_a_byte_order_mark(saved_and_read, text, encoding):
    assert saved_and_read(text, encoding) == text


@seeded(30)
@given(
    text=anything, encoding=st.sampled_from(["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
)
@example(text="", encoding="utf-16-le")
def test_a_wide_encoding_without_a_mark_if_it_starts_with_ascii(saved_and_read, text, encoding):
    assert saved_and_read(f"# {text}", encoding) == f"# {text}"


@seeded(30)
@given(text=western)
@example(text="é")
def test_german_and_french_in_windows_1252(saved_and_read, text):
    assert saved_and_read(text, "cp1252") == text
