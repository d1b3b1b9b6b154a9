"""Starting a program so that it can be paused and killed together with all that it starts."""

import errno
import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import Any

from turnhall.runner.errors import BotFailed, RunnerFault
from turnhall.runner.program import Program

_NOT_RUNNABLE = (errno.ENOENT, errno.EACCES, errno.ENOEXEC)


class ProcessTree:
    """A program and its descendants, on a system without process groups. There it cannot be paused."""

    def __init__(self, program: Program, stdin: int) -> None:
        self.root = self._start(program, stdin)

    def _start(self, program: Program, stdin: int) -> subprocess.Popen[bytes]:
        command = program.command
        if isinstance(command, str):  # Windows' shell takes the slash of ./bot for a flag.
            name, space, rest = command.partition(" ")
            command = name.replace("/", os.sep) + space + rest
        # In a group of its own it does not hear Ctrl-C, which would look like a crash.
        return spawn(
            program, command, stdin, creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        )

    def pause(self) -> None:
        """Let it have no processor until `resume`."""

    def resume(self) -> None:
        """Let it run again."""

    def cpu_seconds(self) -> float:
        """The processor time that it has used, if that is watched. Raises BotFailed if it is past a limit."""
        return 0.0

    def kill(self) -> None:
        with suppress(OSError):
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(self.root.pid)], capture_output=True)
        self.root.kill()
        self.root.wait()


class ProcessGroup(ProcessTree):
    """A program in a process group of its own, which does not outlive this process."""

    def _start(self, program: Program, stdin: int) -> subprocess.Popen[bytes]:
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
            root = spawn(program, program.command, stdin, process_group=0)
        except BaseException:
            self._guard.communicate()
            raise
        self._guard.stdin.write(b"%d\n" % root.pid)
        return root

    def pause(self) -> None:
        signal_group(self.root.pid, signal.SIGSTOP)

    def resume(self) -> None:
        signal_group(self.root.pid, signal.SIGCONT)

    def kill(self) -> None:
        self._guard.communicate()
        self.root.kill()  # It may have moved to another group.
        self.root.wait()


def start_tree(program: Program, stdin: int) -> ProcessTree:
    try:
        return (ProcessGroup if hasattr(os, "killpg") else ProcessTree)(program, stdin)
    except OSError as error:
        raise cannot_start(error) from None


def spawn(program: Program, command: Sequence[str] | str, stdin: int, **how: Any) -> subprocess.Popen[bytes]:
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
    return RunnerFault(f"this machine cannot start another bot: {error.strerror}; try fewer --cores")


def signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS raises the second for a dead group.
        os.killpg(group, number)
