"""Strategies that damage a sound input in a few places, so that most of a parser still runs."""

import copy

from hypothesis import strategies as st

ODD_VALUES = [None, True, 0, -1, 1.5, 10**30, "", " ", "0", "\0", "\n", "ü😀", [], {}, [[]], [None], {"0": 1}, {"": ""}]  # fmt: skip
odd_values = st.sampled_from(ODD_VALUES)


def json_values(leaves=odd_values, keys=st.text(max_size=3)):  # noqa: B008
    grow = lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3)
    return st.recursive(leaves, grow, max_leaves=6)


@st.composite
def with_edits(draw, sound, pieces):
    """Text or bytes in which up to three stretches are replaced by one of `pieces`, or dropped."""
    text = draw(sound)
    # Hypothesis prefers small numbers, which would damage mostly the start.
    pick = draw(st.randoms(use_true_random=True))
    for _ in range(pick.randint(1, 3)):
        start = pick.randint(0, len(text))
        end = start + pick.choice([0, 0, 1, 2, 9])
        text = text[:start] + pick.choice([text[:0], *pieces]) + text[end:]
    return text


@st.composite
def with_other_members(draw, sound, values=odd_values):
    """A JSON value in which one or two members, at any depth, are replaced or dropped."""
    whole = copy.deepcopy(draw(sound))
    pick = draw(st.randoms(use_true_random=True))
    for _ in range(pick.randint(1, 2)):
        if places := list(_places(whole)):
            parent, key = pick.choice(places)
            if pick.random() < 0.2:
                del parent[key]
            else:
                parent[key] = copy.deepcopy(draw(values))
    return whole


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])
