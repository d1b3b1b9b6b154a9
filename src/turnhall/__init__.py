"""Everything that the author of a game or a bot needs. Importing it loads nothing of the server."""

from turnhall.engine.bots import Bot, Explained, Turn, random_bot
from turnhall.engine.commands import Control, Extend, Pause, Resume
from turnhall.engine.errors import GameFault, Refused
from turnhall.engine.forms import Between, Form
from turnhall.engine.game import Event, Game
from turnhall.engine.numbering import Numbering
from turnhall.engine.offline import OfflineMatch
from turnhall.engine.options import Options, Seconds, SpareSeconds
from turnhall.engine.result import Result
from turnhall.engine.rng import Rng
from turnhall.engine.seen import Seen
from turnhall.engine.text import TextBoard
from turnhall.engine.world import World

__all__ = [
    "Between",
    "Bot",
    "Control",
    "Event",
    "Explained",
    "Extend",
    "Form",
    "Game",
    "GameFault",
    "Numbering",
    "OfflineMatch",
    "Options",
    "Pause",
    "Refused",
    "Result",
    "Resume",
    "Rng",
    "Seconds",
    "Seen",
    "SpareSeconds",
    "TextBoard",
    "Turn",
    "World",
    "random_bot",
]
