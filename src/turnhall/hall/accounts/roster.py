"""A list of people, as a spreadsheet saves it. It is read whole, or refused with the lines at fault."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence

import msgspec

from turnhall import limits
from turnhall.common.user_text import clean_name, name_key
from turnhall.engine.errors import Code, Refused


class RosterRow(msgspec.Struct):
    """One person in a roster."""

    line: int
    username: str
    firstname: str = ""
    lastname: str = ""
    pseudonym: str = ""


_Record = tuple[int, list[str]]
"""The line on which a row begins, and its cells."""

_DELIMITERS = ",;\t|"
_FAULTS_SHOWN = 5
_BLANK_OR_RULE = re.compile(r"[-=_`]*")
_SUM = re.compile(r"(total|razem|summe|gesamt|合计|总计)[\s:：\d]*", re.IGNORECASE)
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))

_SPELLINGS = {
    "username": "username, user, login, login name, account, account name, nazwa użytkownika, użytkownik, "
    "usuário, nome de usuário, nome do usuário, utilizador, nome de utilizador, Benutzername, Benutzer, "
    "Nutzername, Anmeldename, 用户名, 用戶名, 账号, 帐号, 帳號, 登录名",
    "firstname": "first name, first, given name, given names, forename, imię, imiona, primeiro nome, "
    "nome próprio, prenome, Vorname, 名",
    "lastname": "last name, last, surname, family name, nazwisko, sobrenome, último nome, Nachname, "
    "Familienname, 姓, 姓氏",
    "pseudonym": "pseudonym, nickname, nick, alias, public name, pseudonim, ksywka, pseudónimo, alcunha, "
    "Spitzname, 昵称, 暱稱, 化名, 别名",
    "name": "name, full name, student, student name, participant, player, imię i nazwisko, nazwisko i imię, "
    "nazwa, nome, nome completo, aluno, vollständiger Name, Teilnehmer, 姓名, 名字",
    "apelido": "apelido",
}


def _bare(heading: str) -> str:
    """Returns the heading without case, accents, spaces, punctuation or a remark in brackets."""
    plain = re.sub(r"\(.*?\)", "", unicodedata.normalize("NFKD", heading[:100]))
    return "".join(filter(str.isalnum, plain.casefold()))


_FIELDS = {_bare(heading): field for field, listed in _SPELLINGS.items() for heading in listed.split(",")}


def parse_roster(text: str) -> list[RosterRow]:
    """Without a username column, a person's name is their username."""
    if max(text.count("\n"), text.count("\r")) > limits.ROSTER_LINES:
        raise _bad(
            f"line {limits.ROSTER_LINES + 1}: a roster has at most {limits.ROSTER_LINES} lines; split it"
        )
    (header_line, header), *records = _table(text)
    columns = _columns(header_line, header)
    rows, faults = [], []
    owners: dict[str, int] = {}
    for line, cells in records:
        # Lists that were pasted together repeat their header.
        if _BLANK_OR_RULE.fullmatch("".join(cells)) or cells == header:
            continue
        try:
            if any(cells[len(header) :]):
                raise _bad("there are more cells than headings; put quotes around a cell with a separator")
            row = _row(line, {field: cells[at] if at < len(cells) else "" for field, at in columns.items()})
            for name in filter(None, (row.username, row.pseudonym)):
                if (owner := owners.setdefault(name_key(name), line)) != line:
                    raise _bad(f"{name!r} is already a username or pseudonym on line {owner}")
            rows.append(row)
        except Refused as refusal:
            faults.append(f"line {line}: {refusal.message}")
    if faults:
        more = [f"and {len(faults) - _FAULTS_SHOWN} more"] if len(faults) > _FAULTS_SHOWN else []
        raise _bad("\n".join(faults[:_FAULTS_SHOWN] + more))
    if not rows:
        raise _bad(f"line {header_line}: nobody is listed below the header")
    return rows


def _bad(message: str) -> Refused:
    return Refused(Code.BAD_MESSAGE, message)


def _table(text: str) -> list[_Record]:
    """The header and all below it. The header is the row, under any separator, that names most fields."""
    best, table = (0, 0), []
    for delimiter in _DELIMITERS:
        records = list(_records(text, delimiter))
        fields = [len({_FIELDS.get(_bare(cell)) for cell in cells} - {None}) for _, cells in records]
        at = fields.index(max(fields))
        if fields[at] and (fit := (fields[at], len(records[at][1]))) > best:
            best, table = fit, records[at:]
    if not table:
        first = next((line for line, cells in records if any(cells)), 1)
        raise _bad(
            f"line {first}: there is no header; add a line above the people that names the columns, "
            "such as username,firstname,lastname,pseudonym"
        )
    if table[-1][1]:
        raise _bad(f"line {table[-1][0]}: a quotation mark is never closed")
    return table


def _records(text: str, delimiter: str) -> Iterator[_Record]:
    """The last record has no cells, unless an open quotation mark has swallowed the blank line added here."""
    reader = csv.reader(io.StringIO(text + "\n\n", newline=None), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [re.sub(r"[^\S\n]+", " ", cell.translate(_INVISIBLE)).strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise _bad(f"line {line}: {error}") from None


def _columns(line: int, header: Sequence[str]) -> dict[str, int]:
    """Returns the column in which each field is."""
    fields = [_FIELDS.get(_bare(heading)) for heading in header]
    if "apelido" in fields and "lastname" not in fields and "pseudonym" not in fields:
        raise _bad(
            f"line {line}: 'apelido' can mean a surname or a nickname; call it 'sobrenome' or 'pseudónimo'"
        )
    meanings = {"apelido": "pseudonym" if "lastname" in fields else "lastname"}
    known = {meanings.get(field, field) for field in fields if field}
    # Beside one half of a name, "name" is the other: Vorname and Name, or Nome and Sobrenome.
    if len(missing := {"firstname", "lastname"} - known) == 1:
        meanings["name"] = missing.pop()
    columns: dict[str, int] = {}
    for at, field in enumerate(fields):
        if field and (other := columns.setdefault(meaning := meanings.get(field, field), at)) != at:
            raise _bad(
                f"line {line}: both {header[other]!r} and {header[at]!r} could be the {meaning}; "
                "rename or remove one"
            )
    if columns.keys() == {"pseudonym"}:
        raise _bad(f"line {line}: the header needs a username or a name column")
    return columns


def _row(line: int, cells: dict[str, str]) -> RosterRow:
    def optional(field: str, limit: int) -> str:
        return clean_name(cells[field], f"the {field}", limit) if cells.get(field) else ""

    first, last, whole = (
        optional(field, limits.REAL_NAME_CHARACTERS) for field in ("firstname", "lastname", "name")
    )
    if "username" in cells:
        username = cells["username"]
        if not (first or last):
            first = whole  # It cannot be known where a whole name divides.
    else:
        username = f"{first} {last}".strip() or whole
    if _SUM.fullmatch(username):
        raise _bad(f"{username!r:.60} looks like a sum and not a person; remove the row")
    try:
        username = clean_name(username, f"the username {username!r:.60}")
    except Refused as refusal:
        raise _bad(refusal.message + ("" if "username" in cells else "; add a username column")) from None
    return RosterRow(line, username, first, last, optional("pseudonym", limits.NAME_CHARACTERS))
