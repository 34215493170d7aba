"""Says which night's backup is due, where it goes, and which old ones are deleted."""

import datetime as dt
import shutil
from dataclasses import dataclass
from pathlib import Path

from selu_bridge.backups.index import INDEX

INCOMPLETE = ".incomplete"
_ANY_DATE = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"


@dataclass(frozen=True)
class Schedule:
    """One sidecar's nightly backups. Their names have its id, as sidecars may share `root`."""

    root: Path
    sidecar_id: str
    time: dt.time
    keep: int

    def last_night(self, now: float) -> dt.date:
        """The date on which the machine's clock last passed `time`."""
        local = dt.datetime.fromtimestamp(now).astimezone()
        return local.date() - dt.timedelta(days=local.time() < self.time)

    def folder(self, night: dt.date) -> Path:
        return self.root / f"{night}-{self.sidecar_id}"

    def newest_before(self, night: dt.date) -> Path | None:
        """The newest complete backup of an earlier night."""
        indexes = self.root.glob(f"{_ANY_DATE}-{self.sidecar_id}/{INDEX}")
        return max((one.parent for one in indexes if one.parent < self.folder(night)), default=None)

    def prune(self, night: dt.date) -> None:
        """Keeps the newest complete backups, and those incomplete ones that are as recent."""
        pattern = f"{_ANY_DATE}-{self.sidecar_id}"
        # Later dates are from a clock that was wrong. They must not push out this night's.
        complete, incomplete = (
            {folder for folder in self.root.glob(pattern + end) if folder.name[:10] <= str(night)}
            for end in ("", INCOMPLETE)
        )
        written = {folder for folder in complete | incomplete if (folder / INDEX).exists()}
        kept = sorted(written & complete)[-self.keep :] + sorted(written)[-self.keep :]
        for folder in (complete | incomplete).difference(kept):
            # The index goes first, so that a folder that is half deleted is no backup.
            (folder / INDEX).unlink(missing_ok=True)
            shutil.rmtree(folder)
