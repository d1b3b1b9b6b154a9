"""Moves that are described and not listed: a number in a range, or any value of a type.

A client is sent each description as a JSON Schema, from which it builds a form or draws a move.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, floor
from string import ascii_lowercase
from typing import Any

import msgspec

from turnhall.engine.options import schema_of
from turnhall.engine.rng import Rng

Schema = Mapping[str, Any]

_UNBOUNDED_SPAN = 10
"""Where a type sets no bound, a draw stays within this of the other bound, or of zero."""


@dataclass(frozen=True, slots=True)
class Between:
    """Any whole number from `low` up to and including `high`. If `low` is the higher, there is none."""

    low: int
    high: int
    step: int = 1
    """The number must be a multiple of this."""
    label: str = ""

    @property
    def numbers(self) -> range:
        return range(-(-self.low // self.step) * self.step, self.high + 1, self.step)

    def __bool__(self) -> bool:
        return bool(self.numbers)

    def fits(self, move: Any) -> bool:
        return type(move) is int and move in self.numbers

    def schema(self) -> dict[str, Any]:
        bounds = {"type": "integer", "minimum": self.numbers[0], "maximum": self.numbers[-1]}
        return bounds | ({"multipleOf": self.step} if self.step > 1 else {}) | _title(self.label)

    def __str__(self) -> str:
        steps = f" in steps of {self.step}" if self.step > 1 else ""
        return f"a whole number from {self.numbers[0]} up to {self.numbers[-1]}{steps}"


class Form:
    """Any value of a type that `refuse_move` accepts. A `Between` can narrow a struct's field."""

    __slots__ = ("kind", "label", "ranges")

    def __init__(self, kind: Any, label: str = "", /, **ranges: Between) -> None:
        self.kind, self.label, self.ranges = kind, label, ranges

    def __bool__(self) -> bool:
        return all(self.ranges.values())

    def has_kind(self, move: Any) -> bool:
        try:
            msgspec.convert(move, self.kind)
        except msgspec.ValidationError:
            return False
        return True

    def misfit(self, move: Any) -> str | None:
        """Why a move of this kind is out of range."""
        misfits = (
            f"{name} must be {one}" for name, one in self.ranges.items() if not one.fits(getattr(move, name))
        )
        return next(misfits, None)

    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = schema_of(self.kind) | _title(self.label)
        for name, between in self.ranges.items():
            key = self.kind.__struct_encode_fields__[self.kind.__struct_fields__.index(name)]
            about = {k: v for k, v in schema["properties"][key].items() if k in ("title", "description")}
            schema["properties"] = schema["properties"] | {key: about | between.schema()}
            schema["required"] = list(dict.fromkeys([*schema["required"], key]))
        return schema


Described = Between | Form


def _title(label: str) -> dict[str, str]:
    return {"title": label} if label else {}


def draw(schema: Schema, rng: Rng) -> Any:
    """A random value that fits the schema, except for any `pattern`."""
    if "anyOf" in schema or "enum" in schema:
        return draw(rng.choice(schema["anyOf"]), rng) if "anyOf" in schema else rng.choice(schema["enum"])
    match schema.get("type"):
        case "integer":
            low, high = _bounds(schema, 1)
            step = schema.get("multipleOf", 1)
            return step * _from_to(ceil(low / step), floor(high / step), rng)
        case "number":
            low, high = _bounds(schema, 1e-9)
            return low + rng.random() * (high - low)
        case "boolean":
            return rng.below(2) == 1
        case "string":
            return "".join([rng.choice(ascii_lowercase) for _ in _some(schema, "Length", 1, rng)])
        case "array" if "prefixItems" in schema:
            return [draw(item, rng) for item in schema["prefixItems"]]
        case "array":
            return [draw(schema.get("items", {}), rng) for _ in _some(schema, "Items", 0, rng)]
        case "object":
            return {name: draw(field, rng) for name, field in schema.get("properties", {}).items()}
        case _:
            return None


def _bounds(schema: Schema, least_gap: float) -> tuple[float, float]:
    low = schema["exclusiveMinimum"] + least_gap if "exclusiveMinimum" in schema else schema.get("minimum")
    high = schema["exclusiveMaximum"] - least_gap if "exclusiveMaximum" in schema else schema.get("maximum")
    if low is None:
        low = 0 if high is None or high >= 0 else high - _UNBOUNDED_SPAN
    return low, low + _UNBOUNDED_SPAN if high is None else high


def _some(schema: Schema, what: str, usual_least: int, rng: Rng) -> range:
    least = schema.get(f"min{what}", min(usual_least, schema.get(f"max{what}", usual_least)))
    return range(_from_to(least, min(schema.get(f"max{what}", least + 5), least + _UNBOUNDED_SPAN), rng))


def _from_to(low: int, high: int, rng: Rng) -> int:
    return low + rng.below(high - low + 1)
