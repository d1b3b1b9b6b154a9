"""Finds the bot in a Python file, and answers a runner's questions with it."""

import importlib.util
import inspect
import os
import sys
from importlib import import_module
from operator import attrgetter
from types import ModuleType
from typing import Any

import msgspec

from turnhall import limits
from turnhall.engine.bots import Bot, BotSeat, plays_out_of_turn
from turnhall.engine.extras import Extras
from turnhall.engine.rng import Rng
from turnhall.runner.errors import BotNotLoaded
from turnhall.runner.lines import HOST_STARTED, PLAYS_OUT_OF_TURN, Answer, Failure, Question

_MODULE = "turnhall_bot"
_CHUNK_BYTES = 65_536
_LONGEST_ERROR = limits.BOT_OUTPUT_BYTES // 4

_encode = msgspec.json.Encoder().encode
_decode_question = msgspec.json.Decoder(Question).decode


def serve(questions: int, answers: int, file: str, own_folder: bool, rules: str | None) -> None:
    """`questions` and `answers` are descriptors. Buffered files would add 3% to a quick move."""

    def say(line: bytes) -> None:
        line += b"\n"
        while line:
            line = line[os.write(answers, line) :]

    # The rules are loaded now, so that no turn pays for it, and none of the bot's modules gets in their way.
    if rules:
        module, _, name = rules.partition(":")
        known = attrgetter(name)(import_module(module))
    else:
        from turnhall import catalog  # This import would add a third to the start of every offline bot.

        catalog.installed_games()
    say(HOST_STARTED)
    try:
        bot = import_bot(file, own_folder)
    except BotNotLoaded as error:
        return say(_failure(f"{error}{explain(error.__cause__) if error.__cause__ else ''}"))
    say(PLAYS_OUT_OF_TURN if plays_out_of_turn(bot) else b"")
    seats: dict[int, BotSeat] = {}
    while line := os.read(questions, _CHUNK_BYTES):
        while line[-1:] != b"\n" and (rest := os.read(questions, _CHUNK_BYTES)):  # One comes at a time.
            line += rest
        asked = _decode_question(line)
        for finished in asked.finished:
            del seats[finished]
        if (seat := seats.get(asked.match)) is None:
            options = msgspec.json.decode(asked.options)
            own_rules = known if rules else catalog.RulesLoader(asked.game, asked.version)
            seat = BotSeat(bot, asked.game, options, asked.seats, Rng(asked.seed), own_rules, asked.teams)
            seats[asked.match] = seat
        seat.observe(asked.events)
        has_extras = asked.forms or asked.optional_moves or asked.clocks
        extras = (
            Extras(asked.forms, asked.optional_moves, asked.clocks, asked.out_of_turn) if has_extras else None
        )
        turn = seat.question(
            asked.seat, asked.view, asked.moves, asked.kind, asked.seconds, asked.bank_seconds, extras
        )
        try:
            move, note = seat.answer(turn)
            reply = _encode(Answer(move, note and note[: limits.NOTE_CHARACTERS]))
        except Exception as error:
            reply = _failure(explain(error))
        say(reply)
    return None


def explain(error: BaseException) -> str:
    """A traceback that begins on a line of its own, and at the first frame that is not ours, if any."""
    import traceback  # Few bots fail, and every bot's start would pay for this.

    start = error.__traceback__
    while start and start.tb_frame.f_globals.get("__name__", "").startswith(("turnhall.", "importlib.")):
        start = start.tb_next
    if start is None and not isinstance(error, SyntaxError):  # That names its file and line by itself.
        start = error.__traceback__
    return "\n" + "".join(traceback.format_exception(type(error), error, start)).rstrip()


def _failure(text: str) -> bytes:
    if len(text) > _LONGEST_ERROR:
        text = f"{text[: _LONGEST_ERROR // 2]}\n...\n{text[-_LONGEST_ERROR // 2 :]}"
    return _encode(Failure(text.encode(errors="backslashreplace").decode()))


def import_bot(file: str, own_folder: bool) -> Bot:
    """Run the file in this process, and return its function `play`, or else its class with such a method."""
    folder, name = os.path.split(file)
    _put_on_path(folder, own_folder)
    sys.argv = [file]
    spec = importlib.util.spec_from_file_location(_MODULE, file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[_MODULE] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise BotNotLoaded(f"{name} failed as it was loaded") from error
    return _find_bot(module, name)


def _put_on_path(folder: str, own_folder: bool) -> None:
    """The bot's modules come before installed ones. In a folder of its own, they come first of all.

    A lone file may lie beside somebody else's random.py, so there the standard library stays ahead.
    """
    installed = (
        at for at, entry in enumerate(sys.path) if entry.endswith(("site-packages", "dist-packages"))
    )
    sys.path.insert(0 if own_folder else next(installed, len(sys.path)), folder)
    own = {name.removesuffix(".py") for name in os.listdir(folder) if _is_module(folder, name)}  # noqa: PTH208
    own -= {"turnhall", "__main__", *(sys.builtin_module_names if own_folder else sys.stdlib_module_names)}
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        del sys.modules[name]  # This process has imported it for its own use.


def _is_module(folder: str, name: str) -> bool:
    return name.endswith(".py") or os.access(f"{folder}/{name}/__init__.py", os.F_OK)


def _find_bot(module: ModuleType, name: str) -> Bot:
    function: Any = getattr(module, "play", None)
    if _parameters(function, 1) is not None:
        if callable(beside := getattr(module, "out_of_turn", None)):
            return type("Bot", (), {"play": staticmethod(function), "out_of_turn": staticmethod(beside)})
        return function  # type: ignore[no-any-return]
    classes = dict.fromkeys(value for value in vars(module).values() if isinstance(value, type))
    players = [kind for kind in classes if callable(getattr(kind, "play", None))]
    bases = {base for kind in players for base in kind.__mro__[1:]}
    # A game's state often has a `play(move)` of its own. Each sign is used only while there is doubt.
    for sign in (
        lambda kind: _parameters(kind, 0) is not None,
        lambda kind: (_parameters(kind.play, 2) or [])[1:2] == ["turn"],
        lambda kind: kind.__module__ == _MODULE,
        lambda kind: kind not in bases,
        lambda kind: kind.__name__ == "Bot",
    ):
        players = [*filter(sign, players)] or players
    if len(players) == 1:
        return players[0]
    if players:
        found = " and ".join(kind.__name__ for kind in players)
        raise BotNotLoaded(f"{name} has {found}, each with a method play; call the one that plays Bot")
    raise BotNotLoaded(f"{name} must define a function play(turn), or a class with such a method")


def _parameters(function: Any, count: int) -> list[str] | None:
    """The names of its parameters, if it can be called with this many arguments."""
    try:
        signature = inspect.signature(function)
        signature.bind(*[None] * count)
    except TypeError:
        return None
    except ValueError:  # It is not written in Python, and does not say.
        return []
    return list(signature.parameters)
