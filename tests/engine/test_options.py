import json

import pytest

from turnhall import OfflineMatch, Refused
from turnhall.catalog import installed_games
from turnhall.engine.options import options_schema

GAMES = installed_games()


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("memory", {"move_seconds": 0}, "move_seconds must be a number from 0.01 up to 2592000, not 0"),
        ("memory", {"side": "6"}, "side must be a whole number from 2 up to 10 in steps of 2, not '6'"),
        ("memory", {"size": 6}, "unknown option 'size'; there are: move_seconds, side, faces"),
        ("nope", {"rules": "house"}, "rules must be one of boxed, contest, not 'house'"),
        ("werewolf", {"deck": "all"}, "deck must be a list"),
    ],
)
def test_a_bad_option_is_refused_with_what_is_allowed(game, options, message):
    with pytest.raises(Refused) as raised:
        OfflineMatch(GAMES[game], options=options)
    assert message in raised.value.message


def test_a_bad_table_size_is_refused_with_what_is_allowed():
    with pytest.raises(Refused, match="takes from 1 up to 8 players, not 9"):
        OfflineMatch(GAMES["memory"], 9)


@pytest.mark.parametrize("game", GAMES)
def test_a_schema_stands_alone_and_describes_every_option(game):
    schema = options_schema(GAMES[game].options_type)
    assert "$ref" not in json.dumps(schema)
    assert "move_seconds" in schema["properties"]
    assert all({"description", "default"} <= option.keys() for option in schema["properties"].values())
