"""The standings, worked out from the match export as docs/tournament-formats.md describes.

It shares no code with the product, and reads none of the export's own points or results.
"""

from collections import defaultdict
from fractions import Fraction
from statistics import mean

ZERO = Fraction()


def grouped(rows, column):
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups.values()


def against(own, theirs):
    return Fraction(1 if own > theirs else 0.5 if own == theirs else 0)


def is_out(row):
    return row["absent"] == "1" or row["status"] == "disqualified"


def points_of_leg(rows):
    def duel(row, other):
        if is_out(row) or is_out(other):
            return Fraction(not is_out(row))
        return Fraction(1, 2) if row["ending"] == "aborted" else against(int(other["rank"]), int(row["rank"]))

    return {row["name"]: mean(duel(row, other) for other in rows if other is not row) for row in rows}


def first_and_ahead(points):
    return [name for name, own in points.items() if own == max(points.values()) > min(points.values())]


def count_pairing(rows, format, figures):
    """Adds the pairing to `figures`, and returns each entrant's leg points."""
    legs = [points_of_leg(leg) for leg in grouped(rows, "leg")]
    tally = {name: sum(leg[name] for leg in legs) for name in legs[0]}
    for leg in legs:
        for name in first_and_ahead(leg):
            figures[name]["legs_won"] += 1
    for row in rows:
        figures[row["name"]]["legs"] += 1
        for column in ("moves", "timeouts", "illegal", "thinking_ms"):
            figures[row["name"]][column] += int(row[column])
    order = {row["name"]: int(row["draw_order"]) for row in rows}
    for name, own in tally.items():
        figures[name]["leg_points"] += own
        figures[name]["pairings"] += 1
        figures[name]["last_share"] = own / len(legs)
        if format == "knockout":
            best = sorted(tally, key=lambda one: (-tally[one], order[one]))[: int(rows[0]["places"])]
            won = own > 0 and name in best
            points, verdict = Fraction(won), "wins" if won else "losses"
            if won:
                figures[name]["round_won"] = int(rows[0]["round"])
        else:
            points = mean(against(own, tally[other]) for other in tally if other != name) if own else ZERO
            is_draw = own and len(set(tally.values())) == 1
            verdict = "wins" if name in first_and_ahead(tally) else "draws" if is_draw else "losses"
        figures[name]["points"] += points
        figures[name][verdict] += 1
    return tally


def recount(rows, format, statuses):
    """The figures of each name in `statuses`, from the rows of a finished contest's CSV."""
    figures = {name: defaultdict(Fraction) for name in statuses}
    tallies = []
    for pairing in grouped(rows, "pairing"):
        if pairing[0]["ending"] != "bye":
            tallies.append(count_pairing(pairing, format, figures))
            continue
        own = figures[pairing[0]["name"]]
        own["byes"] += 1
        if not is_out(pairing[0]):
            own["points"] += 1
            own["round_won"] = 1
    for own in figures.values():
        own["share"] = own["leg_points"] / (own["legs"] or 1)
        own["average"] = own["points"] / (own["pairings"] or 1)
        own["reached"] = own["round_won"] + 1
    for tally in tallies:
        for name in tally:
            own, others = figures[name], tally.keys() - {name}
            own["buchholz"] += mean(figures[other]["points"] for other in others)
            for other in others:
                if figures[other]["average"] == own["average"]:
                    own["head_to_head"] += 2 * against(tally[name], tally[other]) - 1
    keys = {
        name: (statuses[name] != "disqualified", *(own[column] for column in RANKED_ON[format]))
        for name, own in figures.items()
    }
    for name, own in figures.items():
        own["rank"] = 1 + sum(key > keys[name] for key in keys.values())
    return figures


RANKED_ON = {
    "round-robin": ("average", "head_to_head", "share"),
    "swiss": ("points", "buchholz", "share"),
    "knockout": ("reached", "last_share", "share"),
}
COUNTED = (
    *("rank", "points", "wins", "draws", "losses", "byes", "legs", "legs_won"),
    *("moves", "timeouts", "illegal", "thinking_ms"),
)
