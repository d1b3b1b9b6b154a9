"""The memory and processor time of all the processes in a sandbox, read from its own /proc."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from turnhall.runner.errors import BotFailed
from turnhall.runner.process_tree import cpu_seconds_in
from turnhall.runner.stopwatch import Threads, threads_of

_KIBIBYTES = re.compile(rb"^(\w+):\s+(\d+) kB$", re.MULTILINE)
_BYTES_FOR_A_FILE = 1024
"""This is about what the kernel keeps for an empty one."""


class Usage:
    """Watches one sandbox. It is given open folders: the sandbox's /proc, and those that it can write to."""

    def __init__(self, proc: int, writable: Sequence[int], memory_mb: int) -> None:
        self._proc = proc
        self._writable = writable
        self._memory_mb = memory_mb
        self._seen = self._used = 0.0

    def cpu_seconds(self) -> float:
        """Raises BotFailed if it holds too much memory, or if one of its processes has ever done so."""
        processes = self._processes()
        if self._is_past_memory(processes):
            raise BotFailed(f"it used more than {self._memory_mb} MB of memory (--memory)")
        seen = sum(cpu_seconds_in(self._read(f"{process}/stat")) for process in processes)
        # The sum falls when a process ends that nobody waits for.
        self._used += max(seen - self._seen, 0.0)
        self._seen = seen
        return self._used

    def threads(self) -> Threads:
        return threads_of(self._processes(), f"/proc/self/fd/{self._proc}")

    def _processes(self) -> list[str]:
        return [name for name in os.listdir(self._proc) if name.isdigit()]  # noqa: PTH208

    def _is_past_memory(self, processes: list[str]) -> bool:
        """Libraries and other mapped files do not count, since the machine can drop them."""
        allowed, files = self._memory_mb * 2**20, sum(map(_bytes_in, self._writable))
        # The first process is bubblewrap's own.
        sizes = {process: self._sizes(process, "status") for process in processes if process != "1"}
        if any(_sum(own, b"VmHWM") - _sum(own, b"RssFile") > allowed for own in sizes.values()):
            return True
        held = {name: _sum(own, b"RssAnon", b"RssShmem", b"VmSwap", b"VmPTE") for name, own in sizes.items()}
        if files + sum(held.values()) <= allowed:
            return False
        # That counts a page once for each process that shares it. The exact figure is slow to get.
        return files + sum(self._share_of(process) or rough for process, rough in held.items()) > allowed

    def _share_of(self, process: str) -> int:
        return _sum(self._sizes(process, "smaps_rollup"), b"Pss_Anon", b"Pss_Shmem", b"SwapPss")

    def _sizes(self, process: str, file: str) -> dict[bytes, bytes]:
        for folder in self._folders_of(process):
            if sizes := _KIBIBYTES.findall(self._read(f"{folder}/{file}")):
                return dict(sizes)
        return {}

    def _folders_of(self, process: str) -> Iterator[str]:
        """If its first thread has ended, only the others show its memory."""
        yield process
        with suppress(FileNotFoundError, ProcessLookupError):
            threads = os.listdir(f"/proc/self/fd/{self._proc}/{process}/task")  # noqa: PTH208
            yield from (f"{process}/task/{thread}" for thread in threads)

    def _read(self, path: str) -> bytes:
        """Returns no bytes if the process has just ended."""
        with suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            file = os.open(path, os.O_RDONLY, dir_fd=self._proc)
            try:
                return os.read(file, 8192)
            finally:
                os.close(file)
        return b""


def _sum(sizes: dict[bytes, bytes], *names: bytes) -> int:
    return 1024 * sum(int(sizes.get(name, 0)) for name in names)


def _bytes_in(folder: int) -> int:
    disk = os.fstatvfs(folder)
    return (disk.f_blocks - disk.f_bfree) * disk.f_frsize + (disk.f_files - disk.f_ffree) * _BYTES_FOR_A_FILE
