"""A contest's two exports, as rows for JSON or CSV."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import tee
from typing import Any

import msgspec

from turnhall.contest.contest import Contest
from turnhall.contest.model import ModelUse
from turnhall.contest.series import Pairing
from turnhall.contest.standings import Standing, shown, status_of
from turnhall.contest.table_scores import TableScores, counted_scores

Row = dict[str, Any]
People = Sequence[Mapping[str, str]]

_WHERE = ("round", "pairing", "leg", "seat")
_FIGURES = (
    *("entrant", "status", "draw_order", "places", "ending", "absent", "rank", "score", "leg_points"),
    *("result", "pairing_points", "moves", "timeouts", "illegal", "thinking_ms", "match", "replay"),
    *("forfeits", "team", "counted_score"),
)
# A spreadsheet that splits on a semicolon or a tab ignores our quotes, and so also breaks at a line's end.
_FORMULA_START = re.compile(r'^(?=[\t\r])|(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')


def standing_columns(own: Sequence[str]) -> list[str]:
    """Return the keys of `standing_rows`, provided that no column in `own` has the name of a built-in one."""
    return list(dict.fromkeys(["rank", *own, *Standing.__struct_fields__]))


def match_columns(own: Sequence[str]) -> list[str]:
    """Return the keys of `match_rows`, provided that no column in `own` has the name of a built-in one."""
    return [*_WHERE, *own, *_FIGURES]


def standing_rows(table: Iterable[Standing], people: People) -> list[Row]:
    """One row for each entrant. `people` has each entrant's own columns."""
    own = _own_columns(people, Standing.__struct_fields__)
    return [
        {"rank": standing.rank, **own[standing.entrant], **msgspec.structs.asdict(standing)}
        for standing in table
    ]


def with_model_use(rows: list[Row], contest: Contest) -> list[Row]:
    """Where a language model has played, every row of the standings ends with what its entrant has used."""
    used = defaultdict[int, ModelUse](ModelUse)
    for pairing in contest.pairings:
        for leg in pairing.legs.values():
            for entrant, use in zip(leg.seating, leg.model_use, strict=False):
                used[entrant] += use
    return [row | msgspec.structs.asdict(used[row["entrant"]]) for row in rows] if used else rows


def match_rows(contest: Contest, people: People, replay_url: Callable[[str], str]) -> Iterator[Row]:
    """One row for each seat of each leg, and one for a bye. They may be too many to hold at once."""
    blanks = [
        {**dict.fromkeys(_WHERE), **own, **dict.fromkeys(_FIGURES)}
        | {"entrant": entrant, "status": status_of(contest, entrant)}
        for entrant, own in enumerate(_own_columns(people, (*_WHERE, *_FIGURES)))
    ]
    scores = TableScores(contest.entrants)
    for pairing in contest.pairings if contest.plan.cooperative else ():
        scores.count(pairing, 1, contest.disqualified)
    forfeit_score = scores.forfeit_score
    for pairing in contest.pairings:
        if pairing.legs or pairing.is_bye:
            yield from _pairing_rows(contest, pairing, blanks, replay_url, forfeit_score)


def _pairing_rows(
    contest: Contest,
    pairing: Pairing,
    blanks: list[Row],
    replay_url: Callable[[str], str],
    forfeit_score: float,
) -> Iterator[Row]:
    shared = {"round": pairing.round, "pairing": pairing.id, "places": pairing.places}
    rows = {
        entrant: {**blanks[entrant], **shared, "draw_order": order}
        for order, entrant in enumerate(pairing.entrants)
    }
    if pairing.decided:
        outcome = pairing.outcome(contest.disqualified, contest.unit)
        for row, (verdict, earned) in zip(rows.values(), outcome, strict=True):
            row.update(result=verdict, pairing_points=shown(earned / contest.unit))
    if pairing.is_bye:
        unearned = {"absent": 1, "pairing_points": 0.0} if contest.never_came(pairing.entrants[0]) else {}
        yield {**rows[pairing.entrants[0]], "ending": "bye", **unearned}
    for number, leg in sorted(pairing.legs.items()):
        points = pairing.leg_points(leg, contest.disqualified, contest.unit)
        replay = leg.match and replay_url(leg.match)
        counted = counted_scores(leg, contest.disqualified, forfeit_score) if pairing.cooperative else ()
        for seat, entrant in enumerate(leg.seating):
            yield {
                **rows[entrant],
                "leg": number,
                "seat": seat,
                "ending": leg.ending,
                "absent": int(entrant in leg.absent),
                "rank": leg.ranks[seat],
                "score": leg.scores[seat] if leg.scores else None,
                "leg_points": shown(points[seat] / contest.unit),
                **msgspec.structs.asdict(leg.conduct_at(seat)),
                "match": leg.match,
                "replay": replay,
                "team": pairing.teams[seat] if pairing.teams else None,
                "counted_score": counted[seat] if counted else None,
            }


def _own_columns(people: People, taken: Collection[str]) -> list[dict[str, str]]:
    """Give everybody the same columns. One with a built-in column's name is renamed, so neither is lost."""
    columns = dict.fromkeys(column for person in people for column in person)
    headings = {}
    for column in columns:
        heading = column
        while heading in taken or (heading != column and heading in columns):
            heading = f"entrant_{heading}"
        headings[heading] = column
    return [{heading: person.get(column, "") for heading, column in headings.items()} for person in people]


def with_roster_columns(rows: Sequence[Mapping[str, Any]], rosters: People) -> list[Row]:
    """Put each person's cells from the roster after their row. `rosters` has those cells, row by row.

    A grade book finds its people by heading, so headings and cells stay as they were written. Only a column
    with the very heading of one of ours is renamed, to `roster_HEADING`, or left out if it says the same.
    """
    pairs = list(zip(rows, rosters, strict=True))
    ours = {column for row in rows for column in row}
    theirs = dict.fromkeys(column for cells in rosters for column in cells)
    headings: dict[str, str] = {}
    for column in theirs:
        if column in ours and all(
            row.get(column) == cells[column] for row, cells in pairs if column in cells
        ):
            continue
        heading = column
        while heading in ours or heading in headings or (heading != column and heading in theirs):
            heading = f"roster_{heading}"
        headings[heading] = column
    return [
        {**row, **{heading: cells.get(column, "") for heading, column in headings.items()}}
        for row, cells in pairs
    ]


def to_csv(rows: Iterable[Mapping[str, Any]], columns: Sequence[str] = ()) -> bytes:
    """UTF-8 with a byte order mark, without which Excel garbles accents.

    The columns are the first row's, unless they are given, as they must be if there may be no rows.
    """
    rows, ahead = tee(rows)
    columns = columns or list(next(ahead, {}))
    del ahead  # Otherwise tee() would keep every row.
    encoded = io.BytesIO()
    writer = csv.writer(io.TextIOWrapper(encoded, "utf-8-sig", "replace", newline="", write_through=True))
    writer.writerow(map(_as_text, columns))
    writer.writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in map(row.get, columns)] for row in rows
    )
    return encoded.getvalue()


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell, or a piece of it, as a formula."""
    return _FORMULA_START.sub("'", cell)
