"""The export inspector's tools. Their schemas and descriptions are in manifest.yaml."""

import os
import shutil
from pathlib import Path

from domains import Domain, Move
from meta import show
from report import tally, write_csv
from rewrite import sweep
from selu_kit import Call, File, ToolError, serve
from summary import summarize
from wxr import Export, restore_utf8

Result = dict[str, object]
EXPORT = "export.xml"
OUTPUT = "output"
META_PAGE = 20


def start(call: Call) -> Result:
    """Deletes unfinished uploads and output from a crashed container. Keeps the open export."""
    for upload in call.workspace.glob(".upload-*"):
        upload.unlink()
    return stop(call)


def stop(call: Call) -> Result:
    """Deletes output files. The host has downloaded them, and the workspace is kept."""
    shutil.rmtree(call.workspace / OUTPUT, ignore_errors=True)
    return {}


def open_export(call: Call, attachments: list[File]) -> Result:
    if len(attachments) != 1:
        raise ToolError("Attach exactly one export.")
    restore_utf8(attachments[0].path)
    # Read it first, so that an invalid file does not replace the open export.
    summary = summarize(Export(attachments[0].path))
    shutil.move(attachments[0].path, call.workspace / EXPORT)
    return summary


def summarize_export(call: Call) -> Result:
    return summarize(opened(call))


def read_meta(
    call: Call, key: str = "", owner: str = "", owner_id: int = 0, offset: int = 0
) -> Result:
    export = opened(call)
    values: list[Result] = []
    total = 0
    for field in export.fields():
        if field.name != "wp:meta_value":
            continue
        place = export.place(field)
        wanted = (key or place.meta_key, owner or place.owner, str(owner_id or place.id))
        if wanted == (place.meta_key, place.owner, place.id):
            if offset <= total < offset + META_PAGE:
                values.append(place._asdict() | show(export, field))
            total += 1
    more = {"next_offset": offset + META_PAGE} if total > offset + META_PAGE else {}
    return {"total": total, "values": values, **more}


def find_domain(call: Call, domain: str) -> Result:
    return tally(sweep(opened(call), staying(domain)), "matches")


def report_domain(call: Call, domain: str) -> Result:
    export, move, path = opened(call), staying(domain), new_output(call)
    rows = write_csv(sweep(export, move), path)
    return {"rows": rows, "artifact": File(path, "domain-report.csv", "text/csv")}


def rewrite_domain(
    call: Call, old_domain: str, new_domain: str, subdomains: bool = False, emails: bool = False
) -> Result:
    old, new = Domain.parse(old_domain), Domain.parse(new_domain)
    if old == new:
        raise ToolError("The old and the new domain are the same.")
    export, path = opened(call), new_output(call)
    # O_DSYNC, because data that is not yet on disk counts against the container's memory limit.
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_DSYNC, 0o600)
    with os.fdopen(descriptor, "wb", buffering=2**20) as file:
        result = tally(sweep(export, Move(old, new, subdomains, emails), file.write), "replaced")
    return result | {"artifact": File(path, f"export-{new.host}.xml", "application/xml")}


def close_export(call: Call) -> Result:
    was_open = (call.workspace / EXPORT).exists()
    (call.workspace / EXPORT).unlink(missing_ok=True)
    return stop(call) | {"closed": was_open}


def opened(call: Call) -> Export:
    if not (call.workspace / EXPORT).exists():
        raise ToolError("No export is open. Call open_export with the file first.")
    return Export(call.workspace / EXPORT)


def staying(domain: str) -> Move:
    return Move(Domain.parse(domain), Domain.parse(domain))


def new_output(call: Call) -> Path:
    """Deletes the previous output, which was downloaded before this call could start."""
    stop(call)
    (call.workspace / OUTPUT).mkdir()
    return call.workspace / OUTPUT / "file"


if __name__ == "__main__":
    serve(
        *(start, stop, open_export, summarize_export, read_meta),
        *(find_domain, report_domain, rewrite_domain, close_export),
    )
