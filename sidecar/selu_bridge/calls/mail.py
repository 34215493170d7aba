"""Takes the mail that a tool asks the site to send out of its result."""

from typing import Annotated

from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field, StringConstraints

from selu_bridge.calls.hooks import read_as
from selu_bridge.core.jsontext import JsonObject

KEY = "notify"
MAX_MAILS = 10

_Language = Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}(-[a-z0-9]{1,12})*$")]
# By language, and the first serves all others. A plain text counts as English.
_Translated = (
    Field(min_length=1, max_length=20, fail_fast=True),
    BeforeValidator(lambda given: {"en": given} if isinstance(given, str) else given),
)
_Line = Annotated[str, StringConstraints(min_length=1, max_length=200)]
_Text = Annotated[str, StringConstraints(min_length=1, max_length=10_000)]


class Event(BaseModel, coerce_numbers_to_str=True):
    """An entry for the reader's calendar. A higher `sequence` replaces one with the same `id`."""

    id: _Line
    sequence: int = Field(0, ge=0, lt=2**31)
    title: Annotated[dict[_Language, _Line], *_Translated]
    start: AwareDatetime
    end: AwareDatetime
    cancelled: bool = False


class Mail(BaseModel, coerce_numbers_to_str=True):
    """A plain-text mail to a user's id, or to `staff`."""

    user: Annotated[str, StringConstraints(pattern=r"^([0-9]{1,18}|staff)$")]
    subject: Annotated[dict[_Language, _Line], *_Translated]
    text: Annotated[dict[_Language, _Text], *_Translated]
    event: Event | None = None


class _Requested(BaseModel):
    notify: list[Mail] = Field(max_length=MAX_MAILS)


def requested_in(result: JsonObject) -> list[JsonObject]:
    """Raises CallError if the request has the wrong form."""
    mails = read_as(_Requested, result, "The tool's mail").notify
    return [mail.model_dump(mode="json") for mail in mails]
