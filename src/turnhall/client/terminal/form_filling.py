"""Asks for a described move field by field."""

from collections.abc import Generator
from typing import Any

from turnhall.engine.forms import Schema
from turnhall.engine.options import describe_schema
from turnhall.engine.text import read_json
from turnhall.engine.text_forms import is_one_value, read_value, spell

_MOST_ITEMS = 1000
_SKIPPED = object()

_Questions = Generator[str, str, Any]
"""It yields each question, is sent what was typed, and returns the value."""


class FormFilling:
    """One move that is being filled in. Show `question` and pass on the answer, until there is none."""

    def __init__(self, schema: Schema) -> None:
        self.move: Any = None
        self.question: str | None = None
        self._questions = _fill(schema, "")
        self._opening = () if is_one_value(schema) else ("{",) if "properties" in schema else ("{", "[")
        self._go_on(None)
        self._first_question = self.question

    def answer(self, text: str) -> None:
        """At the first question, JSON gives the whole move. Raises ValueError if that cannot be read."""
        is_first = self.question and self._first_question and self.question.endswith(self._first_question)
        if is_first and text.startswith(self._opening):
            self.question, self.move = None, read_json(text)
        else:
            self._go_on(text)

    def _go_on(self, text: Any) -> None:
        try:
            self.question = self._questions.send(text)
        except StopIteration as done:
            self.question, self.move = None, done.value


def _fill(schema: Schema, path: str, may_skip: bool = False) -> _Questions:
    if len(schema.get("enum", ())) == 1:  # A struct's tag is no choice.
        return schema["enum"][0]
    if is_one_value(schema):
        return (yield from _ask(schema, path, may_skip))
    if "anyOf" in schema:
        kinds = schema["anyOf"]
        menu = ", ".join(f"{number} for {_kind_name(kind)}" for number, kind in enumerate(kinds, 1))
        choice = yield from _ask(_whole(1, len(kinds)), f"{path} which kind: {menu}".strip())
        return (yield from _fill(kinds[choice - 1], path))
    if "properties" in schema:
        fields = {}
        for name, field in schema["properties"].items():
            is_optional = name not in schema.get("required", ())
            if (value := (yield from _fill(field, f"{path} {name}".strip(), is_optional))) is not _SKIPPED:
                fields[name] = value
        return fields
    if "prefixItems" in schema or schema.get("items"):
        return (yield from _fill_list(schema, path or "item"))
    return (yield from _ask(None, path, may_skip))


def _fill_list(schema: Schema, path: str) -> _Questions:
    items = schema.get("prefixItems")
    if items is None:
        least, most = schema.get("minItems", 0), schema.get("maxItems", _MOST_ITEMS)
        count = least if least == most else (yield from _ask(_whole(least, most), f"{path}, how many"))
        items = [schema["items"]] * count
    values = []
    for number, item in enumerate(items, 1):
        values.append((yield from _fill(item, f"{path} {number}")))
    return values


def _ask(schema: Schema | None, path: str, may_skip: bool = False) -> _Questions:
    """Without a schema, the value is typed as JSON."""
    wanted = describe_schema(schema) if schema else "JSON"
    if may_skip:
        wanted += f"; Enter for {spell(schema['default']) if schema and 'default' in schema else 'the usual'}"
    about = f" {schema['description']}" if schema and "description" in schema else ""
    question, problem = f"  {path or (schema or {}).get('title', 'value')} ({wanted}){about}: ", ""
    while True:
        text = yield problem + question
        if may_skip and not text:
            return _SKIPPED
        try:
            return read_value(text, schema) if schema else read_json(text)
        except ValueError as error:
            problem = f"  {str(error)[0].upper()}{str(error)[1:]}.\n"


def _whole(least: int, most: int) -> Schema:
    return {"type": "integer", "minimum": least, "maximum": most}


def _kind_name(schema: Schema) -> str:
    return str(
        schema.get("title") or (describe_schema(schema) if is_one_value(schema) else schema.get("type"))
    )
