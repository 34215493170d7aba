"""Reports findings, as a short answer for an agent or in full as CSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from domains import MOVES
from rewrite import DAMAGED, Finding

EXAMPLES = 20
_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")
# Text that a spreadsheet keeps as text: it starts with a letter, and is not TRUE or "May 2024".
_WORD = re.compile(r"(?!(true|false)\s*$|[^\W\d]{3,9}\W*\d[\d\W]*$)[^\W\d]", re.IGNORECASE)
# Where a spreadsheet that expects semicolons would start a new cell.
_FORMULA_AFTER_SEMICOLON = re.compile(r';(?=["\s]*[-=+@])')
_ID = re.compile(r"[1-9][0-9]{0,10}")


def tally(findings: Iterable[Finding], moved_as: str) -> dict[str, object]:
    matches: Counter[str] = Counter()
    seen: Counter[str] = Counter()
    examples: dict[str, list[dict[str, object]]] = {"moves": [], "damaged": [], "left": []}
    for place, outcome, count, detail in findings:
        matches[outcome] += count
        group = outcome if outcome in (MOVES, DAMAGED) else "left"
        seen[outcome] += 1
        # Only a few examples for each reason, so that the many guids do not hide the others.
        if seen[outcome] <= (3 if group == "left" else EXAMPLES):
            details = {"problem" if outcome == DAMAGED else "excerpt": detail, "matches": count}
            reason = {"reason": outcome} if group == "left" else {}
            examples[group].append(place._asdict() | reason | details)
    return {
        moved_as: matches.pop(MOVES, 0),
        "fields": seen[MOVES],
        "examples": examples["moves"],
        "left_alone": dict(+matches),
        "left_alone_examples": examples["left"],
        "damaged_values": seen[DAMAGED],
        "damaged": examples["damaged"],
    }


def write_csv(findings: Iterable[Finding], path: Path) -> int:
    """Returns the number of rows."""
    rows = 0
    # Without the byte order mark, Excel guesses another encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file, quoting=csv.QUOTE_ALL)
        table.writerow("owner id title field meta_key outcome matches detail".split())  # noqa: SIM905
        for place, outcome, matches, detail in findings:
            number = place.id if _ID.fullmatch(place.id) else as_text(place.id)
            texts = map(as_text, (place.title, place.field, place.meta_key))
            table.writerow([place.owner, number, *texts, outcome, matches, as_text(detail)])
            rows += 1
    return rows


def as_text(cell: str) -> str:
    """Puts an apostrophe before what a spreadsheet would take for a formula, number or date."""
    cell = _FORMULA_AFTER_SEMICOLON.sub(";'", _CONTROL.sub(" ", cell))
    return cell if not cell or _WORD.match(cell) else f"'{cell}"
