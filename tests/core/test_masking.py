"""Hiding credentials in results, errors and logs."""

import gc
import json
import re
from urllib.parse import quote, quote_plus

import pytest

from selu_bridge.core.masking import Mask

KEY = "s3cr/et&pa ss!(ü🚲)"


@pytest.mark.parametrize(
    "spelling",
    [
        KEY,
        quote(KEY),
        quote_plus(KEY),
        quote(KEY, safe="!()"),
        quote(KEY, safe="").lower(),
        json.dumps(KEY)[1:-1].replace("/", "\\/"),
        json.dumps(KEY, ensure_ascii=False)[1:-1].replace("&", "\\u0026"),
        json.dumps(json.dumps(KEY)[1:-1])[1:-1],
        quote(KEY).replace("/", "\\/"),
    ],
)
def test_a_value_is_hidden_however_it_is_escaped_and_the_rest_is_untouched(spelling):
    mask, text = Mask([KEY]), f"a\\n%20{spelling}%2F\\t{spelling}"

    assert mask.text(text) == "a\\n%20[hidden]%2F\\t[hidden]"
    assert mask.may_be_in(json.dumps([text]).encode())


@pytest.mark.parametrize(
    ("value", "text", "masked"),
    [
        (" ", "a b + c", "a b + c"),
        ("-", "well-known - yes", "well-known [hidden] yes"),
        ("123456", "order 9912345678, app 123456.", "order 9912345678, app [hidden]."),
        ("al", "al was\\nal always", "[hidden] was\\n[hidden] always"),
    ],
)
def test_a_short_or_numeric_value_shreds_no_text(value, text, masked):
    assert Mask([value]).text(text) == masked


def test_an_escape_alone_does_not_cost_a_walk_through_the_result():
    assert not Mask([KEY]).may_be_in(b'["one\\ntwo"]')


def test_no_value_stays_in_the_cache_of_regular_expressions():
    assert Mask(["distinctive"]).text("distinctive") == "[hidden]"
    gc.collect()

    patterns = [one.pattern for one in gc.get_objects() if isinstance(one, re.Pattern)]
    assert patterns
    assert "distinctive" not in str(patterns)
