"""Starts `turnhall` by forking a process that has already imported the server, as a forkserver does.

Imports are four fifths of a server's start, and the tests start hundreds. What is forked is still a process
of its own, which runs `python -m turnhall` from its first line. A template holds modules and nothing else.

A fork has its template's hash seed. So there are several templates, and a server never restarts from the
one that it last had: rules that depend on the order of a set must still fail to replay.
"""

import gc
import importlib
import itertools
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("turnhall.cluster", "turnhall.games", "turnhall.gateways", "turnhall.store")
_READ_WHEN_RUNNING = ("TURNHALL_", "PYTEST_", "PYTHONPATH")


class Templates:
    def __init__(self, plugins):
        self._paths = ("", str(plugins))
        self._variables = _read_at_start(os.environ)
        self._numbers = itertools.cycle(range(3))
        self._running = {}
        self._lock = threading.Lock()

    def suit(self, variables):
        """Any other variable, or a `sitecustomize` on the path, might have changed what was imported."""
        return variables["PYTHONPATH"] in self._paths and _read_at_start(variables) == self._variables

    def start(self, arguments, variables, log, previous):
        """`previous` is the process that this one replaces, if any."""
        with self._lock:
            number = next(each for each in self._numbers if each != getattr(previous, "template", None))
            if number not in self._running:
                self._running[number] = self._new_template()
        request = {"arguments": arguments, "variables": variables, "folder": str(Path.cwd())}
        return Forked(number, self._running[number][0], request, log)

    def close(self):
        for requests, process in self._running.values():
            requests.close()
            process.kill()
            process.wait()

    def _new_template(self):
        ours, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-m", __name__]
            streams = {"stdin": theirs, "stdout": subprocess.DEVNULL}
            return ours, subprocess.Popen(command, env=self._variables, cwd=ROOT, **streams)


class Forked:
    """As much of `subprocess.Popen` as a server needs."""

    def __init__(self, template, requests, request, log):
        self.template, self.returncode = template, None
        ours, theirs = socket.socketpair()
        stdin, typed = os.pipe()
        self.stdin = os.fdopen(typed, "wb")
        with theirs:
            socket.send_fds(requests, [b"."], [theirs.fileno(), stdin, log.fileno()])
        os.close(stdin)
        with ours:
            ours.sendall(json.dumps(request).encode() + b"\n")
            self._news = ours.makefile("rb", buffering=0)
        self.pid = int(self._news.readline())

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def wait(self, timeout=None):
        if self.returncode is None:
            news = select.poll()
            news.register(self._news, select.POLLIN)
            if not news.poll(None if timeout is None else 1000 * timeout):
                raise subprocess.TimeoutExpired("turnhall", timeout)
            with self._news:
                self.returncode = int(self._news.readline())
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _read_at_start(variables):
    return {name: value for name, value in variables.items() if not name.startswith(_READ_WHEN_RUNNING)}


def _preload():
    gc.disable()
    importlib.import_module("turnhall.cli.server.run")
    for package in map(importlib.import_module, PACKAGES):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    gc.freeze()
    gc.enable()


def _fork_on_request():
    """Returns only in a new server, with the three descriptors of its request."""
    requests = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(requests, 1, 3)[1]:
        if os.fork() == 0:
            requests.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            if pid := os.fork():
                _report_on(pid, *descriptors)
            return descriptors
        for descriptor in descriptors:
            os.close(descriptor)
    sys.exit()


def _report_on(pid, news, stdin, _log):
    """Only a parent can learn how a process ended, so each server has one that does nothing else."""
    try:
        os.close(stdin)
        os.write(news, b"%d\n" % pid)
        os.write(news, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    finally:
        os._exit(0)


def _run_turnhall(news, stdin, log):
    with os.fdopen(news) as file:
        request = json.loads(file.readline())
    for standard, descriptor in enumerate((stdin, log, log)):
        os.dup2(descriptor, standard)
    os.close(stdin)
    os.close(log)
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["variables"])
    sys.path[:1] = filter(None, [request["folder"], os.environ["PYTHONPATH"]])
    sys.argv[1:] = request["arguments"]
    sys.orig_argv[1:] = ["-m", "turnhall", *request["arguments"]]  # A node starts afresh with these.
    runpy.run_module("turnhall", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _preload()
    _run_turnhall(*_fork_on_request())
