"""The program that a child process runs for a bot that is a Python file, which is its one argument."""

import os
import sys
import traceback
from typing import BinaryIO

import msgspec

from turnhall.catalog import rules_loader
from turnhall.client.child import Answer
from turnhall.client.loading import BotNotLoaded, import_bot
from turnhall.engine.bots import Bot, BotSeat, Turn
from turnhall.engine.rng import Rng


def _take_channel() -> tuple[BinaryIO, BinaryIO]:
    """Afterwards all that the bot prints, even from C or a subprocess, goes to standard error."""
    channel = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return channel


def _serve(bot: Bot, questions: BinaryIO, answers: BinaryIO) -> None:
    seats: dict[int, tuple[BotSeat, Rng]] = {}
    for line in questions:
        fields = msgspec.json.decode(line)
        for finished in fields.pop("finished"):
            del seats[finished]
        match, rng = fields.pop("match"), Rng(fields.pop("seed"))
        if match not in seats:
            seats[match] = (
                BotSeat(
                    bot, fields["game"], fields["options"], fields["seats"], rng, rules_loader(fields["game"])
                ),
                rng,
            )
        seat, rng = seats[match]
        answers.write(msgspec.json.encode(Answer(*seat.answer(Turn(**fields, rng=rng)))) + b"\n")
        answers.flush()


def main(path: str) -> None:
    channel = _take_channel()
    try:
        _serve(import_bot(path), *channel)
    except BotNotLoaded as error:
        if error.__cause__:
            traceback.print_exception(error.__cause__)
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1])
