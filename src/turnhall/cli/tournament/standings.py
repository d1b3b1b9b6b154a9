"""The standings as they are printed, for a local tournament and for one on a server."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from turnhall.cli.output import print_table
from turnhall.contest.model import Format, ModelUse, Stop

_BY_PAIRINGS = ("points", "wins", "draws", "losses")
_STOPS: dict[Stop | None, str] = {
    None: "It plays on until the order is sure",
    "settled": "The order is settled",
    "budget": "The budget is spent",
    "withdrawals": "Too few are left to play on",
}


def print_standings(
    rows: Sequence[Mapping[str, Any]], columns: Sequence[str], format: Format, cooperative: bool
) -> None:
    """What the rows are ranked by takes the place of the points, or stands before them."""
    columns, at = [*columns, "rank_low", "rank_high", "tier"], columns.index("points")
    columns += [column for column in ModelUse.__struct_fields__ if rows and column in rows[0]]
    if cooperative:
        columns[at : at + len(_BY_PAIRINGS)] = "mean_score", "score_low", "score_high", "legs"
    elif format == "gauntlet":
        columns[at : at + len(_BY_PAIRINGS)] = "share", "share_low", "share_high", "legs"
    elif any(row["strength"] is not None for row in rows):
        columns.insert(at, "strength")
    print_table(columns, (["" if row[key] is None else row[key] for key in columns] for row in rows))
    if shares_a_tier(rows):
        who = "the entrants apart" if rows[-1]["tier"] == 1 else "apart entrants who share a tier"
        click.echo(f"These results cannot tell {who}, so their order may be luck.")


def shares_a_tier(rows: Sequence[Mapping[str, Any]]) -> bool:
    return len({row["tier"] for row in rows}) < len(rows)


def print_budget(matches: int, budget: int, stop: Stop | None) -> None:
    click.echo(f"{_STOPS[stop]}, after {matches} of at most {budget} matches.")
