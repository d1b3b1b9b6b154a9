"""Finds out whether this machine can run hand-ins, before anybody depends on it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from turnhall.runner.entrants import Settings, Workshop
from turnhall.runner.errors import CannotConfine, RunnerFault
from turnhall.runner.sandbox.confiner import SandboxSettings

_REMEDY = (
    "Hand-ins need Linux with bubblewrap (apt install bubblewrap), and the right to make user namespaces. "
    "Under systemd, use the unit in examples/deploy: RestrictNamespaces, RestrictSUIDSGID, DynamicUser, "
    "ProtectKernelTunables, ProtectKernelLogs, ProtectHostname and the usual SystemCallFilter all forbid it. "
    "In Docker, set --security-opt to seccomp=unconfined, apparmor=unconfined and systempaths=unconfined. "
    "On Ubuntu 24.04 or later, give bwrap an AppArmor profile that allows userns, or set the sysctl "
    "kernel.apparmor_restrict_unprivileged_userns to 0. docs/guides/deployment.md has each of these."
)


def check_confinement(settings: Settings) -> None:
    """Blocks while it tries a sandbox. Raises CannotConfine, or BotNotLoaded for a wrong Python."""
    try:
        with TemporaryDirectory(prefix="turnhall-") as staging:
            Workshop(Path(staging), None, settings).confine(settings.sandbox or SandboxSettings(), [])
    except (RunnerFault, OSError) as error:
        raise CannotConfine(f"{error}. {_REMEDY}") from None
