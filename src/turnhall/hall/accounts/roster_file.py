"""From a roster's file to tables of cells: one for each separator of a CSV file, or sheet of a workbook."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from turnhall import limits
from turnhall.hall.accounts.roster_remarks import BadRoster, fault

Record = tuple[int, list[str]]
"""The line on which a row begins, and its cells."""

_DELIMITERS = ",;\t|"
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_SPACES = re.compile(r"[^\S\n]+")
_WORKBOOK_CELLS = 2_000_000
"""Empty ones count too, since a few bytes of a workbook can stand for any number of them."""


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def decode(content: bytes, encoding: str) -> str:
    """A byte order mark comes before `encoding`. Nothing is guessed, as a wrong guess would garble names."""
    import webencodings

    try:
        return webencodings.decode(content, encoding, "strict")[0]
    except LookupError:
        raise fault("no_such_encoding", name=encoding) from None
    except UnicodeError:
        raise fault("not_text", encoding=encoding) from None


def csv_tables(text: str) -> Iterator[list[Record]]:
    """A table's last record has no cells, unless a quotation mark was left open."""
    if max(text.count("\n"), text.count("\r")) > limits.ROSTER_LINES:
        raise fault("many_lines", limits.ROSTER_LINES + 1, most=limits.ROSTER_LINES)
    return (list(_records(text, delimiter)) for delimiter in _DELIMITERS)


def _records(text: str, delimiter: str) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text + "\n\n", newline=None), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [_tidy(cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error:  # The only thing that it minds is a huge cell.
        raise fault("long_row", line, most=limits.ROSTER_ROW_CHARACTERS) from None


def _tidy(cell: str) -> str:
    return _SPACES.sub(" ", cell.translate(_INVISIBLE)).strip()


def sheets(content: bytes) -> dict[str, list[Record]]:
    """The rows of each visible sheet, by its name."""
    import openpyxl

    try:
        # zipfile unpacks no more of a member than the size that is stated here.
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
                raise fault("large_workbook")
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # They are about styles.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return _visible(book.worksheets)
    except BadRoster:
        raise
    except Exception:  # A damaged workbook can fail in the zip, the XML or any of openpyxl's checks.
        raise fault("bad_workbook") from None


def _visible(worksheets: Iterable[Any]) -> dict[str, list[Record]]:
    found: dict[str, list[Record]] = {}
    cells = characters = 0
    for sheet in (sheet for sheet in worksheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # Some programs state a wrong size.
        records = found[sheet.title] = []
        for line, row in enumerate(sheet.iter_rows(), 1):
            texts = []
            cells += len(row) + 1
            for cell in row:
                texts.append(_shown(cell))
                characters += len(texts[-1])  # One stored text may fill any number of cells.
                if characters > limits.WORKBOOK_BYTES:
                    break
            if cells > _WORKBOOK_CELLS or characters > limits.WORKBOOK_BYTES:
                raise fault("large_workbook")
            if any(texts):
                if line > limits.ROSTER_LINES:
                    raise fault("many_lines", line, most=limits.ROSTER_LINES)
                records.append((line, texts))
    return found


def _shown(cell: Any) -> str:
    """An id that is stored as a number gets the leading zeros with which the sheet shows it."""
    value = cell.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else _tidy(str(value))
