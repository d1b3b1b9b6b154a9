"""The people in a list that a spreadsheet or a grade book has saved, and the lines that are at fault."""

import re
from collections import Counter
from collections.abc import Sequence

import msgspec

from turnhall import limits
from turnhall.common.user_text import clean_name, name_key
from turnhall.engine.errors import Refused
from turnhall.hall.accounts.registry import BOT_TOKEN_PREFIX
from turnhall.hall.accounts.roster_file import Record, csv_tables, decode, is_workbook, sheets
from turnhall.hall.accounts.roster_headings import (
    ID_KINDS,
    Field,
    bare,
    distinct,
    find_columns,
    find_header,
    is_canvas,
    kind_of,
)
from turnhall.hall.accounts.roster_remarks import BadRoster, Remark, fault, remark

LARGEST_UNNAMED_TEAM = 6
"""A column with a larger group is taken for classes or sections, unless the user names it."""

_BLANK_OR_RULE = re.compile(r"[-=_`]*")
_SUM = re.compile(r"(total|razem|summe|gesamt|合计|总计)[\s:：\d]*", re.IGNORECASE)
_ADDRESS = re.compile(r"[^\s@,;<>]+@[^\s@,;<>]+")
_STUDENT_NUMBER = re.compile(r"[a-z]{0,3}\d{5,}[a-z]?", re.IGNORECASE)
_ROUNDED = re.compile(r"\d[.,]\d+e\+\d\d", re.IGNORECASE)
_TOKEN = re.compile(BOT_TOKEN_PREFIX + "[0-9a-f]{48}")
_CANVAS_TEST_LOGIN = re.compile(r"[0-9a-f]{40}")
_BLACKBOARD_PREVIEW = "_previewuser"
_LABELS = (
    "points possible, date, due date, points, max points, class average, Datum, Punkte, Kursdurchschnitt, "
    "data, punkty, średnia klasy, pontos, média da turma, 日期, 分数"
)
_NOT_NAMES = {bare(label) for label in _LABELS.split(",")}
_NO_GROUP = ("", "-", "no group", "no groups")


class RosterSource(msgspec.Struct, forbid_unknown_fields=True):
    """A roster, and how to read it."""

    csv: str | None = None
    """The roster as text. Give either this or `file`."""
    pseudonyms: bool | None = None
    """Whether everyone gets a pseudonym, or nobody. By default, those whom a username gives away."""
    file: bytes | None = None
    """A CSV file or an .xlsx workbook, in base64."""
    encoding: str = "UTF-8"
    sheet: str | None = None
    columns: dict[Field, str] = {}
    """The heading of the column that holds each field, or "" for none. The others are found by heading."""
    class_name: str | None = None
    """The class that its people join. By default, the one that it fits, or else a new one."""


class RosterRow(msgspec.Struct):
    """One person in a roster."""

    line: int
    username: str
    firstname: str = ""
    lastname: str = ""
    pseudonym: str = ""
    group: str | None = None
    """It is None if the roster says nothing of teams."""
    columns: dict[str, str] = {}
    revealing: bool = False
    """Whether the username would tell others who the person is."""
    other_usernames: list[str] = []
    """A roster of names alone may have brought the person in under one of these."""


class Roster(msgspec.Struct):
    """What was understood of a roster. With faults, it is as much as was understood before them."""

    sheets: list[str] = []
    sheet: str | None = None
    headings: list[str] = []
    columns: dict[Field, str] = {}
    rows: list[RosterRow] = []
    notes: list[Remark] = []
    faults: list[Remark] = []


def read_roster(source: RosterSource) -> Roster:
    roster = Roster()
    try:
        table = _table(source, roster)
        if len(table[0][1]) > limits.ROSTER_COLUMNS:
            raise fault("many_columns", table[0][0], most=limits.ROSTER_COLUMNS)
        roster.headings = distinct(table[0][1])
        columns = find_columns(table, source.columns)
        roster.columns = {field: roster.headings[at] for field, at in columns.items()}
        _People(roster, table).read()
        if "group" in columns and "group" not in source.columns:
            _drop_unlikely_teams(roster)
    except BadRoster as bad:
        roster.faults += bad.faults
    return roster


def is_official(username: str) -> bool:
    """Whether it is an address or a student number, and so means one person beyond any one class."""
    return bool(_ADDRESS.fullmatch(username) or _STUDENT_NUMBER.fullmatch(username))


def _table(source: RosterSource, roster: Roster) -> list[Record]:
    """The header and all below it."""
    in_workbook = source.file is not None and is_workbook(source.file)
    if in_workbook:
        tables = [_sheet(sheets(source.file or b""), source, roster)]
    else:
        text = source.csv or decode(source.file or b"", source.encoding)
        if "\0" in text:  # No roster has this character, but text in another encoding may.
            raise fault("not_text", encoding=source.encoding)
        tables = list(csv_tables(text))
    filled = [(line, cells) for line, cells in tables[0] if any(cells)]
    if _are_addresses(filled):
        return [(0, ["email"]), *((line, [cell for cell in cells if cell]) for line, cells in filled)]
    headers = [(*found, table) for table in tables if (found := find_header(table, source.columns))]
    if not headers:
        # The user can still name the columns, if the first row has headings that are unknown here.
        firsts = (next((record for record in table if any(record[1])), (1, [])) for table in tables)
        line, cells = max(firsts, key=lambda record: len(record[1]))
        roster.headings = distinct(cells[: limits.ROSTER_COLUMNS])
        if named := next(filter(None, source.columns.values()), None):
            raise fault("no_such_column", line, name=named, names=", ".join(map(repr, roster.headings)))
        raise fault("no_header", line)
    _, at, table = max(headers, key=lambda header: header[0])
    if not in_workbook and table[-1][1]:
        raise fault("open_quote", table[-1][0])
    if in_workbook:  # There a cell beyond the last heading cannot come of a stray separator.
        width = max(number for _, cells in table[at:] for number, cell in enumerate(cells, 1) if cell)
        line, header = table[at]
        table[at] = line, (header + [""] * width)[:width]
    return table[at:]


def _are_addresses(records: Sequence[Record]) -> bool:
    """Whether the table is a list of e-mail addresses, without a header."""
    filled = [[cell for cell in cells if cell] for _, cells in records]
    return bool(filled) and all(len(cells) == 1 and _ADDRESS.fullmatch(cells[0]) for cells in filled)


def _sheet(book: dict[str, list[Record]], source: RosterSource, roster: Roster) -> list[Record]:
    roster.sheets = list(book)
    if source.sheet is not None and source.sheet not in book:
        raise fault("no_such_sheet", name=source.sheet)
    likely = [
        name for name, rows in book.items() if find_header(rows, source.columns) or _are_addresses(rows)
    ]
    if source.sheet is None and len(likely) > 1:
        raise fault("which_sheet", names=", ".join(map(repr, likely)))
    roster.sheet = source.sheet or next(iter(likely or book), None)
    return book.get(roster.sheet or "", [])


class _People:
    """Reads the rows below a header into a roster whose columns are known."""

    def __init__(self, roster: Roster, table: Sequence[Record]) -> None:
        self._roster = roster
        (self._header_line, self._header), *self._records = table
        self._headings, self._columns = roster.headings, roster.columns
        kinds = dict(zip(self._headings, map(kind_of, self._header), strict=True))
        self._ids = [h for h, kind in kinds.items() if kind in ID_KINDS or h == self._columns.get("username")]
        self._is_canvas = is_canvas(self._headings)
        self._is_brightspace = "line_end" in kinds.values() or "OrgDefinedId" in kinds
        # A username that somebody chose for the contest may be shown. One that the school gave may not.
        self._from_school = self._is_brightspace or [kinds[heading] for heading in self._ids] != ["username"]
        self._kept = self._kept_headings(kinds)

    def _kept_headings(self, kinds: dict[str, str | None]) -> list[str]:
        kept = []
        for at, heading in enumerate(self._headings):
            cells = [cells[at] for _, cells in self._records if at < len(cells)]
            if kinds[heading] == "secret" or any(_TOKEN.search(cell) for cell in cells):
                self._roster.notes.append(remark("secret", column=heading))
            # A column such as `firstname` is in every export already.
            elif (heading, heading) in self._columns.items() and heading not in ("name", "group"):
                continue
            elif self._header[at] or any(cells):
                kept.append(heading)
        return kept

    def read(self) -> None:
        roster, owners = self._roster, dict[str, int]()
        for line, cells in self._records:
            # Lists that were pasted together repeat their header.
            if _BLANK_OR_RULE.fullmatch("".join(cells)) or cells == self._header:
                continue
            if len(roster.rows) + len(roster.faults) == limits.ENTRANTS:
                raise fault("many_people", line, most=limits.ENTRANTS)
            by_heading = dict.fromkeys(self._headings, "") | dict(zip(self._headings, cells, strict=False))
            try:
                if any(cells[len(self._header) :]):
                    raise fault("extra_cells", line)
                if self._is_nobody(by_heading):
                    roster.notes.append(remark("skipped", line, name=next(filter(None, cells))))
                    continue
                row = self._row(line, by_heading)
                for name in filter(None, (row.username, row.pseudonym)):
                    if (owner := owners.setdefault(name_key(name), line)) != line:
                        by_name = name == row.username and "username" not in self._columns
                        raise fault("namesake" if by_name else "repeated", line, name=name, other=owner)
                roster.rows.append(row)
            except BadRoster as bad:
                roster.faults += bad.faults
        if not (roster.rows or roster.faults):
            raise fault("nobody", self._header_line)

    def _is_nobody(self, cells: dict[str, str]) -> bool:
        """Whether this is one of the rows that a grade book adds to its students."""
        ids = [cells[heading] for heading in self._ids if cells[heading]]
        name = bare(
            "".join(cells[self._columns[f]] for f in ("name", "lastname", "firstname") if f in self._columns)
        )
        is_test = name in ("studenttest", "teststudent") or any(map(_CANVAS_TEST_LOGIN.fullmatch, ids))
        if self._is_canvas and is_test and not cells.get("SIS User ID"):
            return True
        if ids or not self._ids:
            return self._from_school and any(one.endswith(_BLACKBOARD_PREVIEW) for one in ids)
        at_the_top = not (self._roster.rows or self._roster.faults)
        unnamed = not (name or cells.get(self._columns.get("pseudonym", "")))
        return name in _NOT_NAMES or (at_the_top and (self._is_canvas or unnamed))

    def _row(self, line: int, cells: dict[str, str]) -> RosterRow:
        given = {field: cells[heading] for field, heading in self._columns.items()}

        def optional(field: Field, limit: int = limits.REAL_NAME_CHARACTERS) -> str:
            return _clean(line, field, given[field], limit) if given.get(field) else ""

        first, last, whole = optional("firstname"), optional("lastname"), optional("name")
        full_name = f"{first} {last}".strip() or whole
        written = given.get("username", full_name)
        if _SUM.fullmatch(written):
            raise fault("sum", line, name=written)
        if _ROUNDED.fullmatch(written):
            raise fault("rounded", line, name=written)
        if not written and "username" in given:
            raise fault("no_username", line, column=self._columns["username"])
        username = written.removeprefix("#") if self._is_brightspace else written
        username = _clean(line, "username", username, limits.ROSTER_USERNAME_CHARACTERS)
        if "username" in given and not (first or last):
            first = whole  # Only Canvas says where a whole name divides.
            if self._is_canvas and ", " in whole:
                last, first = whole.split(", ", 1)
        row = RosterRow(line, username, first, last, optional("pseudonym", limits.NAME_CHARACTERS))
        if "group" in given:
            row.group = "" if given["group"].casefold() in _NO_GROUP else optional("group")
        row.columns = {heading: cells[heading] for heading in self._kept}
        characters = sum(len(heading) + len(cell) for heading, cell in row.columns.items())
        if characters > limits.ROSTER_ROW_CHARACTERS:
            raise fault("long_row", line, most=limits.ROSTER_ROW_CHARACTERS)
        row.revealing = self._from_school or is_official(username) or _has_surname(username, last, whole)
        plain = kind_of(self._columns.get("username", "")) == "username"
        row.other_usernames = [
            name for name in [written if plain else full_name] if name and name != username
        ]
        return row


def _has_surname(username: str, lastname: str, whole_name: str) -> bool:
    """One or two Latin letters are in too many usernames by chance."""
    words = map(bare, re.split(r"[\s,-]+", lastname or whole_name))
    return any((len(word) > 2 or not word.isascii()) and word in bare(username) for word in words)


def _clean(line: int, field: Field, text: str, limit: int) -> str:
    try:
        return clean_name(text, f"the {field} {text!r:.60}", limit)
    except Refused as refusal:
        if refusal.cause == "text_length":
            raise fault("length", line, field=field, name=text[:60], most=limit) from None
        raise fault("character", line, field=field, refusal=refusal.message) from None


def _drop_unlikely_teams(roster: Roster) -> None:
    """A grade book's groups are often whole classes, whose members must not get each other's hand-ins."""
    heading = roster.columns["group"]
    sizes = Counter(name_key(row.group) for row in roster.rows if row.group)
    largest = max(sizes.values(), default=0)
    class_wide = largest == len(roster.rows) > 1
    in_several = any("," in group for group in sizes)
    if largest > LARGEST_UNNAMED_TEAM or (kind_of(heading) == "group" and (class_wide or in_several)):
        del roster.columns["group"]
        roster.notes.append(remark("not_teams", column=heading))
        for row in roster.rows:
            row.group = None
