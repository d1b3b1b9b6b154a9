"""What a worker makes of each answer of its server."""

import asyncio

import httpx
import pytest
from click.testing import CliRunner

from turnhall.cli.worker import worker
from turnhall.engine.errors import Refused
from turnhall.protocol.jobs import Claim, Report
from turnhall.worker.http_source import HttpSource
from turnhall.worker.reporter import Dismissed

CLAIM = Claim({"memory": [1]})
NO_JOB = httpx.Response(200, content="null")


def source_that_answers(*responses, asked=None):
    waiting = list(responses)

    def answer(request):
        if asked is not None:
            asked.append((request.method, request.url.raw_path, request.content))
        if isinstance(response := waiting.pop(0), Exception):
            raise response
        return response

    transport = httpx.MockTransport(answer)
    return HttpSource(httpx.AsyncClient(base_url="http://127.0.0.1/games", transport=transport))


def test_the_routes_lie_under_the_servers_prefix():
    answers, asked = (NO_JOB, httpx.Response(200, content="zip"), httpx.Response(200, json=False)), []
    source = source_that_answers(*answers, asked=asked)
    calls = (source.claim(CLAIM), source.code("a/b", "h"), source.report("j", Report()))
    assert [asyncio.run(call) for call in calls] == [None, b"zip", False]
    assert asked == [
        ("POST", b"/games/api/worker/jobs", b'{"games":{"memory":[1]}}'),
        ("GET", b"/games/api/worker/jobs/a%2Fb/code/h", b""),
        ("POST", b"/games/api/worker/jobs/j", b"{}"),
    ]


@pytest.mark.parametrize(
    ("answer", "at_first", "later", "words"),
    [
        (httpx.Response(401, json={"detail": "revoked"}), Dismissed, Dismissed, "take this token: revoked"),
        (httpx.Response(403), Dismissed, Dismissed, "turnhall admin worker"),
        (httpx.Response(404), Dismissed, ConnectionError, "404"),
        (httpx.Response(200, content="<html>"), Dismissed, ConnectionError, "cannot be read"),
        (httpx.Response(301, headers={"location": "/new"}), Dismissed, ConnectionError, "moved to /new"),
        (httpx.Response(413), Dismissed, Refused, "413"),
        (httpx.Response(502), ConnectionError, ConnectionError, "502"),
        (httpx.ReadTimeout(""), ConnectionError, ConnectionError, "ReadTimeout"),
    ],
)
def test_only_a_wrong_token_or_address_ends_a_worker(answer, at_first, later, words):
    source = source_that_answers(answer, NO_JOB, answer)
    with pytest.raises(at_first, match=words):
        asyncio.run(source.claim(CLAIM))
    asyncio.run(source.claim(CLAIM))
    with pytest.raises(later, match=words):
        asyncio.run(source.claim(CLAIM))


def test_without_bubblewrap_the_command_ends_with_the_remedy():
    result = CliRunner().invoke(worker, ["--url", "127.0.0.1:0", "--token", "t"], env={"PATH": ""})
    assert result.exit_code == 1
    assert "apt install bubblewrap" in result.stderr
    assert "--trust" not in result.stderr


@pytest.mark.parametrize("token", ["", "a\nb"])
def test_a_token_that_cannot_be_sent_is_refused(token):
    result = CliRunner().invoke(worker, ["--url", "127.0.0.1:0", "--token", token], env={"PATH": ""})
    assert (result.exit_code, "--token" in result.stderr) == (2, True)
