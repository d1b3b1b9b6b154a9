"""Starting a program so that it can be paused and killed together with all that it starts."""

import errno
import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

from turnhall.runner.errors import BotFailed, RunnerFault
from turnhall.runner.program import Program
from turnhall.runner.stopwatch import Threads, threads_of

_NOT_RUNNABLE = (errno.ENOENT, errno.EACCES, errno.ENOEXEC)
_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM)


class ProcessTree:
    """A program and its descendants, on a system without process groups. There it cannot be paused."""

    go_ahead = b""
    """What must be sent before the program starts."""

    def __init__(self, program: Program, stdin: int) -> None:
        command = program.command
        if isinstance(command, str):  # Windows' shell takes the slash of ./bot for a flag.
            name, space, rest = command.partition(" ")
            command = name.replace("/", os.sep) + space + rest
        # In a group of its own it does not hear Ctrl-C, which would look like a crash.
        flags = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        self.root = _spawn(program, command, stdin, creationflags=flags)

    def pause(self) -> None:
        """Let it have no processor until `resume`."""

    def resume(self) -> None:
        """Let it run again."""

    def cpu_seconds(self) -> float:
        """The processor time that it has used, if that is watched. Raises BotFailed if it is past a limit."""
        return 0.0

    def threads(self) -> Threads:
        """Those of its threads that can be watched."""
        return {}

    def keep_built(self) -> None:
        """Keep the files of a build that has succeeded, unless it has written them in place."""

    def kill(self) -> None:
        with suppress(OSError):
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(self.root.pid)], capture_output=True)
        self.root.kill()
        self.root.wait()


class ProcessGroup(ProcessTree):
    """A program in a process group of its own, which does not outlive this process."""

    def __init__(self, program: Program, stdin: int, **how: Any) -> None:
        # The guard is told the group, and kills it when its input closes. That covers even `kill -9` of us.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", 'read group && { read _; kill -s KILL -- "-$group"; }'],
            bufsize=0,
            stdin=PIPE,
            stderr=DEVNULL,
            process_group=0,
        )
        assert self._guard.stdin is not None
        try:
            self.root = _spawn(program, program.command, stdin, **{"process_group": 0, **how})
        except BaseException:
            self._guard.communicate()
            raise
        self._guard.stdin.write(b"%d\n" % self.root.pid)

    def pause(self) -> None:
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS raises the second for a dead group.
            os.killpg(self.root.pid, number)

    def cpu_seconds(self) -> float:
        try:
            return cpu_seconds_in(Path(f"/proc/{self.root.pid}/stat").read_bytes())
        except (FileNotFoundError, ProcessLookupError):  # It has ended, or this is not Linux.
            return 0.0

    def threads(self) -> Threads:
        return threads_of([str(self.root.pid)])

    def kill(self) -> None:
        self._guard.communicate()
        self.root.kill()  # It may have moved to another group.
        self.root.wait()


def start_tree(program: Program, stdin: int) -> ProcessTree:
    if program.confinement:
        from turnhall.runner.sandbox.tree import Sandbox  # It imports what only Linux has.

        return Sandbox(program, stdin)
    return (ProcessGroup if hasattr(os, "killpg") else ProcessTree)(program, stdin)


def cpu_seconds_in(stat: bytes) -> float:
    """The time of a process and of the children that it has waited for, from its `stat` in /proc."""
    return sum(map(int, stat.rpartition(b")")[2].split()[11:15])) / os.sysconf("SC_CLK_TCK")


def _spawn(program: Program, command: Sequence[str] | str, stdin: int, **how: Any) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            command,
            bufsize=0,
            stdin=stdin,
            stdout=PIPE,
            stderr=PIPE,
            shell=isinstance(command, str),
            cwd=program.folder,
            env=program.environment,
            **how,
        )
    except OSError as error:
        if error.errno in _NOT_RUNNABLE:
            raise BotFailed(f"it could not be started: {error}") from None
        raise


def cannot_start(error: OSError) -> RunnerFault:
    remedy = "; try fewer --cores" if error.errno in _SHORTAGES else ""
    return RunnerFault(f"this machine cannot start another bot: {error}{remedy}")
