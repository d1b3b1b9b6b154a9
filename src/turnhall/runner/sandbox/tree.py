"""One run of a program under bubblewrap.

It starts in three steps, so that a failure of the sandbox is never taken for the bot's:

1. Bubblewrap makes the namespaces, and tells us the id of its first process in them.
2. A shell in the finished sandbox prints an empty line. We open what we are going to watch.
3. The shell reads a line, and becomes the bot.

A sandbox that root starts would still be root to the kernel, which counts none of root's processes, and lets
it change such things as /dev/null. So there the bot becomes `nobody`, who may read all that is mounted.
"""

import json
import os
import resource
import shutil
import signal
import subprocess
from contextlib import ExitStack, suppress
from functools import cache
from io import FileIO
from pathlib import Path
from select import select

from turnhall import limits
from turnhall.runner.errors import BotFailed, CannotConfine, RunnerFault
from turnhall.runner.hand_ins import copy_folder
from turnhall.runner.output import harmless
from turnhall.runner.process_tree import ProcessGroup
from turnhall.runner.program import Confinement, Program
from turnhall.runner.sandbox.usage import Usage
from turnhall.runner.stopwatch import Threads

_NOBODY = 65_534
_SCRATCH = ("/tmp", "/dev/shm")
_PATIENCE_SECONDS = 60
_SPARE_BYTES = 2**30
"""Between two inspections only the kernel holds a process back, and it counts memory that is never used."""


class Sandbox(ProcessGroup):
    """A confined program. Nothing in it can leave its process group, so all of it can be paused."""

    go_ahead = b"\n"

    def __init__(self, program: Program, stdin: int) -> None:
        assert program.confinement is not None
        self._confinement = confinement = program.confinement
        self._folder = program.folder
        self._opened = ExitStack()
        self._init: int | None = None
        with ExitStack() as pipes:
            info, their_info = _pipe(pipes)
            their_users, users = _pipe(pipes)
            their_filter, filter = _pipe(pipes)
            filter.write(confinement.syscalls)
            filter.close()
            passed = {"--info-fd": their_info, "--seccomp": their_filter}
            if _is_root():
                passed["--userns-block-fd"] = their_users
            flags = [word for flag, end in passed.items() for word in (flag, str(end.fileno()))]
            command = (confinement.bwrap, *flags, *_arguments(program, confinement))
            # A session of its own has no terminal, into which it could type.
            bare = Program(command, program.environment)
            descriptors = [end.fileno() for end in passed.values()]
            try:
                super().__init__(
                    bare, stdin, start_new_session=True, process_group=None, pass_fds=descriptors
                )
            except BotFailed as failure:
                raise CannotConfine(f"bubblewrap does not run ({failure})") from None
            try:
                their_info.close()
                self._await_shell(info.read(), users, stdin)
            except BaseException:
                self.kill()
                raise

    def _await_shell(self, info: bytes, users: FileIO, stdin: int) -> None:
        answers, errors = self.root.stdout, self.root.stderr
        assert answers is not None
        assert errors is not None
        if not info:
            raise self._failure()
        init = json.loads(info)["child-pid"]
        if _is_root():
            for name in ("uid_map", "gid_map"):
                Path(f"/proc/{init}/{name}").write_text("".join(f"{a} {a} {n}\n" for a, n in _ranges(name)))
            for pipe in (stdin, answers.fileno(), errors.fileno()):
                os.fchown(pipe, _NOBODY, _NOBODY)  # Without this it could not open /dev/stderr.
            users.write(b"\n")
        if not (select([answers], [], [], _PATIENCE_SECONDS)[0] and answers.read(1) == b"\n"):
            raise self._failure()
        self._init = self._keep(os.pidfd_open(init))

        def inside(path: str | Path) -> int:
            return self._keep(os.open(f"/proc/{init}/root{path}", os.O_RDONLY | os.O_DIRECTORY))

        writable = [inside(path) for path in _SCRATCH]
        if build := self._confinement.build:
            assert self._folder is not None
            writable.append(inside(self._folder))
            self._workplace = Path(f"/proc/self/fd/{writable[-1]}")
            copy_folder(self._folder, self._workplace, build.hidden, _NOBODY if _is_root() else None)
        self._usage = Usage(inside("/proc"), writable, self._confinement.memory_mb)

    def _keep(self, descriptor: int) -> int:
        self._opened.callback(os.close, descriptor)
        return descriptor

    def _failure(self) -> RunnerFault:
        assert self.root.stderr is not None
        with suppress(subprocess.TimeoutExpired):
            self.root.wait(1)
        os.set_blocking(self.root.stderr.fileno(), False)
        said = harmless((self.root.stderr.read(4096) or b"it gave no sign").decode(errors="replace"))
        return CannotConfine(f"bubblewrap could not make a sandbox ({said.strip()})")

    def cpu_seconds(self) -> float:
        return self._usage.cpu_seconds() if self._init is not None else 0.0

    def threads(self) -> Threads:
        return self._usage.threads() if self._init is not None else {}

    def keep_built(self) -> None:
        build = self._confinement.build
        assert build is not None
        # While any of its processes runs, a file could turn into a link as we copy it.
        if not self._end_processes():
            raise RunnerFault("the processes of a build could not be ended")
        copy_folder(self._workplace, build.into)

    def _end_processes(self) -> bool:
        """Kill the first process, with which the kernel ends the others. Returns whether they have ended."""
        assert self._init is not None
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(self._init, signal.SIGKILL)
        return bool(select([self._init], [], [], _PATIENCE_SECONDS)[0])

    def kill(self) -> None:
        if self._init is not None and self.root.returncode is None:
            # Bubblewrap gets to wait for its child, since in a container there may be nobody else who would.
            self._end_processes()
            self.resume()
            with suppress(subprocess.TimeoutExpired):
                self.root.wait(1)
        super().kill()
        self._init = None
        self._opened.close()


def _arguments(program: Program, confinement: Confinement) -> list[str]:
    arguments = ["--unshare-all", "--unshare-user", "--hostname", "sandbox", "--cap-drop", "ALL"]
    arguments += ["--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
    for path in _SCRATCH:
        arguments += _memory_folder(path, limits.BOT_SCRATCH_BYTES)
    arguments += confinement.mounts
    if confinement.build:
        arguments += _memory_folder(str(program.folder), limits.HAND_IN_BYTES)
    arguments += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(program.folder or "/")]
    if _is_root():
        for power in ("SETUID", "SETGID", "SETPCAP", "DAC_READ_SEARCH"):
            arguments += ["--cap-add", f"CAP_{power}"]
        arguments += [_tool("setpriv"), f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
        arguments += [f"--{kind}=-all,+dac_read_search" for kind in ("inh-caps", "ambient-caps")]
        arguments += ["--securebits=+no_setuid_fixup"]
    arguments += [_tool("prlimit"), "--core=0"]
    for name, kind, most in (
        ("nproc", resource.RLIMIT_NPROC, limits.BOT_PROCESSES),
        ("nofile", resource.RLIMIT_NOFILE, limits.BOT_OPEN_FILES),
        ("data", resource.RLIMIT_DATA, confinement.memory_mb * 2**20 + _SPARE_BYTES),
    ):
        ours = resource.getrlimit(kind)[1]
        arguments.append(f"--{name}={most if ours == resource.RLIM_INFINITY else min(most, ours)}")
    command = ("/bin/sh", "-c", program.command) if isinstance(program.command, str) else program.command
    return [*arguments, "/bin/sh", "-c", 'echo && read -r _ && exec "$@"', "sh", *command]


def _memory_folder(path: str, size: int) -> list[str]:
    return ["--perms", "0777", "--size", str(size), "--tmpfs", path]


def _pipe(pipes: ExitStack) -> tuple[FileIO, FileIO]:
    reading, writing = os.pipe()
    return pipes.enter_context(FileIO(reading, "r")), pipes.enter_context(FileIO(writing, "w"))


@cache
def _tool(name: str) -> str:
    if path := shutil.which(name, path="/usr/bin:/bin"):
        return path
    raise CannotConfine(f"{name}, of util-linux, is not installed")


@cache
def _ranges(name: str) -> list[tuple[int, int]]:
    """The ids that exist here, each range as its first and its length. A container has only some."""
    lines = map(str.split, Path(f"/proc/self/{name}").read_text().splitlines())
    return [(int(first), int(count)) for first, _, count in lines]


@cache
def _is_root() -> bool:
    """Whether we are root and can become `nobody`. Otherwise "root" is a user in their own namespace."""
    return os.geteuid() == 0 and any(0 <= _NOBODY - first < count for first, count in _ranges("uid_map"))
