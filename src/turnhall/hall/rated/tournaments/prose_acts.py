"""Renaming players in the entries of a tournament's log that were stored with names in place of ids.

A name may contain the commas and colons that set names apart there, so none is searched for as text.
"""

from collections.abc import Container, Iterator, Mapping, Sequence

import msgspec

from turnhall import limits
from turnhall.contest.model import Withdrawn
from turnhall.store.records import PlayerRecord, TournamentEntry, TournamentRecord

_COMMA = ", "
# Of the ways to read a list, the cheapest is taken.
_ENTRANT_COST, _ACCOUNT_COST, _UNKNOWN_COST = 1, 3, 10


def rename_in_prose(
    record: TournamentRecord,
    log: Sequence[TournamentEntry],
    renamed: Sequence[tuple[PlayerRecord, str]],
    names: Mapping[str, str],
) -> Iterator[tuple[int, TournamentEntry]]:
    """Yields each entry that changes, with its position.

    `renamed` has players under their old names, with the new. `names` has every account's old name, by id.
    """
    by_id, by_name = {one.id: new for one, new in renamed}, {one.name: new for one, new in renamed}
    everybody = set(names.values())
    entered = {names.get(one, "") for one in (*record.barred, *(entrant.id for entrant in record.entrants))}
    barred = iter(record.barred)  # It has an id for each disqualification before the start, in order.
    for position, entry in enumerate(log):
        if entry.about is not None or not entry.act:
            continue
        detail, subject = entry.detail, ""
        if entry.act == "enrol":
            listed = _split_names(detail, entered, everybody)
            detail = _COMMA.join(by_name.get(name, name) for name in listed)
        elif isinstance(entry.step, Withdrawn):
            subject = record.entrants[entry.step.entrant].id
        elif entry.act == "disqualify":
            subject = next(barred, "")
        by = by_name.get(entry.by, entry.by)
        changed = msgspec.structs.replace(entry, by=by, detail=by_id.get(subject, detail))
        if changed != entry:
            yield position, changed


def _split_names(text: str, entered: Container[str], everybody: Container[str]) -> list[str]:
    pieces = text.split(_COMMA)
    # For each piece, the cost of the best reading from there on, and where its first name ends.
    best = {len(pieces): (0, 0)}
    for start in reversed(range(len(pieces))):
        readings = [(_UNKNOWN_COST + best[start + 1][0], start + 1)]
        for end in range(start + 1, min(start + limits.NAME_CHARACTERS // len(_COMMA), len(pieces)) + 1):
            if (name := _COMMA.join(pieces[start:end])) in everybody:
                readings.append(((_ENTRANT_COST if name in entered else _ACCOUNT_COST) + best[end][0], end))
        best[start] = min(readings)
    found, start = [], 0
    while start < len(pieces):
        found.append(_COMMA.join(pieces[start : best[start][1]]))
        start = best[start][1]
    return found
