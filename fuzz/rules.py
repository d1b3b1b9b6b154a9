"""What reaches a game: options, moves, and the lines of a bot in another process."""

import json
from unittest.mock import Mock, patch

import click
import msgspec

from fuzz.harness import GAMES
from fuzz.target import Target
from turnhall import OfflineMatch
from turnhall.cli.arguments import game_options
from turnhall.client.loading import as_bot
from turnhall.engine.errors import Code, Refused
from turnhall.engine.log import read_log
from turnhall.engine.match import Match
from turnhall.engine.options import parse_options
from turnhall.engine.setup import seat_counts
from turnhall.gateways.native.parsing import Malformed, parse
from turnhall.runner import bot_process
from turnhall.runner.errors import BotFailed
from turnhall.runner.program import Program

SHORT_MATCHES = {
    "bomberman": {"width": 7, "height": 7, "rounds": 3},
    "hangman": {"lives": 3},
    "memory": {"side": 2},
    "nope": {"rules": "boxed"},
    "werewolf": {},
    "parrot": {},
}
_MOST_LINES = 40


def _game_and_lines(data):
    name, *lines = data.split(b"\n")[:_MOST_LINES]
    name = name.decode(errors="replace")
    return GAMES[name if name in SHORT_MATCHES else "parrot"], lines


def _check_it_replays(offline):
    match = offline.match
    setup = msgspec.json.decode(msgspec.json.encode(match.setup), type=type(match.setup))
    again = Match(match.rules, setup)
    again.replay(read_log(match.log.stored()))
    assert (again.view(0), again.result) == (match.view(0), match.result)


@click.command()
@game_options
def _with_options(options):
    return options


def _options(data):
    """A game's name, then NAME=VALUE on each line. What is accepted must play, at any size of table."""
    rules, lines = _game_and_lines(data)
    arguments = [f"--option={line.decode(errors='surrogateescape')}" for line in lines]
    try:
        given = _with_options.main(arguments, standalone_mode=False)
        counts = seat_counts(rules, parse_options(rules.options_type, given))
    except (click.BadParameter, Refused) as refusal:
        str(refusal).encode()
        return False
    for seats in {counts[0], counts[-1]}:
        offline = OfflineMatch(rules, seats, given)
        for _ in range(6):
            if offline.result is None:
                offline.tick()
        _check_it_replays(offline)
    return True


def _options_seeds():
    return [
        "bomberman\nwidth=5\nheight=9\nrounds=2\nfuse_rounds=2\nstun_rounds=1\nhat_rounds=1\n"
        "min_round_seconds=0\nmove_seconds=0.5",
        'hangman\nsetter=server\nlives=26\nlanguage="pt"',
        "memory\nside=6\nfaces=3",
        "nope\nrules=boxed\nmove_seconds=1",
        "werewolf\ndeck=[1,2,6,7,8,11]\nrules=rulebook\nstep_seconds=1\nconfirm_seconds=0\nday_seconds=9",
    ]


def _awaited_seat(offline):
    while not (offline.awaited or offline.result):
        offline.tick()
    return offline.awaited[0] if offline.awaited else None


def _moves(data):
    """A game's name, then a move on each line. A refused one changes nothing."""
    rules, lines = _game_and_lines(data)
    offline = OfflineMatch(rules, options=SHORT_MATCHES[rules.name])
    for line in lines:
        request = parse(b'{"type":"move","match":"","prompt":0,"move":%b}' % line)
        if (seat := _awaited_seat(offline)) is None or isinstance(request, Malformed):
            continue
        before = len(offline.match.log), offline.view(seat), offline.match.secrets()
        try:
            offline.move(seat, request.move)
        except Refused as refusal:
            if refusal.code is not Code.ILLEGAL_MOVE or len(refusal.message.encode()) > 1_000:
                raise
            assert before == (len(offline.match.log), offline.view(seat), offline.match.secrets())
    _check_it_replays(offline)
    return offline.match.moves_made > 0


def _played_moves(name):
    offline, moves = OfflineMatch(GAMES[name], options=SHORT_MATCHES[name]), []
    while len(moves) < 14 and (seat := _awaited_seat(offline)) is not None:
        listed = offline.moves(seat) or ["żółty kot"]
        moves.append(listed[-len(moves) % len(listed)])
        offline.move(seat, moves[-1])
    return moves


def _seeds(spell):
    return lambda: [
        "\n".join([name, *(json.dumps(spell(move), ensure_ascii=False) for move in _played_moves(name))])
        for name in SHORT_MATCHES
    ]


def _bot_lines(data):
    """A game's name, then what a program prints for each turn. It can lose a match, but never abort one."""
    rules, lines = _game_and_lines(data)
    offline, printed = OfflineMatch(rules, options=SHORT_MATCHES[rules.name]), iter(lines)
    process = Mock(quiet=True, surplus=b"", read_line=lambda *_times: next(printed, b""))
    bot = as_bot(bot_process.BotProcess(Program((), {}), "none"))

    def forfeit(_seat, error):
        if not isinstance(error, BotFailed | Refused):
            raise error

    with patch.object(bot_process, "Process", lambda *_: process):
        result = offline.play_out([bot] * offline.match.setup.seats, forfeit)
    assert result.ending != "aborted"
    _check_it_replays(offline)
    return offline.match.moves_made > 0


TARGETS = {
    "options": Target(_options, _options_seeds),
    "moves": Target(_moves, _seeds(lambda move: move)),
    "bot-lines": Target(_bot_lines, _seeds(lambda move: {"move": move, "note": "why"})),
}
