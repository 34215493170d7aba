"""Decoding a tool's result."""

from selu_bridge.core.limits import Limits
from selu_bridge.protocols.base import Reply
from selu_bridge.protocols.results import Result, read_result


def test_a_rewritten_result_keeps_a_number_beyond_floats():
    result = read_result(Reply(b'[1e999,-1e999,"Infinity \\" Infinity"]'), Limits())

    assert Result.of(result.value).json == result.json
