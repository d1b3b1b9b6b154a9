"""Finds the move and the reasoning in what a model has written, however it has dressed them up."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from turnhall import limits
from turnhall.client.terminal.optional_menu import OptionalMenu
from turnhall.engine.bots import Turn
from turnhall.engine.text import FillIn, TextBoard, read_json, spell, typed_as_they_are
from turnhall.protocol.nesting import TOO_DEEP, is_too_deep

_THOUGHTS = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_THOUGHTS_BEGIN = re.compile(r"<(?:think|thinking|reasoning)>", re.IGNORECASE)
_MARK = r"(?:(?:my |final ){0,2}(?:move|answer))[*_ ]{0,3}[:\uff1a](?:[*_]{1,2}(?=\s))?"
_OPENING_MARK = re.compile(rf"^[ \t>#*_`-]{{0,12}}{_MARK}", re.IGNORECASE | re.MULTILINE)
_EXACT_MARK = re.compile(r"[*`]{0,2}MOVE:|^MOVE(?= )", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
_MOVE_KEY = re.compile(r'\{\s*"(?:move|reason\w*|thought\w*|thinking|note|explanation)"\s*:', re.IGNORECASE)
_WRAPPERS = (("**", "**"), ("`", "`"), ('"', '"'), ("'", "'"), ("\u201c", "\u201d"), ("<", ">"))
_DRESSING = " \t*_`\"'\u201c\u201d<>[]().,;:!"
_AMOUNT = re.compile(r"(\D+ )(\d+)\.?")
_MOST_OBJECTS = 20

_decode_start = json.JSONDecoder().raw_decode


class Reading(NamedTuple):
    """The parts of an answer."""

    typed: str
    reasoning: str
    is_marked: bool
    """If not, `typed` is only the last line, which counts if it is a listed move."""
    line_before: str = ""
    """If this is another move, the model has only listed its options."""


def split_answer(text: str, thoughts: str) -> Reading:
    """Without other reasoning, the end of the model's thoughts stands in, since that has its conclusion."""
    *thought, text = _THOUGHTS.split(text)
    text = _FENCE.sub("", _THOUGHTS_BEGIN.split(text)[0]).strip()
    thoughts = " ".join(_THOUGHTS_BEGIN.sub("", " ".join([thoughts, *thought])).split())
    reading = _marked(text) or _in_json(text) or _last_line(text)
    reasoning = " ".join(reading.reasoning.split())[: limits.NOTE_CHARACTERS]
    return reading._replace(reasoning=reasoning or thoughts[-limits.NOTE_CHARACTERS :])


def _last_mark(text: str) -> re.Match[str] | None:
    """A mark that opens a line goes before one within a line, unless it is only a word such as "Answer:".

    That word may head the reasoning, which must not be taken for what the model says to the table.
    """
    marks = [*_OPENING_MARK.finditer(text)]
    if not marks:
        marks += _EXACT_MARK.finditer(text)
    elif "MOVE" not in marks[-1][0]:
        later = _EXACT_MARK.finditer(text, marks[-1].end())
        marks += (mark for mark in later if text[mark.start() - 1] not in '"\u201c')
    return marks[-1] if marks else None


def _marked(text: str) -> Reading | None:
    if (mark := _last_mark(text)) is None:
        return None
    before, rest = text[: mark.start()], text[mark.end() :].lstrip()
    length = len(rest.partition("\n")[0])
    with suppress(ValueError, RecursionError):  # JSON may go on over several lines.
        value = rest.lstrip("=` \n")
        length = max(length, len(rest) - len(value) + _decode_start(value)[1])
    typed = rest[:length].strip()
    for wrapper in ("**", "`"):  # The whole line may be dressed up, with its mark.
        if mark[0].count(wrapper) % 2:
            typed = typed.removesuffix(wrapper)
    return Reading(typed, before + rest[length:], True)


def _in_json(text: str) -> Reading | None:
    for start in reversed(list(_MOVE_KEY.finditer(text))[-_MOST_OBJECTS:]):
        with suppress(ValueError, RecursionError, KeyError):
            fields = {name.lower(): value for name, value in _decode_start(text, start.start())[0].items()}
            typed = spell(fields.pop("move"))
            reasoning = " ".join(map(spell, fields.values())) or text[: start.start()]
            typed, reasoning = (one.encode(errors="replace").decode() for one in (typed, reasoning))
            return Reading(typed, reasoning, True)
    return None


def _last_line(text: str) -> Reading:
    before, _, last = text.rpartition("\n")
    return Reading(last.strip(), before, False, before.rstrip().rpartition("\n")[2].strip())


def read_move(reading: Reading, board: TextBoard, turn: Turn, free: bool) -> Any:
    """Raises a ValueError that says why not. Whether a move that is not listed is legal, the rules say."""
    if len(reading.typed) > limits.LLM_ANSWER_CHARACTERS and reading.is_marked:
        raise ValueError(f"a move has at most {limits.LLM_ANSWER_CHARACTERS} characters")
    text = _unwrapped(reading.typed[: limits.LLM_ANSWER_CHARACTERS])
    if is_too_deep(text.encode(), wrapping=-2):  # A move lies within a request, and that in a batch.
        raise ValueError(f"it is {TOO_DEEP}")
    schemas = [form["schema"] for form in turn.forms]
    ranges = [_loosely(one.get("title", "")) for one in schemas if one.get("type") == "integer"]
    exactly = free or len(ranges) < len(schemas)
    for move in _listed(text, board, turn, exactly):
        before = reading.line_before[: limits.LLM_ANSWER_CHARACTERS]
        if not before or next(_listed(before, board, turn, exactly), move) == move:
            return move
        break
    if not reading.is_marked:
        raise ValueError("it has no line that begins with MOVE:")
    if not text:
        raise ValueError("nothing follows MOVE:")
    if turn.forms and text.startswith("="):
        return read_json(_unwrapped(text[1:].strip(), keep='"'))
    # A model writes "raise to 300", where a person is asked for the number alone.
    if (amount := _AMOUNT.fullmatch(text)) and _loosely(amount[1]) in ranges and typed_as_they_are(turn):
        text = amount[2]
    if isinstance(move := board.read(text, turn), FillIn):
        raise ValueError("to fill that in, type = and then all of it as JSON")
    return move


def _unwrapped(text: str, keep: str = "") -> str:
    for opening, closing in _WRAPPERS:
        inner = text.removeprefix(opening).removesuffix(closing)
        if opening != keep and len(inner) == len(text) - len(opening + closing) and closing not in inner:
            text = inner.strip()
    return text


def _listed(text: str, board: TextBoard, turn: Turn, exactly: bool) -> Iterator[Any]:
    """The listed and optional moves that the text may mean, the likeliest first.

    Where any text may be a move, it is not cut short to make it a listed one.
    """
    labels = [(board.label(move, turn), move) for move in [*turn.moves, *turn.optional_moves]]
    bare, is_menu = text.strip(_DRESSING), not typed_as_they_are(turn)
    # Where some moves have capitals, another case may mean another move.
    is_caseless = is_menu or all(label == label.lower() for label, _ in labels)
    for spelling in filter(None, dict.fromkeys([text, bare, bare.lower() if is_caseless else bare])):
        with suppress(ValueError):
            yield turn.moves[turn.moves.index(board.read(spelling, turn))]
        if not spelling.isdecimal():  # A number is the board's to read, whatever it may be the label of.
            alike = [move for label, move in labels if label == spelling]
            alike = alike or [move for label, move in labels if is_caseless and _loosely(label) == spelling]
            yield from alike[: len(alike) == 1]
        if is_menu and spelling.startswith(("{", "[")):
            with suppress(ValueError):
                yield turn.moves[turn.moves.index(read_json(spelling))]
    (optional := OptionalMenu()).show(board, turn, "/")
    if (number := re.match(r"/(\d+)\b", bare)) and number[1] in optional.moves:
        yield optional.moves[number[1]]
    if is_menu:
        yield from _menu_line(bare, labels[: len(turn.moves)])
    remark = re.fullmatch(r"(.+?)(?: \(| [-\u2013\u2014] |,? because ).*", text)
    if remark and not exactly:
        yield from _listed(remark[1], board, turn, exactly=True)


def _menu_line(text: str, labels: list[tuple[str, Any]]) -> Iterator[Any]:
    """A line that has been copied from the menu, whose number and words must agree."""
    if (found := re.fullmatch(r"(\d{1,6})[.):\s-]+(.+)", text)) and 1 <= int(found[1]) <= len(labels):
        label, move = labels[int(found[1]) - 1]
        if _loosely(label) == _loosely(found[2]):
            yield move


def _loosely(text: str) -> str:
    return " ".join(text.replace('"', "").strip(_DRESSING).lower().split())
