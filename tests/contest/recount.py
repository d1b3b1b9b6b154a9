"""The standings, worked out from the match export as docs/reference/tournament-formats.md describes.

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


def is_absent(row):
    return row["absent"] == "1"


def is_out(row):
    return is_absent(row) or row["status"] == "disqualified"


def points_of_leg(rows, is_out=is_out):
    def duel(row, other):
        if is_out(row) or is_out(other):
            return Fraction(not is_out(row))
        return Fraction(1, 2) if row["ending"] == "aborted" else against(int(other["rank"]), int(row["rank"]))

    return {row["name"]: mean(duel(row, other) for other in rows if other is not row) for row in rows}


def first_and_ahead(points):
    return [name for name, own in points.items() if own == max(points.values()) > min(points.values())]


def going_on(rows, everything):
    """Who took a knockout table's places. Before the final, the next round shows it."""
    later = {row["name"] for row in everything if int(row["round"]) == int(rows[0]["round"]) + 1}
    legs = [points_of_leg(leg, is_absent) for leg in grouped(rows, "leg")]
    order = {row["name"]: (-sum(leg[row["name"]] for leg in legs), int(row["draw_order"])) for row in rows}
    best = sorted(order, key=order.get)
    through = [name for name in best if name in later] if later else best[:1]
    assert len(through) == int(rows[0]["places"])
    passed_over = set(best[: best.index(through[-1])]) - set(through)
    assert all(row["status"] == "disqualified" for row in rows if row["name"] in passed_over)
    return through


def count_pairing(rows, format, figures, everything):
    """Adds the pairing to `figures`, and returns each entrant's leg points."""
    legs = [points_of_leg(leg) for leg in grouped(rows, "leg")]
    if format == "knockout":
        struck = {row["name"]: 0 for row in rows if row["status"] == "disqualified"}
        legs = [points_of_leg(leg, is_absent) | struck for leg in grouped(rows, "leg")]
    tally = {name: sum(leg[name] for leg in legs) for name in legs[0]}
    for leg in legs:
        for name in first_and_ahead(leg):
            figures[name]["legs_won"] += 1
    for row in rows:
        figures[row["name"]]["legs"] += 1
        for column in ("moves", "timeouts", "illegal", "thinking_ms", "forfeits"):
            figures[row["name"]][column] += int(row[column])
    for name, own in tally.items():
        figures[name]["leg_points"] += own
        figures[name]["pairings"] += 1
        figures[name]["last_share"] = Fraction(own, len(legs))
        if format == "knockout":
            came = any(row["name"] == name and not is_out(row) for row in rows)
            won = came and name in going_on(rows, everything)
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
    came = {row["name"] for row in rows if row["absent"] == "0"}
    missed = {row["name"] for row in rows if is_absent(row) and row["ending"] != "bye"}
    never_came = {name for name in statuses if name in missed or statuses[name]} - came
    tallies = []
    for pairing in grouped(rows, "pairing"):
        if pairing[0]["ending"] != "bye":
            tallies.append(count_pairing(pairing, format, figures, rows))
            continue
        own = figures[pairing[0]["name"]]
        own["byes"] += 1
        assert is_absent(pairing[0]) == (pairing[0]["name"] in never_came)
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
        name: (
            statuses[name] != "disqualified",
            name not in never_came,
            *(own[column] for column in RANKED_ON[format]),
        )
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
    *("moves", "timeouts", "illegal", "thinking_ms", "forfeits"),
)
