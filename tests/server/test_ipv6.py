"""`--host ::` means every address, of both kinds."""

import re
import socket

import pytest

from tests.support.raw import Raw
from tests.support.server import PATIENCE, turnhall


@pytest.fixture
def loopbacks():
    """IPv6 is often off in a container, where :: can still be bound."""
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return ["127.0.0.1"]
    return ["127.0.0.1", "::1"]


@pytest.mark.parametrize("host", ["::", "::0"])
def test_every_port_takes_both_kinds_of_client(start_server, loopbacks, host):
    server = start_server("--host", host, limits={"CONNECTIONS_FROM_ONE_ADDRESS": 8})
    ports = [server.port, *map(int, re.findall(r" on port (\d+)", server.banner))]
    assert len(ports) == 5
    for port in ports:
        for address in loopbacks:
            socket.create_connection((address, port), PATIENCE).close()
    assert turnhall("admin", "organiser", "Olga", "--data", server.data).returncode == 0

    # As IPv6 addresses, all IPv4 clients would be in one /64 and share its limits.
    assert [Raw(server, "127.0.0.2").upgrade() for _ in range(9)] == [101] * 8 + [429]
    assert Raw(server, "127.0.0.3").upgrade() == 101
    assert server.log == server.banner
