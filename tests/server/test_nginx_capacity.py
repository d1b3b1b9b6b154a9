"""The deployment examples in the real nginx, with more players than its usual limits allow."""

import re
import resource
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from tests.support.proxy import wait_for_nginx
from tests.support.raw import Raw
from tests.support.services import free_port, program
from turnhall import limits

DEPLOY = Path(__file__).parents[2] / "examples" / "deploy"
PLAYERS = 600
"""Each takes two of Debian's 768 connections, and two of the 1,024 files that a service may open at first."""


def debian():
    """The main file with the site in it, without TLS, and how many servers it has."""
    site = re.sub(r" *ssl_certificate.*\n", "", (DEPLOY / "nginx.conf").read_text())
    main = (DEPLOY / "nginx-main.conf").read_text().replace("include /etc/nginx/conf.d/*.conf;", site)
    return main.replace("location /games/", "location /"), 1


def compose():
    project = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
    text, balancer = (
        project["configs"]["balancer"]["content"].replace("$$", "$"),
        project["services"]["balancer"],
    )
    assert balancer["configs"][0]["target"] == "/etc/nginx/nginx.conf"
    assert balancer["ulimits"]["nofile"] >= setting(text, "worker_rlimit_nofile")
    return text, project["services"]["node"]["deploy"]["replicas"]


def setting(text, name):
    return int(re.search(rf"{name} (\d+);", text)[1])


@contextmanager
def one_worker(folder, text, server):
    """Only the ports and what belongs to the machine are replaced."""
    port, most_files = free_port(), resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    for shipped, ours in {
        r"(?m)^\s*(user|pid|error_log|access_log|include) .*": "",
        "worker_processes auto": f"worker_processes 1; daemon off; pid {folder}/nginx.pid",
        r"(?<=worker_rlimit_nofile )\d+": str(min(setting(text, "worker_rlimit_nofile"), most_files)),
        r"(?m)^http {": "http { access_log off;"
        + "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds),
        "listen (443 ssl|80)": f"listen 127.0.0.1:{port}",
        r"server (127\.0\.0\.1|node):4040": f"server 127.0.0.1:{server.port}",
    }.items():
        text, count = re.subn(shipped, ours, text)
        assert count, shipped
    (folder / "nginx.conf").write_text(text)
    log = folder / "nginx.log"
    command = [program("nginx"), "-e", log, "-p", folder, "-c", folder / "nginx.conf"]
    with subprocess.Popen(["sh", "-c", 'ulimit -Sn 1024 && exec "$@"', "sh", *command]) as process:
        try:
            wait_for_nginx(process, port, log)
            yield port
        finally:
            process.terminate()


@pytest.mark.parametrize("example", [debian, compose])
def test_one_worker_has_room_for_every_player(start_server, tmp_path, example):
    text, servers = example()
    # nginx begins to close idle connections once fewer than a sixteenth are free.
    assert setting(text, "worker_connections") * 15 / 16 > 2 * servers * limits.CONNECTIONS
    assert setting(text, "worker_rlimit_nofile") > setting(text, "worker_connections")

    server = start_server("--proxy", "127.0.0.1")
    with one_worker(tmp_path, text, server) as port:
        assert [Raw(server, port=port).upgrade() for _ in range(PLAYERS)] == [101] * PLAYERS
        assert server.figures()["turnhall_connections"] >= PLAYERS
