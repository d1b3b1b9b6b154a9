"""All that one viewer gets, and where two such sights differ, by the names that `check_reveals` uses."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from turnhall.conformance.twins import Table
from turnhall.engine.commands import Extend, Pause, Resume
from turnhall.engine.legality import refuse_unlisted
from turnhall.engine.updates import as_plain

Sight = dict[str, Any]
Differences = dict[str, tuple[Any, Any]]
"""By the name of a part, what it is in one match and in the other."""

_OF_A_PROMPT = ("moves", "described moves", "prompt.kind", "prompt.time")
_MOST_FIELDS = 12
"""An inner dict with more keys than this is taken for data, such as a board, and named as a whole."""


def sight(table: Table, viewer: int | None) -> Sight:
    """What the viewer has now, with the events since the last call, and whether an update would be sent."""
    sent = table.update(viewer)
    update = as_plain(sent or table.feeds[viewer].current(table.now))
    prompt = update.get("prompt", {})
    return {
        "events": [event for event in update["events"] if not _is_own_timeout(event)],
        "view": update["view"],
        "moves": prompt.pop("moves", []),
        "described moves": prompt.pop("forms", []),
        "optional moves": update.get("optional"),
        "prompt.kind": prompt.pop("kind", None),
        "prompt.time": (prompt.pop("ms", None), prompt.pop("bank_ms", 0)),
        "prompt": prompt,
        "wait": update.get("wait"),
        "retirement": update.get("out"),
        "clocks": update.get("clocks"),
        "ending": "over" if table.result else "not over",
        "update": "sent" if sent else "not sent",
    }


def refusals(table: Table, viewer: int | None, moves: Iterable[Any]) -> list[str | None]:
    """What the viewer is told for each of these moves, and then as a host who pauses or extends."""
    game, answers = table.game, []
    if viewer is not None and viewer in game.awaited:
        listed = list(game.moves(viewer))
        for move in moves:
            try:
                typed = msgspec.convert(move, game.move_type)
            except msgspec.ValidationError:
                continue
            reason = None if typed in listed else refuse_unlisted(game, viewer, typed, listed)
            answers.append(f"{move!r}: {reason or 'accepted'}")
    return [*answers, *map(game.refuse_control, (Pause(), Resume(), Extend(1)))]


def differences(one: Sight, other: Sight) -> Differences:
    found: Differences = {}
    for part, mine in one.items():
        if (theirs := other[part]) == mine:
            # Equal dicts may still have their keys in another order, which a client can see.
            if part in ("view", "events") and repr(mine) != repr(theirs):
                found[f"order of {part}"] = mine, theirs
        elif part == "events":
            found |= _in_events(mine, theirs) or {"order of events": (mine, theirs)}
        elif part == "view":
            found |= _in_fields(part, mine, theirs, is_top=True)
        elif part in _OF_A_PROMPT and bool(one["prompt"]) != bool(other["prompt"]):
            continue  # The prompt's own difference says it.
        else:
            found[part] = mine, theirs
    if len(found) > 1:
        found.pop("update", None)  # Any other difference brings this one with it.
    return found


def _in_events(one: list[Any], other: list[Any]) -> Differences:
    found: Differences = {}
    for kind in dict.fromkeys(map(_type_of, one + other)):
        mine, theirs = ([event for event in events if _type_of(event) == kind] for events in (one, other))
        if len(mine) != len(theirs):
            found[f"event {kind}"] = mine, theirs
        else:
            for pair in zip(mine, theirs, strict=True):
                found |= _in_fields(f"event {kind}", *pair, is_top=True)
    return found


def _is_own_timeout(event: Any) -> bool:
    """The engine's notice follows from the viewer's prompt, but its place among other events does not."""
    return _type_of(event) == "timed_out" and event.keys() == {"type", "prompt"}


def _type_of(event: Any) -> str:
    return str(event.get("type")) if isinstance(event, dict) else "None"


def _in_fields(name: str, one: Any, other: Any, is_top: bool = False) -> Iterator[tuple[str, Any]]:
    if one == other:
        return
    if _has_fields(one, is_top) and _has_fields(other, is_top) and (is_top or one.keys() == other.keys()):
        for key in one | other:
            mine, theirs = one.get(key, "absent"), other.get(key, "absent")
            if name.startswith("view"):
                yield from _in_fields(f"{name}.{key}", mine, theirs)
            elif mine != theirs:  # An event is small, so its own fields are fine enough.
                yield f"{name}.{key}", (mine, theirs)
    elif _are_records(one) and _are_records(other) and len(one) == len(other):
        for pair in zip(one, other, strict=True):
            yield from _in_fields(name, *pair)
    else:
        yield name, (one, other)


def _has_fields(value: Any, is_top: bool) -> bool:
    if not isinstance(value, dict):
        return False
    return is_top or (len(value) <= _MOST_FIELDS and all(key.isidentifier() for key in value))


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
