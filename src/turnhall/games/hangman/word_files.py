"""Finds the words in a plain list, a frequency list or a Hunspell dictionary.

A count or a flag must never become part of a secret, and "catch 22" looks just like a word with its count.
So numbers are taken for counts only if every line has them, and any other doubtful line is refused.
Text in double quotes is never in doubt.
"""

import csv
import re
from collections import Counter
from io import StringIO
from typing import NamedTuple

_FIGURES = r"[-+]?\d+(?:[.,'\xa0\u202f]\d+)*(?:[eE][-+]?\d+)?[%.]?"
_NUMBER = rf'(?>"{_FIGURES}"|[(\[]?{_FIGURES}[)\]]?)'
# The comma comes after the space, since it also stands inside numbers.
_GAPS = {
    "tab": r" *\t\s*",
    "bar": r" *[;|][;| ]*",
    "mark": r"(?:[,:]| [-–=]) +",
    "space": " +",
    "comma": "[,:=]+",
}
_ROWS = {name: re.compile(rf"((?:{_NUMBER}{gap})*)(.*?)((?:{gap}{_NUMBER})*)") for name, gap in _GAPS.items()}

_DIGIT = re.compile(r"\d")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_COMMENT = re.compile(r'^\s*(#|//).*|\s#\s[^"]*$')
_EMPTY_CELLS = re.compile(r"^[\s,;|]+|[\s,;|]+$")
_SECOND_COLUMN = re.compile(r'\t|[,;|]"?[^\W\d]|[^\W\d][,;|]\d')
_FLAGS = re.compile(r"\S/\S+$")
_DICTIONARY_FIELDS = re.compile(r"((?<!\\)/|\t| [a-z]{2}:).*")
_HEADING = re.compile(r"\b(words?|lemma|token|term|wort|słowo|wyraz|palavra)\b", re.IGNORECASE)
_TOTAL_LABELS = "(grand )?total( geral)?|sum|summe|gesamt(ergebnis)?|razem|suma( końcowa)?|soma|总计|合计"
_TOTAL = re.compile(rf"[\W\d]*({_TOTAL_LABELS})[\W\d]*", re.IGNORECASE)
# A comma between digits stands either inside one number or between two columns.
_COUNTS = (re.compile(rf"(?<!\w){_FIGURES}"), re.compile(r"(?<!\w)\d+(?:\.\d+)?"))

_OR_QUOTE = "or put the whole phrase in double quotes"


class _Layout(NamedTuple):
    """What sets a line's numbers apart, and on which sides of the text they stand."""

    gap: str
    before: bool
    after: bool


class _Row(NamedTuple):
    """A line, without the numbers at its ends."""

    number: int
    line: str
    text: str
    layout: _Layout | None

    def refusal(self, problem: str) -> ValueError:
        return ValueError(f"line {self.number}: {self.line!r:.60} {problem}")


def find_entries(text: str) -> list[tuple[int, str]]:
    """Each word or phrase, after the number of its line. Raises ValueError for a line that is in doubt."""
    lines = _without_total(_lines(text))
    if not lines:
        return []
    if column := _column_of_words(lines):
        return column
    dictionary = _tidy(lines[0][1]).isdecimal()  # Hunspell begins with the number of words.
    if dictionary:
        lines = [(n, _DICTIONARY_FIELDS.sub("", line).replace("\\/", "/")) for n, line in lines[1:]]
    rows = [_split(n, tidy) for n, line in lines if (tidy := _tidy(line))]
    counted = 2 * sum(row.layout is not None for row in rows) >= len(rows) > 0
    if counted and not rows[0].layout and _HEADING.search(rows[0].text):
        del rows[0]
    if counted or dictionary:  # Such files list numbers and punctuation among their words.
        rows = [row for row in rows if _has_letter(row.text)]
    _check_layout(rows)
    if not dictionary:
        _check_columns(rows)
    return [(row.number, _unquoted(row.text)) for row in rows]


def _lines(text: str) -> list[tuple[int, str]]:
    # Unlike splitlines(), this numbers lines as an editor does.
    lines = StringIO(text.removeprefix("\N{BYTE ORDER MARK}"), newline=None)
    bare = (_COMMENT.sub("", line.rstrip()) for line in lines)
    return [(number, line) for number, line in enumerate(bare, start=1) if line]


def _without_total(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Drop a spreadsheet's row of totals. As "total" is a word too, it must have the sum of a column."""
    labelled = {number for number, line in lines if _TOTAL.fullmatch(line)}
    for pattern in _COUNTS if labelled else ():
        counts = {number: found for number, line in lines if (found := pattern.findall(line))}
        # Columns are taken from the right, since the total has no rank.
        for column in zip(*map(reversed, counts.values()), strict=False):
            values = {n: float(re.sub(r"\D", "", count)) for n, count in zip(counts, column, strict=True)}
            largest = max(values, key=values.__getitem__)
            if largest in labelled and len(values) > 2 and 2 * values[largest] == sum(values.values()) > 0:
                return [(number, line) for number, line in lines if number != largest]
    return lines


def _column_of_words(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Return the words of a table whose heading names their column, and nothing for any other file."""
    (_, heading), *body = lines
    for separator in "\t;,|":
        if separator in heading and all(separator in line for _, line in body):
            names, *table = (_cells(number, line, separator) for number, line in lines)
            named = [index for index, name in enumerate(names) if _HEADING.fullmatch(name)]
            if named and not any(re.fullmatch(_NUMBER, name) for name in names):
                found = (
                    (n, "".join(cells[named[0] :][:1])) for (n, _), cells in zip(body, table, strict=True)
                )
                return [(number, word) for number, word in found if _has_letter(word)]
    return []


def _cells(number: int, line: str, separator: str) -> list[str]:
    try:
        return [
            " ".join(cell.split())
            for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        ]
    except csv.Error as error:
        raise ValueError(f"line {number}: {error}") from None


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def _tidy(line: str) -> str:
    """Trim empty cells and fold blanks. A tab separates two columns, unless it has spaces on both sides."""
    return _EMPTY_CELLS.sub("", re.sub(r" \s* ", " ", line))


def _split(number: int, line: str) -> _Row:
    if _DIGIT.search(line) and not _QUOTED.fullmatch(line):
        for gap, pattern in _ROWS.items():
            found = pattern.fullmatch(line)
            if found and (found[1] or found[3]):
                return _Row(number, line, found[2], _Layout(gap, bool(found[1]), bool(found[3])))
    return _Row(number, line, line, None)


def _check_layout(rows: list[_Row]) -> None:
    layouts = Counter(row.layout for row in rows)
    if len(layouts) > 1:
        usual = max(layouts, key=lambda layout: (layouts[layout], layout is None))
        odd = next(row for row in rows if row.layout != usual)
        if usual:
            raise odd.refusal("does not have its word and its count where the other lines do")
        raise odd.refusal(f"has a number that may be a count; remove the number, {_OR_QUOTE}")


def _check_columns(rows: list[_Row]) -> None:
    unquoted = [row for row in rows if not _QUOTED.fullmatch(row.text)]
    for row in unquoted:
        if _SECOND_COLUMN.search(row.text):
            raise row.refusal(f"has several columns of text; keep only the word, {_OR_QUOTE}")
        if _FLAGS.search(row.text):
            raise row.refusal(f"may end in a dictionary's flags; remove them, {_OR_QUOTE}")
    if len(unquoted) == len(rows) > 1 and all(map(_may_be_tagged, rows)):
        raise rows[0].refusal(f"seems to have more than a word and its count; keep only those, {_OR_QUOTE}")


def _may_be_tagged(row: _Row) -> bool:
    """Whether the line may have a word class beside its count, as in "house noun 2248" or "house 2248 noun"
    for example.
    """
    words = row.text.split()
    if row.layout is None:
        return any(re.fullmatch(_NUMBER, word) for word in words)
    return row.layout.gap == "space" and row.layout.after and len(words) > 1


def _unquoted(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return " ".join((quoted[1].replace('""', '"') if quoted else text).split())
