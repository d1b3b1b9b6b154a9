"""Failures that send no error: a database that hangs, and a node that dies between saving and showing."""

import socket
import socketserver
import threading
import time
from contextlib import closing, suppress

from tests.support import tables
from tests.support.server import ailing, wait_until
from tests.support.services import query


class HangingProxy(socketserver.ThreadingTCPServer):
    """Stands before a port. While `flowing` is clear, its connections stay open and pass nothing on."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Pipe)
        self.upstream, self.port = ("127.0.0.1", port), self.server_address[1]
        self.flowing = threading.Event()
        self.flowing.set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.flowing.set()
        self.shutdown()
        self.server_close()


class _Pipe(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(self.server.upstream) as upstream:
            threading.Thread(target=self._pump, args=[upstream, self.request], daemon=True).start()
            self._pump(self.request, upstream)

    def _pump(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                self.server.flowing.wait()
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


def test_health_fails_within_five_seconds_of_postgres_hanging_and_comes_back(start_cluster, postgres):
    with closing(HangingProxy(postgres.port)) as proxy:
        url = postgres.new_database().replace(f":{postgres.port}/", f":{proxy.port}/")
        (node,) = start_cluster(database=url, size=1)
        player, _ = node.table("memory")
        proxy.flowing.clear()
        began = time.monotonic()
        assert node.get("/healthz").status_code == 503
        assert time.monotonic() - began < 5
        player.answer(0)
        wait_until(lambda: "The store does not answer" in node.log)
        assert node.figures()["turnhall_store_failing"] == 1
        proxy.flowing.set()
        assert player.until("ack")["ack"] == 1
        wait_until(lambda: node.get("/healthz").is_success)


def test_players_on_both_nodes_get_a_rated_result_that_its_owner_saved_and_never_sent(start_cluster):
    cluster = start_cluster(size=2, **ailing("death_after_a_rated_end"))
    rows = tables.enrol(cluster[0], 2)
    players = [node.connect().hello(token=row["token"]) for node, row in zip(cluster, rows, strict=True)]
    tables.start_tournament(cluster[0], rows, game="memory")
    match_id, _ = (player.expect("update")["match"] for player in players)
    players[0].send("resign", match=match_id)
    wait_until(lambda: len(cluster.running()) == 1, "the owner to die")
    (heir,) = cluster.running()
    result = heir.get(f"/api/matches/{match_id}").json()["result"]
    for node, player in zip(cluster, players, strict=True):
        client = player if node is heir else heir.rejoin(player)
        assert client.expect("left")["code"] == player.code
        last = client.update
        assert (last["match"], last.get("result"), last["seat"]) == (match_id, result, player.update["seat"])
        assert last["view"]["board"] == player.update["view"]["board"]
    wait_until(lambda: not query(cluster.database, "SELECT FROM untold_ends"), "the debt to be struck off")
