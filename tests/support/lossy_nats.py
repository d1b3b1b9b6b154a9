"""Stands between a cluster and the tests' NATS server, and loses some of what is published."""

import random
import socket
import socketserver
import threading
from contextlib import suppress

from tests.support.services import PASSWORD, free_port


class LossyNats(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, nats, loss=0.0):
        super().__init__(("127.0.0.1", free_port()), _Pipe)
        self.url = f"nats://turnhall:{PASSWORD}@127.0.0.1:{self.server_address[1]}"
        self.loss, self.lost = loss, 0
        self.cut = False
        """Whether it ends every connection."""
        self.upstream, self.rng = ("127.0.0.1", nats.port), random.Random(1)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Pipe(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        proxy = self.server
        if proxy.cut:
            return
        with suppress(OSError), socket.create_connection(proxy.upstream) as upstream:
            upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pass_back, args=[upstream], daemon=True).start()
            while (line := self.rfile.readline()) and not proxy.cut:
                if line.startswith(b"PUB"):
                    line += self.rfile.read(int(line.split()[-1]) + 2)
                    if proxy.rng.random() < proxy.loss:
                        proxy.lost += 1
                        continue
                upstream.sendall(line)
            upstream.shutdown(socket.SHUT_RDWR)

    def _pass_back(self, upstream):
        with suppress(OSError):
            while data := upstream.recv(65536):
                self.connection.sendall(data)
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
