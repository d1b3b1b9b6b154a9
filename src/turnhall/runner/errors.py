"""A mistake in naming a bot, a bot's own fault and the runner's fault are different exceptions."""


class BotNotLoaded(Exception):
    """A bot cannot be loaded, and the message says why. If the bot's own code failed, that is the cause."""


class BotFailed(Exception):
    """A bot's process has misbehaved. The message says how, so no traceback of ours is needed."""


class RunnerFault(Exception):
    """The machine or the runner has failed. Play stops, and no bot loses anything by it."""


class CannotConfine(RunnerFault):
    """This machine cannot make a sandbox."""
