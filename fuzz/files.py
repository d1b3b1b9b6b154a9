"""The files that people hand to Turnhall: word lists, rosters, settings and exported matches."""

import click
import msgspec
from click.testing import CliRunner

from fuzz.harness import GAMES, SCRATCH
from fuzz.rules import SHORT_MATCHES
from fuzz.target import Target
from turnhall import OfflineMatch, limits, random_bot
from turnhall.catalog import installed_games
from turnhall.cli.replay import replay
from turnhall.cli.serve import serve
from turnhall.cli.settings import Settings, take
from turnhall.common.user_text import clean_line, name_key
from turnhall.engine.commands import Extend, Leave, Pause, Resume
from turnhall.engine.export import ExportedMatch, Named
from turnhall.engine.log import describe
from turnhall.games.hangman.letters import characters
from turnhall.hall.accounts.roster import RosterSource, read_roster
from turnhall.hall.accounts.roster_remarks import BadRoster


def _saved(data):
    (SCRATCH / "input").write_bytes(data)
    return str(SCRATCH / "input")


def _word_list(data):
    """Every word that is accepted can be played, and won by one who knows it."""
    hangman = GAMES["hangman"]
    try:
        words = hangman.read_list("pl", data.decode(errors="replace"))
    except ValueError as refusal:
        if not str(refusal).startswith(("line ", "the list has no words")):
            raise
        return False
    assert hangman.read_list("pl", "\n".join(words)) == words
    for word in words[:5]:
        offline = OfflineMatch(hangman, 1, {"setter": "server", "language": "pl"}, lists={"pl": [word]})
        for at, character in enumerate(characters(word)):
            if not offline.view(0)["mask"][at]:
                offline.move(0, character)
        assert offline.result, "the word is not solved by its own letters"
    return True


def _roster(data):
    roster = read_roster(RosterSource(data.decode(errors="replace")))
    if roster.faults:
        assert len(BadRoster(roster.faults).message) <= 4_000
        return False
    rows = roster.rows
    assert len({name_key(row.username) for row in rows}) == len(rows)
    for row in rows:
        assert row.username == clean_line(row.username, "", limits.ROSTER_USERNAME_CHARACTERS)
        assert "\0" not in row.firstname + row.lastname + row.pseudonym
    return True


def _config(data):
    """The settings are only read: nothing is opened or bound by them."""
    try:
        given = serve.make_context("serve", ["--config", _saved(data)]).params
    except click.BadParameter:
        return False
    assert not any("\0" in str(value) or value != value for value in given.values())
    take(Settings, given).data.expanduser()
    return True


_CONFIG = """\
host = "127.0.0.1"
port = 4040
data = "~/turnhall"
lan = false
public-url = "https://example.org/games"
proxy = ["127.0.0.1", "::1/128"]
list = "hangman.en=words.txt"
absence_seconds = 1.5
guest_days = 90
metrics_token = "sesame"
log_format = "json"
hangman_port = "off"
memory_port = 0
memory_pause = 0.1
nope_dialect = "deployed"
"""


def _exported_match(data):
    path, shown = _saved(data), True
    for arguments in (["--verify"], ["--seat", "0"], ["--step", "2"]):
        ran = CliRunner().invoke(replay, [path, *arguments], catch_exceptions=False)
        assert "Traceback" not in ran.output, ran.output.splitlines()[-2]
        assert "\x1b" not in ran.output, "a file can steer the terminal"
        shown &= ran.exit_code == 0
    return shown


def _exported_seeds():
    seeds = []
    for name, rules in installed_games().items():
        offline = OfflineMatch(rules, options=SHORT_MATCHES[name] | _BY_SERVER.get(name, {}), seed="seed")
        match = offline.match
        for command in (Pause(), Resume(), Extend(1.5)) if name != "werewolf" else ():
            offline.apply(command)
        offline.tick()
        if name == "nope":  # a whole match is long
            offline.move(offline.awaited[0], offline.moves(offline.awaited[0])[0], "why")
            offline.apply(Leave(0))
        result = offline.play_out([random_bot] * match.setup.seats)
        players = [Named(f"Player {seat}") for seat in range(match.setup.seats)]
        exported = ExportedMatch(players, result, match.setup, [*map(describe, match.log.entries())])
        seeds.append(msgspec.json.encode(exported).decode())
    return seeds


_BY_SERVER = {"hangman": {"setter": "server"}}
_ROSTERS = [
    'username,firstname,lastname,pseudonym\nada,Ada,"King, of Lovelace",Countess\nbob,Bob,Ross,\n',
    "\ufeffKlasa 3b\r\nImię;Nazwisko;Nick (publiczny)\r\nZofia;Żak;zz\r\n---\r\nJan;Kot;\r\n",
    "Nome\tApelido\tSobrenome\nJoão\tJota\tSilva\n",
    "| 姓名 | 昵称 |\n|---|---|\n| 李雷 | 雷 |\n",
]
TARGETS = {
    "word-list": Target(_word_list, lambda: ["\ufeffżółw\r\nKot w  butach\n\nStraße\nσοφός\nrock'n'roll\n"]),
    "roster": Target(_roster, lambda: _ROSTERS),
    "config": Target(_config, lambda: [_CONFIG]),
    "replay": Target(_exported_match, _exported_seeds),
}
