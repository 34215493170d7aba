"""The record of which hosts a container contacted, or was refused, during one call."""

from dataclasses import dataclass, field

MAX_ENTRIES = 100


@dataclass(eq=False)
class Traffic:
    """Lists hosts as "host:port", or as "host" for a name that was only looked up."""

    contacted: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    # The refused hosts that were allowed by name but resolved to an address that is not public.
    private: list[str] = field(default_factory=list)

    def note_contact(self, target: str) -> None:
        _note(self.contacted, target)

    def note_refusal(self, target: str, is_private: bool) -> None:
        _note(self.refused, target)
        if is_private and target in self.refused:
            _note(self.private, target)


def _note(entries: list[str], target: str) -> None:
    if len(entries) < MAX_ENTRIES and target not in entries:
        entries.append(target)
