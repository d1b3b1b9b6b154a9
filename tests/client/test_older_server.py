"""The bot library against a server whose rooms do not say what their members can do."""

import json
import threading

import pytest
from websockets.sync.server import serve

from turnhall import Refused, random_bot
from turnhall.client import BotClient


def test_a_bot_says_that_the_server_is_too_old(server):
    room = server.guest("Ada").ask("create", "room", game="memory")
    del room["status"]
    welcome = {"type": "welcome", "protocol": 1, "player": room["members"][0], "token": "token", "rooms": []}

    def answer(socket):
        socket.recv()
        socket.send(json.dumps([welcome]))
        socket.recv()
        socket.send(json.dumps([room]))

    with serve(answer, "127.0.0.1", 0) as older:
        threading.Thread(target=older.serve_forever, daemon=True).start()
        bot = BotClient(random_bot, f"127.0.0.1:{older.socket.getsockname()[1]}")
        bot.create("memory", against="random")
        with pytest.raises(Refused, match="older Turnhall"):
            list(bot.play())
