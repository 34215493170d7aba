"""Small file systems in memory, which the fault run makes, fills and removes."""

import contextlib
import shutil
import subprocess

from support import eventually

# Only a limit. It takes the memory of what is stored.
_ROOM = "4g"


def _mount(*arguments):
    return subprocess.run(["mount", *arguments], capture_output=True).returncode == 0


class Disk:
    def __init__(self, folder):
        self.folder = folder
        self._ballast = folder / ".ballast"

    def keep_elsewhere(self, *names):
        """Makes these files links to the ordinary disk, so that a full one loses no log."""
        for name in names:
            (self.folder / name).symlink_to(f"{self.folder}-{name}")

    def fill(self):
        """Writes until the kernel refuses. Call it again, since programs free space too."""
        with contextlib.suppress(OSError), self._ballast.open("ab", buffering=0) as file:
            while shutil.disk_usage(self.folder).free:
                file.write(bytes(4096))

    @contextlib.contextmanager
    def full(self):
        eventually(lambda: self._resize(shutil.disk_usage(self.folder).used + 2**20))
        try:
            self.fill()
            yield
        finally:
            self._ballast.unlink(missing_ok=True)
            assert self._resize(_ROOM)

    def _resize(self, size):
        return _mount("-o", f"remount,size={size}", self.folder)


@contextlib.contextmanager
def small_disk(folder):
    """Yields None where no file system may be mounted."""
    folder.mkdir()
    if not _mount("-t", "tmpfs", "-o", f"size={_ROOM},mode=755", "tmpfs", folder):
        yield None
        return
    try:
        yield Disk(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
