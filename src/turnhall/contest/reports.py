"""A contest's two exports, as rows for JSON or CSV."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import tee
from typing import Any

import msgspec

from turnhall.contest.contest import Contest
from turnhall.contest.model import Conduct
from turnhall.contest.series import Pairing, leg_points
from turnhall.contest.standings import Standing, shown, status_of

Row = dict[str, Any]
People = Sequence[Mapping[str, str]]

_WHERE = ("round", "pairing", "leg", "seat")
_FIGURES = (
    *("entrant", "status", "draw_order", "places", "ending", "absent", "rank", "score", "leg_points"),
    *("result", "pairing_points", *Conduct.__struct_fields__, "match", "replay"),
)
_FORMULA_SIGNS = ("=", "+", "-", "@")
_NO_CONDUCT = Conduct()


def standing_rows(table: Iterable[Standing], people: People) -> list[Row]:
    """One row for each entrant. `people` has each entrant's own columns."""
    own = _own_columns(people, Standing.__struct_fields__)
    return [
        {"rank": standing.rank, **own[standing.entrant], **msgspec.structs.asdict(standing)}
        for standing in table
    ]


def match_rows(contest: Contest, people: People, replay_url: Callable[[str], str]) -> Iterator[Row]:
    """One row for each seat of each leg, and one for a bye. They may be too many to hold at once."""
    blanks = [
        {**dict.fromkeys(_WHERE), **own, **dict.fromkeys(_FIGURES)}
        | {"entrant": entrant, "status": status_of(contest, entrant)}
        for entrant, own in enumerate(_own_columns(people, (*_WHERE, *_FIGURES)))
    ]
    for pairing in contest.pairings:
        if pairing.legs or pairing.is_bye:
            yield from _pairing_rows(contest, pairing, blanks, replay_url)


def _pairing_rows(
    contest: Contest, pairing: Pairing, blanks: list[Row], replay_url: Callable[[str], str]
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
        yield rows[pairing.entrants[0]] | {"ending": "bye"}
    for number, leg in sorted(pairing.legs.items()):
        points = leg_points(leg, contest.disqualified, contest.unit)
        replay = leg.match and replay_url(leg.match)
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
                **msgspec.structs.asdict(leg.conduct[seat] if leg.conduct else _NO_CONDUCT),
                "match": leg.match,
                "replay": replay,
            }


def _own_columns(people: People, taken: Collection[str]) -> list[dict[str, str]]:
    """Everybody's columns alike. One that has a figure's name is renamed, so that neither is lost."""
    columns = dict.fromkeys(column for person in people for column in person)
    headings = {}
    for column in columns:
        heading = column
        while heading in taken or (heading != column and heading in columns):
            heading = f"entrant_{heading}"
        headings[heading] = column
    return [{heading: person.get(column, "") for heading, column in headings.items()} for person in people]


def to_csv(rows: Iterable[Mapping[str, Any]]) -> bytes:
    """UTF-8 with a byte order mark, without which Excel garbles accents."""
    rows, ahead = tee(rows)
    columns = list(next(ahead, {}))
    del ahead  # or it would keep every row
    encoded = io.BytesIO()
    writer = csv.writer(io.TextIOWrapper(encoded, "utf-8-sig", "replace", newline="", write_through=True))
    writer.writerow(map(_as_text, columns))
    writer.writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in map(row.get, columns)] for row in rows
    )
    return encoded.getvalue()


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    is_risky = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{cell}" if is_risky else cell
