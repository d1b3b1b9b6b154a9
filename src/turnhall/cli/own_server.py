"""A server that one command starts for itself: no gateway but the native one."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import click


@contextmanager
def own_server(data: str | None = None, port: int = 0) -> Iterator[str]:
    """Yields its address. It also stops if this process is killed, as its input then ends."""
    with (
        tempfile.TemporaryDirectory(prefix="turnhall-") as scratch,
        subprocess.Popen(
            [sys.executable, "-m", __name__, data or scratch, str(port)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as server,
    ):
        assert server.stdout is not None
        banner = server.stdout.readline()
        if not banner:
            raise click.ClickException("a local server could not be started")
        try:
            yield banner.split()[-1]
        finally:
            server.communicate()


if __name__ == "__main__":
    import logging
    import os
    import signal
    import threading
    from pathlib import Path

    from turnhall.cli.server import run_server
    from turnhall.cli.settings import Settings

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    logging.basicConfig(format="%(message)s")
    threading.Thread(target=stop_with_parent, daemon=True).start()
    try:
        run_server(Settings(data=Path(sys.argv[1]), port=int(sys.argv[2]), rate_limits=False), [])
    except click.ClickException as error:
        sys.exit(error.format_message())
