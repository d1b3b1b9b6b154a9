"""What there is to say about a roster: the faults that stop its import, and notes on how it was read.

Each has a cause and values besides its English, so that a page can say it in the reader's language.
"""

from collections.abc import Sequence

import msgspec

from turnhall.engine.errors import Code, Refused

FAULTS_SHOWN = 5

_CLASHES = {
    "reserved": "the name {name!r} is kept for the server",
    "not_rostered": "the name {name!r} belongs to an account that no roster made",
    "other_person": "an earlier roster gave {name!r} to {person}",
    "pseudonym_taken": "the pseudonym {name!r} belongs to another account",
    "which_namesake": "the account {name!r} could also be the person on line {other}; "
    "first import its owner without the other",
    "which_class": "these people could be any of the classes {names}; name one",
}
WORDING = _CLASHES | {
    "not_text": 'the file is not {encoding} text or an .xlsx workbook; save it as "CSV UTF-8", or name its '
    "encoding",
    "no_such_encoding": "there is no encoding {name!r}; try windows-1252, windows-1250 or gb18030",
    "bad_workbook": "the file is not a readable .xlsx workbook; save it as that, or as CSV",
    "large_workbook": "the workbook is too large; copy the class list alone into a new one",
    "no_such_sheet": "the workbook has no sheet {name!r}",
    "which_sheet": "the sheets {names} could each be the roster; name one",
    "many_lines": "a roster has at most {most} lines; split it",
    "many_people": "a roster has at most {most} rows; split it",
    "many_columns": "a roster has at most {most} columns",
    "long_row": "a row has at most {most} characters, with its headings",
    "open_quote": "a quotation mark is never closed",
    "no_header": "there is no header; add a line above the people that names the columns, "
    "such as username,firstname,lastname,pseudonym, or name the username column",
    "no_such_column": "there is no column {name!r}; the headings are {names}",
    "no_identity": "the header needs a username or a name column",
    "apelido": "'apelido' can mean a surname or a nickname; call it 'sobrenome' or 'pseudónimo', or name the "
    "columns",
    "which_column": "both {name!r} and {other!r} could be the {field}; name the {field} column",
    "nobody": "nobody is listed below the header",
    "extra_cells": "there are more cells than headings; put quotes around a cell with a separator",
    "sum": "{name!r} looks like a sum and not a person; remove the row",
    "no_username": "the cell under {column!r} is empty; fill it in, or name another username column",
    "rounded": "a spreadsheet has rounded the number {name!r}; export the list again",
    "length": "the {field} {name!r} must have from 1 up to {most} characters",
    "character": "{refusal}",
    "repeated": "{name!r} is already a username or pseudonym on line {other}",
    "namesake": "{name!r} is already on line {other}; add or name a username column that tells them apart",
    # The rest are notes.
    "skipped": "{name!r} is not a student, and is left out",
    "secret": "the column {column!r} holds tokens or passwords, and is not kept",
    "teams": "the column {column!r} makes teams that share a hand-in: {count}, the largest of {most}",
    "not_teams": "the column {column!r} looks like classes or sections, so it makes no teams unless you name "
    "it as the group column",
    "new_class": "these people make a new class, {name!r}, which has none of the assignments of {names}; "
    "to add them to a class, name it",
    "known_class": "these people are of the class {name!r}; for another course, name another class",
    "joined_team": "the team {name!r} also has members who are not in this roster: {count}",
    "known_name": "{person} gets a new account, though the account {name!r} has that name too",
    "new_name": "the account {name!r} was {person} until now",
    "still_public": "accounts that were there before, and still show a name or an id in public: {count}; "
    "give everyone a pseudonym to hide them",
}
_SHOWN_CHARACTERS = 200


class Remark(msgspec.Struct):
    """A fault in a roster, or a note on it."""

    cause: str
    line: int | None
    """It is None for a remark on the whole file."""
    values: dict[str, str | int]
    message: str
    clash: bool = False
    """Whether the file is sound, but does not fit the accounts that there are."""


def remark(cause: str, line: int | None = None, **given: str | int) -> Remark:
    values = {
        key: value[:_SHOWN_CHARACTERS] if isinstance(value, str) else value for key, value in given.items()
    }
    message = (f"line {line}: " if line else "") + WORDING[cause].format(**values)
    return Remark(cause, line, values, message, cause in _CLASHES)


def fault(cause: str, line: int | None = None, **values: str | int) -> "BadRoster":
    return BadRoster([remark(cause, line, **values)])


class BadRoster(Refused):
    """A roster cannot be imported. The message has the first few faults."""

    def __init__(self, faults: Sequence[Remark]) -> None:
        lines = [one.message for one in faults[:FAULTS_SHOWN]]
        if len(faults) > FAULTS_SHOWN:
            lines.append(f"and {len(faults) - FAULTS_SHOWN} more")
        super().__init__(Code.NAME_TAKEN if faults[0].clash else Code.BAD_MESSAGE, "\n".join(lines), "roster")
        self.faults = list(faults)
