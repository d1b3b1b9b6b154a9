"""A mistake in naming a bot, a bot's own fault and the runner's fault are different exceptions."""

from turnhall.engine.bots import BotFault


class BotNotLoaded(BotFault):
    """A bot cannot be loaded, and the message says why. If the bot's own code failed, that is the cause."""


class BotFailed(BotFault):
    """A bot's process has misbehaved, and the message says how."""


class RunnerFault(Exception):
    """The machine or the runner has failed. Play stops, and no bot loses anything by it."""


class EndpointFailed(RunnerFault):
    """A language model's endpoint gives no answer. The message says why, and never has the key."""


class CannotConfine(RunnerFault):
    """This machine cannot make a sandbox."""
