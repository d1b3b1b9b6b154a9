"""What one seat has been shown of a match. It is kept on the bot's side, and worlds are imagined from it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import msgspec

from turnhall.engine.game import GameType
from turnhall.engine.rng import Rng
from turnhall.engine.updates import decode_events
from turnhall.engine.world import World, new_game

Rules = GameType | Callable[[], GameType]
"""A game's class, or a function that loads it, which is called only if the bot imagines."""

VIEW_BYTES = 256 * 1024
"""Earlier views are kept until they fill this much, since a long match can have megabytes of them."""

_decode = msgspec.json.Decoder().decode


class Seen:
    """All that a seat knows at one of its turns, as plain JSON values. A game's `imagine` is given it."""

    def __init__(self, moment: "Moment", events: list[Any], notes: dict[str, Any]) -> None:
        self._moment = moment
        self.seat = moment.seat
        self.kind = moment.kind
        """The kind of the seat's open prompt."""
        self.events = events
        """Every event that the seat has been sent. All calls share them, so change none."""
        self.notes = notes
        """For what is slow to work out. It lasts from turn to turn, but may be empty at any of them."""

    @property
    def view(self) -> Any:
        """The seat's present view. Each use gives a new copy, which the game may keep as its state."""
        return _decode(self._moment.view)

    @cached_property
    def views(self) -> list[Any]:
        """The views at the seat's turns, from the first that this bot played to the present one."""
        moment = self._moment
        return [*map(_decode, moment.history.views[: moment.earlier_views]), self.view]

    @cached_property
    def departed(self) -> tuple[int, ...]:
        return tuple(event["seat"] for event in self.events if event.get("type") == "left")


class SeatHistory:
    """One seat's views and events, as JSON. That is small, and a bot cannot change it by accident."""

    __slots__ = (
        "_decoded",
        "_events",
        "_free",
        "_notes",
        "_options",
        "_rules",
        "_seats",
        "batches",
        "views",
    )

    def __init__(self, rules: Rules, options: Mapping[str, Any], seats: int) -> None:
        self._rules = rules
        self._options = options
        self._seats = seats
        self.views: list[bytes] = []
        self._free = VIEW_BYTES
        """The bytes that are left for views."""
        self.batches: list[bytes] = []
        """The events as they came, each batch a JSON array."""
        self._decoded = 0
        self._events: list[Any] = []
        self._notes: dict[str, Any] = {}

    def add(self, seat: int, kind: str | None, view: bytes, keep: bool = True) -> "Moment":
        moment = Moment(self, seat, kind, view, len(self.views), len(self.batches))
        if keep and self._free > 0:
            self._free -= len(view)
            self.views.append(view)
        return moment

    @property
    def rules(self) -> GameType:
        if not isinstance(self._rules, type):
            self._rules = self._rules()
        return self._rules

    @property
    def version(self) -> int | None:
        """The version of the rules, if that can be told without loading them."""
        return getattr(self._rules, "version", None)

    def _seen_at(self, moment: "Moment") -> Seen:
        if moment.batches < self._decoded:  # The bot has gone back to an earlier turn.
            self._decoded, self._events, self._notes = 0, [], {}
        batches, self._decoded = self.batches[self._decoded : moment.batches], moment.batches
        self._events = self._events + [event for batch in batches for event in decode_events(batch)]
        return Seen(moment, self._events, self._notes)

    def imagine(self, moment: "Moment", rng: Rng) -> World:
        if moment.seen is None or moment.batches != self._decoded:
            moment.seen = self._seen_at(moment)
        game = new_game(self.rules, self._options, self._seats, moment.seen.departed, rng)
        game.imagine(moment.seen)
        return World(game)


class Moment(msgspec.Struct):
    """One turn's place in a seat's history."""

    history: SeatHistory
    seat: int
    kind: str | None
    view: bytes
    earlier_views: int
    batches: int
    seen: Seen | None = None

    def __repr__(self) -> str:
        return "..."
