"""The limits on the mail that a tool asks for, and on a hook's answer."""

import pytest

from selu_bridge.calls.hooks import Hook
from selu_bridge.calls.mail import requested_in
from selu_bridge.core.errors import CallError

MAIL = {"user": "7", "subject": "Booked", "text": "A line."}
LONGER = {
    "10 items": (10, lambda count: [MAIL] * count),
    "200 characters": (200, lambda count: [MAIL | {"subject": "ü" * count}]),
    "10000 characters": (10_000, lambda count: [MAIL | {"text": "ü" * count}]),
    "20 items": (20, lambda count: [MAIL | {"text": {f"en-{n}": "A" for n in range(count)}}]),
}


@pytest.mark.parametrize("limit", LONGER)
def test_mail_is_taken_up_to_each_limit_and_no_further(limit):
    most, mails = LONGER[limit]

    assert len(requested_in({"notify": mails(most)})) == len(mails(most))
    with pytest.raises(CallError, match=f"at most {limit}"):
        requested_in({"notify": mails(most + 1)})


@pytest.mark.parametrize(
    ("read", "answer"),
    [
        (requested_in, {"notify": [MAIL | {"text": dict.fromkeys("ABCDEF", "A")}]}),
        (Hook("check_settings", "check").read, {"errors": [0] * 6}),
        (Hook("export_user", "export").read, {"records": [0] * 6}),
    ],
)
def test_checking_ends_at_the_first_of_many_faults(read, answer):
    with pytest.raises(CallError) as refused:
        read(answer)

    assert refused.value.__context__.error_count() == 1
