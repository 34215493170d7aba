"""Results of the checks that `doctor` and `check --run` print."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """The outcome of one check, and how to fix what it found."""

    grade: Literal["ok", "warning", "fault"]
    text: str
    remedy: str = ""


def verdict(is_fine: object, fine: str, fault: str, remedy: str) -> Finding:
    """Returns an ok finding with the text `fine`, or else a fault with its remedy."""
    return Finding("ok", fine) if is_fine else Finding("fault", fault, remedy)
