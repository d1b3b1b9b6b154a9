"""Where the protocol's description and its original server differ."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    name: str
    bare_list: bool
    second_argument: bool
    ticks_per_second: int
    """The unit of `timeout`."""
    joker_value: int | None
    wild_color: str | None
    """A joker's or a reboot's."""


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("documented", False, False, 1, None, None),
        Dialect("deployed", True, True, 1000, 1, "multi"),
    )
}


@dataclass(frozen=True)
class NopeSettings:
    """What the operator has chosen."""

    dialect: Dialect
    rules: str
    move_pause: float
    game_pause: float
