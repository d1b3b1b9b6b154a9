"""The terms of a tournament and the acts upon one, as both the native protocol and HTTP take them."""

from typing import Annotated, Any, Literal

import msgspec

from turnhall import limits
from turnhall.contest.model import Format

Action = Literal[
    "join",
    "leave",
    "start",
    "cancel",
    "enrol",
    "pause",
    "resume",
    "void",
    "restore",
    "walkover",
    "disqualify",
    "remove",
    "ready",
    "unready",
]
OWN_TOURNAMENTS = "mine"
"""In place of a tournament's id, this follows the player's next step in each of their own."""
UnixTime = Annotated[float, msgspec.Meta(ge=0, le=10**10, description="Unix seconds.")]


class Terms(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """What the creator of a tournament decides."""

    game: str
    name: str | None = None
    format: Format = "round-robin"
    best_of: int | None = None
    """The legs of a pairing. The default is 1, enough for all to be partners, or in a gauntlet about 60."""
    rounds: int | None = None
    seats: int | None = None
    options: dict[str, Any] = {}
    """These replace the game's contest options of the same names, or with `for_people` its defaults."""
    open: bool = True
    """Whether any account may join. Otherwise an organiser enrols the entrants."""
    join: bool = False
    """Whether the creator is an entrant too."""
    start_at: UnixTime | None = None
    no_show_seconds: Annotated[float, msgspec.Meta(ge=0.1, le=604_800)] = 60
    pause_seconds: Annotated[float, msgspec.Meta(ge=0, le=600)] = 0
    """The pause before each match."""
    for_people: bool = False
    """Each match waits, however long it takes, until its players say that they are ready."""
    guests: bool = False
    """Whether guests may join. Then it is unrated, and a guest may create it."""
    private: bool = False
    """Whether it and its matches are left out of all lists."""
    sequel_to: Annotated[str, msgspec.Meta(max_length=32)] | None = None
    """An earlier tournament that the creator hosted or was in, whose page then leads to this one."""
    against: list[str] = []
    """A gauntlet's baselines, each as `house:LEVEL`."""
    until_sure: bool = False
    """Play on where the order is in doubt, until it is settled or the budget is spent."""
    budget: Annotated[int, msgspec.Meta(ge=1, le=10**6)] | None = None
    """The most matches in all. It implies `until_sure`, and its default grows with the entrants."""
    together: bool = False
    """Whether an entrant is a whole team, as it always is in a knockout or a gauntlet of teams."""


class Particulars(msgspec.Struct, omit_defaults=True):
    """What an action needs to know. Each uses only its own fields."""

    at: UnixTime | None = None
    """For `start`: when to start, if not now."""
    names: list[str] = []
    """For `enrol`, `disqualify` and `remove`: usernames, pseudonyms, or entrants' names or ids.

    To `enrol`, `house:LEVEL` is a house bot, and `A+B` a team. For `join`: one's partners.
    """
    match: str | None = None
    """For `void`: the match's id. Otherwise give its `pairing` and `leg`."""
    pairing: int | None = None
    """For `restore` and `walkover`: one voided pairing, if not all are meant."""
    leg: int = 0
    reason: Annotated[str, msgspec.Meta(max_length=limits.NOTE_CHARACTERS)] = ""
    always: bool = False
    """For `ready`: for every match from now on, as a bot is."""
