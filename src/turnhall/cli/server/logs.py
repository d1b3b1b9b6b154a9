"""The server's log, on standard error: lines for people, or one JSON object each for a collector."""

import logging


def configure_logs(level: str, log_format: str) -> None:
    """Set the level of our own loggers only, since libraries log paths and packets below a warning."""
    logging.getLogger("turnhall").setLevel(level.upper())
    if log_format == "json":
        from pythonjsonlogger.msgspec import MsgspecFormatter

        names = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
        handler = logging.StreamHandler()
        handler.setFormatter(
            MsgspecFormatter("%(levelname)s %(name)s %(message)s", rename_fields=names, timestamp="time")
        )
        logging.basicConfig(handlers=[handler], force=True)
