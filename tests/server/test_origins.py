"""What --allow-origin opens to a site, and what stays shut."""

import click
import pytest

from tests.support.raw import SOCKET_IO, Raw, head
from tests.support.server import Server
from turnhall.cli.values import Origin, ticket_key

SITE, STRANGER = "https://example.org", "https://example.org.example.net"
ALLOW = "access-control-allow-origin"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    config = tmp_path_factory.mktemp("config") / "turnhall.toml"
    config.write_text('allow-origin = ["HTTPS://Example.org:443/", "http://localhost:3000"]')
    limits = {"HTTP_REQUESTS": 40, "HTTP_REQUESTS_PER_SECOND": 0.001}
    running = Server(tmp_path_factory.mktemp("server"), "--config", config, limits=limits)
    yield running
    running.close()


def ask(server, source, origin, target, method="GET", **headers):
    link = Raw(server, source)
    return link.send(head(target, method, Origin=origin, **headers)).answer(), link.headers


def test_the_site_reads_answers_and_errors_and_a_stranger_does_not(server):
    statuses = {"/api/games": 200, "/static/main.js": 200, "/api/me": 401, "/nothing": 404}
    for target, status in (statuses | {"/api/matches?limit=0": 400}).items():
        for origin, allowed in [(SITE, [SITE]), (STRANGER, None), ("null", None)]:
            found, headers = ask(server, "127.0.0.2", origin, target)
            assert (found, headers.get_all(ALLOW), headers["vary"]) == (status, allowed, "Origin")


def test_the_site_reads_a_refusal_that_never_reaches_the_application(server):
    status, headers = [ask(server, "127.0.0.3", SITE, "/api/site") for _ in range(41)][-1]
    assert (status, headers[ALLOW]) == (429, SITE)
    assert "Retry-After" in headers["access-control-expose-headers"]


def test_only_the_site_passes_a_preflight_but_nopes_routes_stay_open_to_all(server):
    asking = {"Access_Control_Request_Method": "DELETE", "Access_Control_Request_Headers": "authorization"}
    status, headers = ask(server, "127.0.0.4", SITE, "/api/tokens", "OPTIONS", **asking)
    assert (status, headers[ALLOW], headers["access-control-allow-headers"]) == (204, SITE, "authorization")
    assert "DELETE" in headers["access-control-allow-methods"]
    assert ALLOW not in ask(server, "127.0.0.4", STRANGER, "/api/tokens", "OPTIONS", **asking)[1]
    for origin in (SITE, STRANGER):
        for target, method in [("/api/auth/login", "POST"), (SOCKET_IO + "polling", "GET")]:
            for request in (method, "OPTIONS"):
                _, headers = ask(server, "127.0.0.4", origin, target, request, **asking)
                assert headers.get_all(ALLOW) == [origin]
                assert headers["access-control-allow-credentials"] == "true"


def test_the_site_reaches_a_loopback_servers_socket(server):
    assert [Raw(server).upgrade(Origin=origin) for origin in (SITE, STRANGER)] == [101, 403]


def test_only_rooms_replays_and_tournaments_may_be_framed(server):
    def framers(path):
        return server.get(path).headers["content-security-policy"].partition("frame-ancestors ")[2]

    assert {framers(path) for path in ("/r/X", "/m/X", "/t/X")} == {f"{SITE} http://localhost:3000"}
    others = ["/", "/account", "/assignments", "/a/X", "/tournaments", "/ladder", "/dev/X"]
    assert {framers(path) for path in others} == {"'none'"}


def test_an_origin_is_spelt_as_a_browser_sends_it_or_refused_with_the_cause():
    for given, spelt in {"http://A.org:80": "http://a.org", "http://[0::1]:080/": "http://[::1]"}.items():
        assert Origin().convert(given, None, None) == spelt
    causes = {
        "*": "name each site",
        "null": "name each site",
        "https://*.example.org": "name each site",
        "example.org": "begin with http",
        "https://example.org/games": "leave out the path",
        "https://a.org,https://b.org": "repeat the flag",
        "https://bücher.example": "xn--",
        "https://a.org:99999": "a port is",
        "https://a.org;script-src": "only a scheme",
    }
    for given, cause in causes.items():
        with pytest.raises(click.BadParameter, match=cause):
            Origin().convert(given, None, None)


def test_a_weak_key_is_refused_without_being_shown():
    for key in ("hunter2", "hunter2" * 9 + "\n"):
        with pytest.raises(click.BadParameter, match="at least 32 characters") as refusal:
            ticket_key(None, None, key)
        assert "hunter2" not in str(refusal.value)
