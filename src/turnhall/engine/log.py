"""A match's commands, in order, each with its time in milliseconds since the match began.

Each is kept as the JSON that is stored, so that it is encoded once.
"""

from collections.abc import Iterable, Mapping
from typing import Any, get_args

import msgspec

from turnhall.engine.commands import Command, Move, Timeout

Entry = tuple[int, Command]

encode_entry = msgspec.json.Encoder().encode
read_log = msgspec.json.Decoder(list[Entry]).decode

_DEFAULTS = {
    kind.__struct_config__.tag: {
        field.name: None if field.required else field.default for field in msgspec.structs.fields(kind)
    }
    for kind in get_args(Command)
}
"""Each command's fields, in order, with what stands for one that a description leaves out."""


class Log(list[bytes]):
    """The entries of one match, each as JSON."""

    __slots__ = ()

    def rewrite(self, entries: Iterable[Entry]) -> None:
        """For a change that no rule reads, such as to a note, or for a log that no rule will play."""
        self[:] = map(encode_entry, entries)

    def stored(self) -> msgspec.Raw:
        return msgspec.Raw(b"[%b]" % b",".join(self))

    def entries(self) -> list[Entry]:
        return read_log(self.stored())

    def steps_since_move(self, seat: int, at_most: int) -> int:
        """How many entries follow the seat's last answer or timeout."""
        latest = read_log(b"[%b]" % b",".join(self[-at_most:]))
        for steps, (_, command) in enumerate(reversed(latest)):
            if isinstance(command, Move | Timeout) and command.seat == seat:
                return steps
        return len(latest)

    def latest(self) -> int:
        return max([at for at, _ in self.entries()], default=0)


def describe(entry: Entry) -> dict[str, Any]:
    """An entry with its fields named, for people and other programs."""
    at, command = entry
    fields = {name: value for name, value in msgspec.structs.asdict(command).items() if value is not None}
    return {"type": command.__struct_config__.tag, "at": at, **fields}


def from_description(described: Mapping[str, Any]) -> Entry:
    """The reverse of `describe`. Raises ValueError."""
    for tag, defaults in _DEFAULTS.items():
        if tag == described.get("type"):
            values = map(described.get, defaults, defaults.values())
            entry: Entry = msgspec.convert([described.get("at", 0), [tag, *values]], Entry)
            return entry
    raise ValueError(f"there is no command {described.get('type')!r}")
