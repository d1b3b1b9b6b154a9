"""The system calls that a confined bot does not get, as a seccomp filter that libseccomp compiles."""

import ctypes
import errno
import os
import socket
from tempfile import TemporaryFile

from turnhall.runner.errors import CannotConfine

_IGNORED = (
    # These would take a process out of the group that is paused, or off its core.
    *("setsid", "setpgid", "sched_setaffinity"),
    # A bot that gave way to everybody could hold up its match, since its waits are not charged.
    *("setpriority", "sched_setscheduler", "sched_setattr"),
)
"""These seem to succeed."""

_MISSING = (
    # These hold memory that no process is seen to use.
    *("memfd_create", "memfd_secret", "shmget", "semget", "msgget", "mq_open"),
    # These reach the user's keys, or files that are not mounted.
    *("add_key", "keyctl", "request_key", "open_by_handle_at"),
    # A filter cannot see what these are asked to do.
    *("clone3", "io_uring_setup"),
    # No bot needs these, and they are common ways into the kernel.
    *("bpf", "perf_event_open", "ptrace", "unshare", "userfaultfd"),
)
"""These fail as they do on an old kernel, which libraries expect."""

_ALLOW, _ERRNO = 0x7FFF_0000, 0x0005_0000
_GREATER, _MASKED_EQUAL = 6, 7
_NEW_USER_NAMESPACE = 0x1000_0000


class _FirstArgument(ctypes.Structure):
    """libseccomp's `scmp_arg_cmp`: a condition on a call's argument."""

    _fields_ = (
        ("index", ctypes.c_uint),
        ("comparison", ctypes.c_int),
        ("a", ctypes.c_uint64),
        ("b", ctypes.c_uint64),
    )


def compile_filter() -> bytes:
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise CannotConfine("libseccomp is not installed") from None
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(_ALLOW))

    def refuse(name: str, error: int, condition: _FirstArgument | None = None) -> None:
        number = library.seccomp_syscall_resolve_name(name.encode())
        conditions = (0, None) if condition is None else (1, ctypes.byref(condition))
        if failure := library.seccomp_rule_add_array(rules, _ERRNO | error, number, *conditions):
            raise CannotConfine(f"libseccomp cannot filter {name}: {os.strerror(-failure)}")

    try:
        for name in _IGNORED:
            refuse(name, 0)
        for name in _MISSING:
            refuse(name, errno.ENOSYS)
        # In a user namespace of its own, it could mount memory without limit.
        flag = _NEW_USER_NAMESPACE
        refuse("clone", errno.EPERM, _FirstArgument(0, _MASKED_EQUAL, flag, flag))
        # Some of the later families, such as a virtual machine's line to its host, know no namespaces.
        refuse("socket", errno.EAFNOSUPPORT, _FirstArgument(0, _GREATER, socket.AF_NETLINK, 0))
        with TemporaryFile(buffering=0) as file:
            if failure := library.seccomp_export_bpf(rules, file.fileno()):
                raise CannotConfine(f"libseccomp has failed: {os.strerror(-failure)}")
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(rules)
