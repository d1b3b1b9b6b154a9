"""A server that one command starts for itself, with no gateway but the native one."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from turnhall.cli.output import escape_unprintable

_STOP_SECONDS = 3


@contextmanager
def own_server(data: str | None = None, port: int = 0) -> Iterator[str]:
    """Start a server and yield its URL.

    It stops when its input ends, and so also if this process is killed.
    """
    with tempfile.TemporaryDirectory(prefix="turnhall-") as scratch:
        command = [sys.executable, "-u", "-P", "-m", __name__, data or scratch, str(port)]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, start_new_session=True) as server:
            assert server.stdout is not None
            url = server.stdout.readline().strip()
            if not url:
                raise click.ClickException("a local server could not be started")
            yield url


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_STOP_SECONDS)
    # A game's code is in an endless loop, and the author should not have to wait for the watchdog.
    os._exit(1)


def _serve(data: str, port: str) -> None:
    to_parent = os.dup(1)
    os.dup2(2, 1)  # An author should see what their game prints.
    escape_unprintable()
    threading.Thread(target=_stop_with_parent, daemon=True).start()

    from turnhall.cli.server.run import run_server
    from turnhall.cli.settings import Settings

    def announce(_settings: Settings, bound: int, _notices: list[str]) -> None:
        os.write(to_parent, f"http://127.0.0.1:{bound}\n".encode())

    try:
        settings = Settings(data=Path(data), port=int(port), rate_limits=False)
        run_server(settings, [], announce, fingerprints=False)
    except click.ClickException as error:
        sys.exit(error.format_message())


if __name__ == "__main__":
    _serve(*sys.argv[1:])
