"""Looks inside a game's state, to learn which parts of it `redeal` treats as secret from a viewer."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from turnhall.conformance.twins import Table, redealt
from turnhall.engine.game import AnyGame
from turnhall.engine.rng import Rng

Path = tuple[Any, ...]
Leaves = dict[Path, Any]
"""A state, as each plain value in it by the attributes and keys that lead there."""

_PLAIN = frozenset((type(None), bool, int, float, str, bytes))
_NOT_STATE = ("options", "seats", "_stage")
_LARGEST = 5000
"""A larger collection is taken for a constant, such as a list of words."""
_SAMPLES = 5
_is_name = re.compile("[a-z_]{3,}").fullmatch
"""A key that is not, such as a letter or a card, is taken for data."""
_words = re.compile(r"\d+|[^\W\d]+|[^\w\s\[\](){},:'\"]").findall


def leaves(game: AnyGame) -> Leaves:
    found: Leaves = {}
    entered = {id(game), id(game._stage), id(game.options)}

    def walk(parts: Iterable[tuple[Any, Any]], path: Path) -> None:
        for key, value in parts:
            if type(value) in _PLAIN:
                found[*path, key] = value
            elif isinstance(value, Struct) and (card := _as_one_value(value)):
                found[*path, key] = card
            elif id(value) not in entered and not isinstance(value, Rng) and not callable(value):
                inner = _parts(value)
                if inner is None:
                    found[*path, key] = re.sub(" at 0x[0-9a-f]+", "", repr(value))
                    continue
                entered.add(id(value))
                walk(inner, (*path, key))
                # Objects may refer to each other, so one that holds more than plain values is entered once.
                if isinstance(value, list | tuple | dict) or all(type(item) in _PLAIN for _, item in inner):
                    entered.discard(id(value))

    walk((item for item in vars(game).items() if item[0] not in _NOT_STATE), ())
    return found


def _as_one_value(value: Struct) -> str | None:
    """A small frozen struct, such as a card, moves about as a whole."""
    fields = astuple(value)
    return repr(fields) if value.__struct_config__.frozen and _PLAIN.issuperset(map(type, fields)) else None


def _parts(value: Any) -> list[tuple[Any, Any]] | None:
    if isinstance(value, list | tuple | deque | bytearray):
        return list(enumerate(value)) if len(value) < _LARGEST else []
    if isinstance(value, Mapping | set | frozenset):
        if len(value) >= _LARGEST:
            return []
        items = value.items() if isinstance(value, Mapping) else ((item, item) for item in value)
        return [(key if type(key) in _PLAIN else f"<{key!r}>", item) for key, item in items]
    if isinstance(value, Struct):
        return list(zip(value.__struct_fields__, astuple(value), strict=True)) or None
    if isinstance(value, Enum):
        return None
    if hasattr(value, "tolist"):
        return [(0, value.tolist())]
    slots = [name for base in type(value).__mro__ for name in vars(base).get("__slots__", ())]
    names = [*slots, *getattr(value, "__dict__", ())]
    return [(name, getattr(value, name, None)) for name in names if not name.startswith("__")] or None


def changed(one: Leaves, other: Leaves) -> set[Path]:
    return {path for path, _ in one.items() ^ other.items()}


def written(path: Path) -> str:
    return str(path[0]) + "".join(f"[{key!r}]" for key in path[1:])


def is_by_seat(game: AnyGame, name: str) -> bool:
    value = getattr(game, name, None)
    if isinstance(value, dict):
        return bool(value) and all(key in range(game.seats) for key in value)
    return isinstance(value, list | tuple) and len(value) == game.seats


def regions(game: AnyGame, paths: Iterable[Path], viewer: int | None) -> set[Path]:
    """Names the parts of the state that these lie in.

    What the viewer holds is under `+0`, and what others hold under `+*`. Each other seat's holding is also
    named as a whole: by its distance from the viewer, as in `+1`, and by its number, as in `#2`.
    """
    found = set()
    for name, *keys in paths:
        region = [key if isinstance(key, str) and _is_name(key) else "*" for key in keys]
        if not (keys and type(keys[0]) is int and is_by_seat(game, name)):
            found.add((name, *region))
            continue
        if keys[0] == viewer:
            found.add((name, "+0", *region[1:]))
            continue
        found |= {(name, "+*", *region[1:]), (name, f"#{keys[0]}")}
        if viewer is not None:
            found.add((name, f"+{(keys[0] - viewer) % game.seats}"))
    return found


class Secrets:
    """What a few redeals of one match change for one viewer."""

    def __init__(self, table: Table, viewer: int | None, state: Leaves) -> None:
        samples = [leaves(redealt(table, viewer, f"secrets {n}").game) for n in range(_SAMPLES)]
        self.state = state
        changes = Counter(path for sample in samples for path in changed(state, sample))
        self.paths = set(changes)
        self.unknown = {path for path, times in changes.items() if times > 1}
        """Without what seldom changes, of which the viewer is nearly sure."""
        self.only_move = all(bag(sample, self.paths) == bag(state, self.paths) for sample in samples)
        """Whether redeals put the same values in other places, as a shuffle does."""

    def kept_apart(self, other: "Secrets") -> set[Path]:
        """The secrets in which two states differ, or none if `redeal` lets the viewer tell them apart.

        It does if a value has changed places between the hidden and the known, as a drawn card has.
        """
        differing = changed(self.state, other.state)
        hidden = differing & self.unknown & other.unknown
        known = differing - hidden
        gained = bag(other.state, hidden) - bag(self.state, hidden)
        lost = bag(self.state, known) - bag(other.state, known)
        return set() if gained & lost or (gained and self.only_move and other.only_move) else hidden


def bag(state: Leaves, paths: Iterable[Path]) -> Counter[str]:
    """How often each value occurs in these places."""
    return Counter(repr(state[path]) for path in paths if path in state)


def values_in(shown: Any) -> Iterator[str]:
    """Each value in a view or an event, and each word of a text, written as `bag` would have it."""
    if isinstance(shown, dict | list):
        parts = [*shown.values()] if isinstance(shown, dict) else shown
        if _PLAIN.issuperset(map(type, parts)):
            yield repr(repr(tuple(parts)))  # It may be a card that the state has as one struct.
        for part in parts:
            yield from values_in(part)
    else:
        yield from map(repr, [shown, *shown.split()] if isinstance(shown, str) else [shown])


def spelt_changes(one: Any, other: Any) -> set[tuple[str, str]]:
    """The words and numbers that change between two values, less those that any yes or no would give."""
    pairs = zip(_words(str(one)), _words(str(other)), strict=False)
    return {(a, b) for a, b in pairs if a != b and not {a, b} <= {"0", "1", "True", "False", "None"}}
