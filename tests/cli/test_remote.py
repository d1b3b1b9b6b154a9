"""What the commands print when a server's answer is not what they expect."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from turnhall.cli import main


def list_workers(status, media_type, body):
    """Runs `turnhall admin workers` against a server that gives this one answer."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(status)
            self.send_header("content-type", media_type)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        return CliRunner().invoke(main, ["admin", "workers", "--url", f"127.0.0.1:{server.server_port}"])


@pytest.mark.parametrize(
    ("status", "media_type", "body", "message"),
    [
        (200, "text/html", b"<!DOCTYPE html>", "does not answer as Turnhall does"),
        (404, "application/json", b'["not found"]', "answered 404"),
        (400, "application/json", b"", "answered 400"),
        (422, "application/json", b'{"detail": [{"msg": "bad"}]}', "answered 422"),
    ],
)
def test_the_address_of_another_web_server_gets_a_plain_error(status, media_type, body, message):
    run = list_workers(status, media_type, body)
    assert (run.exit_code, message in run.stderr) == (1, True), run.exception


def test_a_tables_cell_cannot_command_the_terminal():
    run = list_workers(200, "application/json", rb'[{"name": "a\u001b]0;title\u009b", "jobs": 0}]')
    assert "a?]0;title?" in run.stdout
