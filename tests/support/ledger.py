"""What clients sent and were shown, and an audit of it against what the server has stored.

It shares no code with the product, and reads the store over HTTP alone.
"""

import json
import math
from collections import Counter, defaultdict

from openskill.models import PlackettLuce

TIMED_GAMES = {"werewolf"}
"""A night step has a fixed length, so only there may a prompt run out."""


def _digest(value):
    return hash(json.dumps(value))


def _position(update):
    """All of an update that does not depend on when it was sent."""
    prompt = update.get("prompt", {}).get("id")
    return _digest([update["view"], prompt, update.get("ack"), update.get("result")])


def _lies_along(seen, stored, repeats):
    """Whether `seen` is `stored` with gaps. A reconnect leaves a gap, and shows a position again."""
    at = 0
    try:
        for item in seen:
            at = stored.index(item, at) + (not repeats)
    except ValueError:
        return False
    return True


class Account:
    """One viewer's record of one match."""

    def __init__(self):
        self.positions, self.events = [], []
        self.sent = {}
        """By note, which is unique to each sending: its prompt and move."""
        self.acked = set()
        self.last_ack = 0


class Ledger:
    def __init__(self):
        self.matches = defaultdict(lambda: defaultdict(Account))
        """By match, then by seat. A match's one spectator has the seat None."""
        self.acks = Counter()
        """Acknowledged moves, by what was being played."""
        self.problems = []

    def saw(self, update, what):
        account = self.matches[update["match"]][update.get("seat")]
        account.positions.append(_position(update))
        account.events += map(_digest, update["events"])
        ack = update.get("ack", 0)
        if ack < account.last_ack:
            self.problems.append(f"lost: in {update['match']}, ack fell from {account.last_ack} to {ack}")
        if ack and ack not in account.acked:
            account.acked.add(ack)
            self.acks[what] += 1
        account.last_ack = ack

    def send(self, update, move):
        """The request that answers the update's prompt."""
        account, prompt = self.matches[update["match"]][update["seat"]], update["prompt"]["id"]
        note = str(len(account.sent))
        account.sent[note] = prompt, move
        return {"type": "move", "match": update["match"], "prompt": prompt, "move": move, "note": note}


def audit_match(get, match, accounts):
    """`get` fetches JSON from below /api. Yields each problem."""
    stored = get(f"/matches/{match}")
    if ending := stored["result"].get("ending", "").replace("move_cap", ""):
        yield f"unfinished: {match} was {ending}"
    if stored["game"] not in TIMED_GAMES and any(entry["type"] == "timeout" for entry in stored["log"]):
        yield f"timed out: somebody in {match}"
    for seat, account in accounts.items():
        who = f"seat {seat} of {stored['game']} match {match}"
        moves = [entry for entry in stored["log"] if entry["type"] == "move" and entry["seat"] == seat]
        answered = Counter(entry["prompt"] for entry in moves)
        if lost := account.acked - answered.keys():
            yield f"lost: prompts {sorted(lost)} of {who}"
        if len(moves) > min(len(answered), len({entry.get("note") for entry in moves})):
            yield f"doubled: a move of {who}"
        for entry in moves:
            if account.sent.get(entry.get("note")) != (entry["prompt"], entry["move"]):
                yield f"invented: {entry} was not sent by {who}"
        updates = list(_replay(get, match, seat))
        if not _lies_along(account.positions, [_position(update) for update in updates], repeats=True):
            yield f"forked: {who} was shown a position that the replay lacks"
        events = [_digest(event) for update in updates for event in update["events"]]
        if not _lies_along(account.events, events, repeats=False):
            yield f"forked: {who} was told of an event that the replay lacks"


def _replay(get, match, seat):
    start, viewer = 0, {} if seat is None else {"seat": seat}
    while start is not None:
        page = get(f"/matches/{match}/replay", start=start, **viewer)
        yield from (frame["update"] for frame in page["frames"])
        start = page.get("next")


def paged(get, path):
    page = get(path, limit=200)
    while page:
        yield from page
        page = get(path, limit=200, before=page[-1]["id"])


def audit_tournaments(get):
    """For finished round robins of single matches, whose entrants play nothing else and one at a time."""
    stored = sorted((m for m in paged(get, "/matches") if "tournament" in m), key=lambda m: m["started"])
    unrated, tournaments = set(), list(paged(get, "/tournaments"))
    for tournament in tournaments:
        path, size = f"/tournaments/{tournament['id']}", tournament["size"]
        rows = get(f"{path}/matches")
        unrated |= {row["match"] for row in rows if row["absent"]}
        ranks = [
            (match["id"], player["name"], rank)
            for match in stored
            if match["tournament"] == tournament["id"]
            for player, rank in zip(match["players"], match["result"]["ranks"], strict=True)
        ]
        if Counter(ranks) != Counter((row["match"], row["name"], row["rank"]) for row in rows):
            yield f"miscounted: the results of {path} are not those of its stored matches"
        if len(rows) != size * (size - 1):
            yield f"miscounted: {path} has {len(rows) / 2} results for {size} entrants"
        firsts = Counter(match for match, _, rank in ranks if rank == 1)
        points = Counter()
        for match, name, rank in ranks:
            points[name] += (rank == 1 and match not in unrated) / firsts[match]
        if points != Counter({row["name"]: row["points"] for row in get(f"{path}/standings")}):
            yield f"miscounted: the standings of {path}"
    for game in {tournament["game"] for tournament in tournaments}:
        yield from audit_ratings(
            get, game, [m for m in stored if m["game"] == game and m["id"] not in unrated]
        )


def audit_ratings(get, game, matches):
    """Work the ratings out again from the rated matches, which are in the order of play."""
    model = PlackettLuce()
    ratings, counts = defaultdict(model.rating), Counter()
    for match in matches:
        names = [player["name"] for player in match["players"]]
        rated = model.rate([[ratings[name]] for name in names], ranks=match["result"]["ranks"])
        ratings.update((name, rating) for name, (rating,) in zip(names, rated, strict=True))
        counts.update(names)
    rows = get(f"/ratings/{game}")
    if counts != Counter({row["name"]: row["matches"] for row in rows}) or not all(
        math.isclose(row["mean"], ratings[row["name"]].mu) for row in rows
    ):
        yield f"misrated: the {game} ratings do not follow from the stored matches"
