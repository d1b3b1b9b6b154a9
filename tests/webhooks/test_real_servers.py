"""Webhooks from real server processes, which are killed and stopped."""

import json
from base64 import b64encode

import pytest
from click.testing import CliRunner

from tests.support.server import wait_until
from tests.support.services import query
from tests.webhooks.site import SECRET
from turnhall import limits
from turnhall.cli.serve import serve


@pytest.fixture
def start(monkeypatch):
    """Runs `serve` in this process, for a start that is refused."""
    monkeypatch.setattr("gc.disable", lambda: None)
    monkeypatch.setattr("turnhall.cli.server.run.configure_logs", lambda *_: None)
    return lambda folder, *flags: CliRunner().invoke(serve, [*flags, "--data", folder / "data"])


def finish_a_match(server):
    first, second = server.table("memory")
    second.ask("resign", "update", match=second.update["match"])
    return first.until("result")["match"]


def test_a_result_outlasts_a_kill_a_stop_and_a_site_that_hangs(start_server, site):
    site.hang()
    url = site.url.replace("//", "//login:hunter2@") + "/hooks?key=sesame"
    server = start_server("--webhook", url, "--log-level", "info", TURNHALL_WEBHOOK_SECRET=SECRET)
    match = finish_a_match(server)
    (first,) = site.wait_for(1)
    assert first.path == "/hooks?key=sesame"
    assert first.headers["authorization"] == "Basic " + b64encode(b"login:hunter2").decode()
    assert first.headers["content-type"] == "application/json"
    assert first.event["type"] == "match.finished"
    assert first.event["data"]["url"] == f"{server.url}/m/{match}"

    server.restart()
    assert site.wait_for(2)[1][::2] == first[::2]
    assert site.requests[1].id == first.id
    later = finish_a_match(server)
    site.wait_for(3)
    site.answer_with(500)
    finish_a_match(server)
    wait_until(lambda: "has not taken a match.finished event: it answered 500" in server.log)
    assert server.figures()["turnhall_webhook_failing"] == 1
    shown = server.metrics()
    server.process.terminate()
    assert server.process.wait(limits.WEBHOOK_SECONDS / 2) == 0

    site.answer_with(200)
    server.restart("--webhook", f"{site.url}/moved")
    wait_until(lambda: server.figures()["turnhall_webhook_delivered_total"] == 3)
    moved = {request.event["data"]["match"] for request in site.requests if request.path == "/moved"}
    assert moved > {match, later}
    wait_until(lambda: server.figures()["turnhall_webhook_waiting"] == 0)
    for private in ("hunter2", "sesame", SECRET.removeprefix("whsec_"), "Traceback"):
        assert private not in server.log + shown


def test_a_cluster_sends_once_and_its_events_outlast_their_node(start_cluster, postgres, site):
    database = postgres.new_database()
    nodes = start_cluster("--webhook", site.url, "--webhook-secret", SECRET, database=database, size=2)
    other, coordinator = sorted(nodes, key=lambda node: node.figures()["turnhall_office"])
    matches = [finish_a_match(node) for node in nodes]
    site.wait_for(2)
    wait_until(lambda: not query(database, "SELECT FROM webhook_events"))
    site.hang()
    matches.append(finish_a_match(coordinator))
    assert sorted(request.event["data"]["match"] for request in site.wait_for(3)) == sorted(matches)
    site.answer_with(204)
    coordinator.kill()
    assert site.wait_for(4)[3].id == site.requests[2].id
    wait_until(lambda: other.figures()["turnhall_webhook_delivered_total"] == 1)


@pytest.mark.parametrize(
    ("url", "secret", "problem"),
    [
        ("https://example.org/sesame", "", "needs --webhook-secret"),
        ("https://example.org/sesame", SECRET.removeprefix("whsec_"), "openssl rand"),
        ("https://example.org/sesame", "whsec_sesame12", "24 to 64"),
        ("https://example.org/sesame", "whsec_" + "sesame12" * 11, "24 to 64"),
        ("https://example.org/sesame", SECRET.replace("A", "é"), "in base64"),
        ("example.org/sesame", SECRET, "must be a URL"),
        ("ftp://example.org/sesame", SECRET, "must be a URL"),
        ("https:///sesame", SECRET, "must be a URL"),
        ("https://example.org:99999/sesame", SECRET, "must be a URL"),
        ("https://login:sesame#@example.org/", SECRET, "must be a URL"),
        ("https://example.org/open sesame", SECRET, "must be a URL"),
    ],
)
def test_a_bad_setting_stops_the_start_and_is_not_shown(url, secret, problem, tmp_path, start):
    config = tmp_path / "turnhall.toml"
    config.write_text(f"webhook = {json.dumps(url)}\nwebhook_secret = {json.dumps(secret)}")
    refused = start(tmp_path, "--config", config)
    assert refused.exit_code == 2
    assert problem in refused.output
    assert "sesame" not in refused.output
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "HTTPS_PROXY"])
def test_a_bad_variable_stops_the_start_too(variable, tmp_path, start, monkeypatch):
    monkeypatch.delenv(variable.lower(), raising=False)
    monkeypatch.setenv(variable, "ftp://login:sesame@127.0.0.1")
    refused = start(tmp_path, "--webhook", "https://example.org", "--webhook-secret", SECRET)
    assert variable in refused.output
    assert "sesame" not in refused.output
