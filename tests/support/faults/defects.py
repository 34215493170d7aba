"""Defects for `--fault-defect`, which show that the fault run's checks can fail.

Each changes the run's own copy of the plugin, the sidecar or the workshop.
"""

import shutil
from dataclasses import dataclass

from support import ROOT
from support.api import WATCHDOG
from support.faults.injection import Faults


@dataclass(frozen=True)
class Defect:
    # A part of the name of the test that must fail, and the fault that brings the defect out.
    check: str = ""
    fault: object = None
    part: str = ""
    file: str = ""
    old: str = ""
    new: str = ""

    def apply(self, part, folder):
        if part == self.part:
            text = (folder / self.file).read_text()
            assert self.old in text, f"{self.file} no longer has the line that the defect changes."
            (folder / self.file).write_text(text.replace(self.old, self.new, 1))

    def sidecar_variables(self, folder):
        if self.part != "sidecar":
            return {}
        copy = shutil.copytree(ROOT / "sidecar/selu_bridge", folder / "source/selu_bridge")
        self.apply("sidecar", copy)
        return {"PYTHONPATH": f"{WATCHDOG}:{copy.parent}"}


DEFECTS = {
    # The workshop takes SQLite's log for a leftover, and deletes it when it starts.
    "lose": Defect(
        "nothing_acknowledged_is_lost",
        Faults.kill_the_container,
        *("workshop", "diary.py", "    database = sqlite3.connect("),
        "    Path(f'{file}-wal').unlink(missing_ok=True)\n    database = sqlite3.connect(",
    ),
    # The sidecar sends a call again when its container has died.
    "retry": Defect(
        "no_call_ran_twice",
        Faults.exhaust_its_memory,
        *("sidecar", "calls/invoker.py", '            if error.ran != "no" or'),
        '            if error.ran == "maybe":\n                return await self.runner.run(call)\n'
        '            if error.ran != "no" or',
    ),
    # The workshop compares only when two bookings start, and not how long they take.
    "overlap": Defect(
        "no_mechanic_ever_had_two",
        Faults.kill_the_container,
        *("workshop", "schedule.py", "its_start < end and start < its_end", "its_start == start"),
    ),
    # The plugin mails when it gets the answer, and again when it closes the row.
    "mail-twice": Defect(
        "no_mail_went_twice",
        Faults.kill_the_container,
        *("plugin", "src/Calls/Dispatch.php", "Outcome::close( $entry, $outcome );"),
        r"Outcome::close( $entry, $outcome ); \SeluBridge\Ledger\Notifications::announce( $entry );",
    ),
    # The workshop's mail has another number than the booking.
    "mail-unbooked": Defect(
        "each_mail_is_about_a_change",
        Faults.kill_the_container,
        *("workshop", "appointments.py", "BOOKED, booking)"),
        "BOOKED, replace(booking, number=booking.number + 10**6))",
    ),
    # A revocation does not reach the calls that wait in the sidecar.
    "keep-waiting": Defect(
        "after_its_revocation",
        Faults.revoke_while_calls_wait,
        *("plugin", "src/Calls/Revocations.php", "Cancellation::cancel_refused();", ""),
    ),
    # A call that is in PHP during the revocation is sent all the same.
    "send-late": Defect(
        "after_its_revocation",
        Faults.revoke_while_a_call_is_in_php,
        *("plugin", "src/Calls/Cancellation.php", "LastChange::was_during_this_request()", "false"),
    ),
    # The ledger says of each failed call that it did not run.
    "false-row": Defect(
        "each_row_is_true",
        Faults.kill_the_container,
        *("plugin", "src/Ledger/Outcome.php", "$failed ? $outcome->ran :", "$failed ? 'no' :"),
    ),
    # Nobody looks after a row whose PHP worker has died.
    "open-row": Defect(
        "each_row_is_closed",
        Faults.kill_the_php_workers,
        *("plugin", "src/Calls/Upkeep.php", "Pending::refresh( $entry );", ""),
    ),
    # A sidecar that starts does not remove the containers of the one that was killed.
    "leftover": Defect(
        "nothing_is_left_over",
        Faults.kill_the_sidecar,
        *(
            "sidecar",
            "runtimes/docker/runtime.py",
            "remove_labelled(api, self._sidecar_id)",
            "None",
        ),
    ),
    # A backup leaves out SQLite's log.
    "backup": Defect(
        "each_backup",
        Faults.back_up,
        *("sidecar", "storage/backups.py", "if not entry.isdev():"),
        'if not entry.name.endswith("-wal"):',
    ),
}
