"""Bots outside the server: playing online, and simulating offline."""

from turnhall.client.online import BotClient
from turnhall.client.plans import Finished

__all__ = ["BotClient", "Finished"]
