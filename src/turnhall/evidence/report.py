"""One HTML file with a tournament's standings, cross-table and replays, which opens without a server.

It holds the browser's own modules, and what a server's API would tell them. Only the rules can turn a log
into positions, so each match is in it as frames, compressed, and is unpacked when somebody opens it.
"""

import json
import time
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterable
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from turnhall import limits
from turnhall.catalog import board_folder
from turnhall.contest.budget import most_matches
from turnhall.contest.contest import Contest
from turnhall.contest.pairing_rows import Pairings
from turnhall.contest.reports import standing_rows, with_model_use
from turnhall.contest.standings import champions, standings
from turnhall.engine.errors import GameFault, Refused
from turnhall.engine.export import ExportedMatch
from turnhall.engine.game import GameType
from turnhall.engine.log import from_description
from turnhall.engine.replay import Recording, Replay, replay_frames
from turnhall.evidence.bundle import Bundle, data_url
from turnhall.evidence.folder import REPLAYS, REPORT, KeptLeg, ResultsFolder
from turnhall.protocol.game_info import game_info

_STATIC = Path(__file__).parents[1] / "web" / "static"
_ENTRY = "static/report/main.js"
_STYLES = ("base", "shell", "table", "plain-board", "room", "replay")
_ID = "local"
_STEPS_FOR_EVERY_SEAT = 400
"""A longer match is shown only as a spectator saw it, since each viewer costs as much again."""
_FRAME_BYTES = 100 * 2**20
"""A browser cannot parse much more at once."""


def write_report(
    folder: ResultsFolder, rules: GameType, contest: Contest, seconds: float, on_replay: Callable[[], None]
) -> None:
    """Matches get their replays until `seconds` have passed, or until Ctrl-C. Those with a fault go first."""
    until, room, elements = time.monotonic() + seconds, limits.REPORT_BYTES, []
    try:
        for leg in sorted(folder.legs, key=lambda leg: not any(leg.causes)):
            if time.monotonic() > until:
                break
            packed = _pack_match(folder, rules, leg)
            if packed and len(packed) <= room:
                room -= len(packed)
                elements.append(f'<script type="text/plain" id="match-{leg.match}">{packed}</script>')
            elif packed:
                script = f'document.currentScript.dataset.match = "{packed}";\n'
                folder.replace(f"{REPLAYS}/{leg.match}.js", script.encode())
            on_replay()
    finally:
        folder.replace(REPORT, _page(folder, rules, contest, elements).encode())


def _page(folder: ResultsFolder, rules: GameType, contest: Contest, matches: list[str]) -> str:
    bundle = _bundle(rules, contest)
    styles = [*(f"styles/{name}.css" for name in _STYLES), "contest/results.css", "report/report.css"]
    return Template(Path(__file__).with_name("report.html.in").read_text("utf-8")).substitute(
        icon=bundle.add("static/logo.svg"),
        styles="".join(f'<link rel="stylesheet" href="{bundle.add(f"static/{path}")}">' for path in styles),
        summary=_in_script(_summary(folder, contest)),
        import_map=_in_script({"imports": bundle.urls}),
        entry=_ENTRY,
        symbols="".join(bundle.symbols.values()),
        matches="\n".join(matches),
    )


def _in_script(value: Any) -> str:
    """With no `<` in it, no name can end the element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _bundle(rules: GameType, contest: Contest) -> Bundle:
    board, boards = board_folder(rules), f"boards/{rules.name}"
    bundle = Bundle({"static": _STATIC} | ({boards: board} if board else {}))
    bundle.urls["static/lib/addresses.js"] = bundle.add("static/report/addresses.js")
    for path in (_ENTRY, "static/styles/contest.css", "static/room/plain-board.js"):
        bundle.add(path)
    for folder in ("words", "words/contest", "words/standings", "words/replay", "words/report"):
        bundle.add_all("static", f"{folder}/*.json")
    for pattern in ("board.js", "board.css", "icon.svg", "words/*.json") if board else ():
        bundle.add_all(boards, pattern)
    answers = {
        f"games/{rules.name}?version={rules.version}": game_info(rules, rules.name),
        f"tournaments/{_ID}/pairings": list(Pairings(contest)),
    }
    for path, answer in answers.items():
        bundle.urls[f"api/{path}"] = data_url("application/json", msgspec.json.encode(answer))
    return bundle


def _summary(folder: ResultsFolder, contest: Contest) -> dict[str, Any]:
    terms, plan, table = folder.terms, contest.plan, standings(contest)
    decided, pairings = contest.progress()
    tournament = {
        "id": _ID,
        "game": terms.game,
        "status": "finished" if contest.finished else "paused",
        "format": plan.format,
        "best_of": plan.best_of,
        "seats": contest.table_size,
        "teams": plan.teams,
        "together": plan.together,
        "baselines": plan.baselines,
        "until_sure": plan.budget is not None,
        "size": contest.entrants,
        "entrants": [{"id": str(number), "name": name} for number, name in enumerate(folder.names)],
        "winners": [str(entrant) for entrant in champions(contest, table)] if contest.finished else [],
        "started": True,
    }
    board = {
        "tournament": tournament,
        "standings": with_model_use(standing_rows(table, [{"name": name} for name in folder.names]), contest),
        "decided": decided,
        "pairings": pairings,
        "matches": contest.matches_used,
        "most_matches": most_matches(plan, contest.entrants),
        "stop": contest.stop,
        "live": [],
        "voided": [],
    }
    facts = {"version": terms.version, "seed": terms.seed, "options": terms.options}
    return facts | {"board": board, "faults": _faults(folder.legs)}


def _faults(legs: Iterable[KeptLeg]) -> list[dict[str, Any]]:
    found: dict[tuple[int, str], dict[str, None]] = {}
    for leg in legs:
        for entrant, conduct, cause in zip(leg.played.seating, leg.played.conduct, leg.causes, strict=True):
            if cause or conduct.timeouts:
                found.setdefault((entrant, cause), {})[leg.match] = None
    return [
        {"entrant": entrant, "cause": cause, "matches": [*ids]} for (entrant, cause), ids in found.items()
    ]


def _pack_match(folder: ResultsFolder, rules: GameType, leg: KeptLeg) -> str | None:
    """None if the match's file has been removed or damaged."""
    try:
        match = folder.read_match(leg)
        replays = _replays(rules, match)
    except (OSError, ValueError, Refused, GameFault):
        return None
    packed = {
        "players": match.players,
        "setup": {"options": match.setup.options},
        "result": match.result,
        "replays": replays,
        "outputs": folder.read_outputs(leg),
    }
    return b64encode(zlib.compress(msgspec.json.encode(packed))).decode()


def _replays(rules: GameType, match: ExportedMatch) -> dict[str, Replay]:
    """By seat, or by "" for a spectator."""
    entries = [from_description(entry) for entry in match.log]
    recording = Recording(match.setup, match.result, match.fingerprints, lambda start: entries[start:])
    seats = () if rules.one_view or len(entries) > _STEPS_FOR_EVERY_SEAT else range(match.setup.seats)
    replays = {
        "" if seat is None else str(seat): replay_frames(rules, recording, seat, 0, _FRAME_BYTES, {})
        for seat in (None, *seats)
    }
    if replays[""].next is not None:
        replays[""].problem = "The match is too long to be shown here to its end."
    return replays
