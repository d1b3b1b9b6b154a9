"""Where the protocol's description and its original server differ."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    """One of the two forms of the protocol: as it is documented, or as it was deployed."""

    name: str
    bare_list: bool
    second_argument: bool
    ticks_per_second: int
    """The unit of `timeout`."""
    joker_value: int | None
    wild_color: str | None
    """The colour that is sent for a joker or a reboot card."""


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
