"""Prints to the terminal, without interpreting markup or control characters in the text."""

import re
from collections.abc import Iterable

from rich.console import Console

from selu_bridge.core.findings import Finding

_GRADES = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "fault": ("✗", "red")}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_out = Console(soft_wrap=True, markup=False, highlight=False, emoji=False)
_err = Console(soft_wrap=True, markup=False, highlight=False, emoji=False, stderr=True)


def printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def say(text: str, style: str | None = None) -> None:
    _out.print(printable(text), style=style)


def complain(text: str) -> None:
    _err.print(f"Error: {printable(text)}", style="red")


def note(text: str) -> None:
    """Prints to standard error, apart from the output that a script would read."""
    _err.print(printable(text))


def report(findings: Iterable[Finding]) -> bool:
    """Prints each finding as it arrives, and returns whether any is a fault."""
    has_fault = False
    for finding in findings:
        sign, style = _GRADES[finding.grade]
        say(f"{sign} {finding.text}", style)
        for line in finding.remedy.splitlines():
            say(f"    {line}")
        has_fault |= finding.grade == "fault"
    return has_fault
