"""A game's options are one typed struct, which gives the validation, its messages and the schema."""

import reprlib
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, TypeVar

import msgspec

from turnhall.engine.errors import GAME_ERRORS, Code, GameFault, Refused

LONGEST_SECONDS = 30 * 86_400
Seconds = Annotated[float, msgspec.Meta(ge=0.01, le=LONGEST_SECONDS)]
SpareSeconds = Annotated[float, msgspec.Meta(ge=0, le=LONGEST_SECONDS)]


class _BankOptions(msgspec.Struct, frozen=True, kw_only=True):
    """The options of the time bank. Being keyword-only, they come after a game's own."""

    bank_seconds: Annotated[
        SpareSeconds, msgspec.Meta(description="Each seat's spare time, which a slow move draws on.")
    ] = 0
    increment_seconds: Annotated[
        SpareSeconds, msgspec.Meta(description="Time that each answer adds to its seat's bank.")
    ] = 0


class Options(_BankOptions, frozen=True):
    """Subclass to add options. Each needs a default; `__post_init__` may raise ValueError."""

    move_seconds: Annotated[Seconds, msgspec.Meta(description="Time to answer a prompt.")] = 60


OptionsT = TypeVar("OptionsT", bound=Options)


@cache
def schema_of(kind: Any) -> dict[str, Any]:
    """A JSON Schema that stands alone, with every reference written out. Where a type recurs, it is empty."""
    (root,), definitions = msgspec.json.schema_components([kind], ref_template="{name}")

    def inline(node: Any, within: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [inline(item, within) for item in node]
        if not isinstance(node, dict):
            return node
        if (name := node.get("$ref")) is not None:
            node, within = {} if name in within else {**definitions[name], **node}, (*within, name)
        return {key: inline(value, within) for key, value in node.items() if key != "$ref"}

    schema: dict[str, Any] = inline(root, ())
    return schema


def options_schema(options_type: type[Options]) -> dict[str, Any]:
    return schema_of(options_type) | {"additionalProperties": False}


def parse_options(options_type: type[OptionsT], given: Mapping[str, Any]) -> OptionsT:
    """Check plain values against the options, naming what is allowed if one does not fit."""
    try:
        options = msgspec.convert(given, options_type)
    except msgspec.ValidationError as error:
        raise Refused(Code.BAD_OPTIONS, _first_misfit(options_type, given) or str(error)) from None
    except GAME_ERRORS as error:
        raise GameFault(f"{options_type.__module__}.{options_type.__name__} failed") from error
    known = options_type.__struct_fields__
    for name in given:
        if name not in known:
            raise Refused(Code.BAD_OPTIONS, f"unknown option {name!r:.40}; there are: {', '.join(known)}")
    return options


def _first_misfit(options_type: type[Options], given: Mapping[str, Any]) -> str | None:
    for field in msgspec.structs.fields(options_type):
        if field.name in given:
            try:
                msgspec.convert(given[field.name], field.type)
            except msgspec.ValidationError:
                allowed = describe_schema(options_schema(options_type)["properties"][field.name])
                return f"option {field.name} must be {allowed}, not {reprlib.repr(given[field.name])}"
    return None


_KINDS = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "an object",
    "string": "a text",
}
_BOUNDS = (
    ("minimum", "from {}"),
    ("exclusiveMinimum", "above {}"),
    ("maximum", "up to {}"),
    ("exclusiveMaximum", "below {}"),
    ("multipleOf", "in steps of {}"),
    ("minLength", "of at least {} characters"),
    ("maxLength", "of at most {} characters"),
    ("minItems", "of at least {} items"),
    ("maxItems", "of at most {} items"),
)


def describe_schema(schema: Mapping[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(map(describe_schema, schema["anyOf"]))
    if "enum" in schema:
        return "one of " + ", ".join(map(str, schema["enum"]))
    words = [_KINDS.get(schema.get("type", ""), "a value")]
    words += [phrase.format(schema[key]) for key, phrase in _BOUNDS if key in schema]
    if schema.get("items"):
        words.append(f"(each {describe_schema(schema['items'])})")
    return " ".join(words)
