"""One value of a described move, as a person is asked for it and types it."""

import json
from math import inf, isfinite
from typing import Any

from turnhall.engine.forms import Schema
from turnhall.engine.options import describe_schema

_TRUTHS = {"y": True, "yes": True, "true": True, "n": False, "no": False, "false": False}


def spell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def is_one_value(schema: Schema) -> bool:
    """Whether it can be typed in one go, without JSON."""
    if "anyOf" in schema:
        return all(map(is_one_value, schema["anyOf"]))
    return "enum" in schema or schema.get("type") in ("integer", "number", "string", "boolean", "null")


def read_value(text: str, schema: Schema) -> Any:
    """Raises a ValueError that says what is wanted. Anything is a text, so that is tried last."""
    for one in sorted(_alternatives(schema), key=lambda one: one.get("type") == "string"):
        if readings := _readings(text, one):
            return readings[0]
    raise ValueError(f"type {describe_schema(schema)}")


def _alternatives(schema: Schema) -> list[Schema]:
    return [one for each in schema["anyOf"] for one in _alternatives(each)] if "anyOf" in schema else [schema]


def _readings(text: str, schema: Schema) -> list[Any]:
    """The value that the text stands for, if there is one. That may be None."""
    if "enum" in schema:
        return [value for value in schema["enum"] if spell(value) == text]
    match schema["type"]:
        case "string":
            return [text] * (schema.get("minLength", 0) <= len(text) <= schema.get("maxLength", inf))
        case "boolean":
            return [_TRUTHS[text.lower()]] if text.lower() in _TRUTHS else []
        case "null":
            return [None] * (text.lower() in ("none", "null"))
    try:
        number = int(text) if schema["type"] == "integer" else float(text)
    except ValueError:
        return []
    fits = (
        (isinstance(number, int) or isfinite(number))
        and schema.get("minimum", -inf) <= number <= schema.get("maximum", inf)
        and schema.get("exclusiveMinimum", -inf) < number < schema.get("exclusiveMaximum", inf)
        and not (isinstance(number, int) and number % schema.get("multipleOf", 1))
    )
    return [number] * fits
