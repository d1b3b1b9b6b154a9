"""Turns each BOT that a command line names into something that can play."""

import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from turnhall import limits
from turnhall.engine.game import GameType
from turnhall.house_bots import check_level, house_bots
from turnhall.protocol.model_player import Models
from turnhall.runner import hand_ins
from turnhall.runner.cores import one_core
from turnhall.runner.errors import BotFailed, BotNotLoaded, RunnerFault
from turnhall.runner.interpreter import find_interpreter
from turnhall.runner.output import Output, harmless
from turnhall.runner.process import Process
from turnhall.runner.program import Broken, Entrant, House, Model, Program, PythonFile
from turnhall.runner.sandbox.confiner import Confiner, SandboxSettings
from turnhall.runner.sandbox.mounts import Mounts

_SHOWN_BUILD_OUTPUT = 4_000
_NEEDS_NO_RUN = "What bot.toml runs must read lines of JSON. If bot.py defines play(turn), leave out `run`."


@dataclass(frozen=True)
class Settings:
    """How bots are run."""

    python: str | None = None
    """A program or a virtual environment, in place of the runner's own Python."""
    load_seconds: float = limits.BOT_LOAD_SECONDS
    exit_seconds: float = 0.0
    """How long a process has to end by itself after its last match, as one that saves a file needs."""
    sandbox: SandboxSettings | None = None
    """With this, files, folders and zips are confined, and so are their builds."""
    models: Models | None = None
    """Without this, as on a server, no BOT is a language model."""


@contextmanager
def prepare(specs: Sequence[str], rules: GameType | None, settings: Settings) -> Iterator[list[Entrant]]:
    """Unpack and build each BOT, into a temporary folder that lasts as long as the context.

    A BOT that does not exist, or a zip that is unsafe, raises BotNotLoaded before any of their code has run.
    A hand-in that cannot be run for another reason is `Broken`. Raises RunnerFault, such as CannotConfine.
    """
    with TemporaryDirectory(prefix="turnhall-", ignore_cleanup_errors=True) as staging:
        try:
            workshop = Workshop(Path(staging).resolve(), rules, settings)
            found = {spec: workshop.find(spec) for spec in dict.fromkeys(specs)}
            if settings.sandbox and any(isinstance(each, _HandIn | Path) for each in found.values()):
                workshop.confine(settings.sandbox, list(found))
            with one_core(os.getpid()):  # Compilers start a thread for each core, and those are limited.
                ready = {spec: workshop.finish(each) for spec, each in found.items()}
        except OSError as error:
            raise RunnerFault(f"the bots could not be prepared: {error}") from None
        yield [ready[spec] for spec in specs]


def environment_without_secrets(with_models: bool = False) -> dict[str, str]:
    """Turnhall's own variables can hold an organiser's token. Without models, a key is a bot's own."""
    hidden = ("TURNHALL_", "OPENAI_") if with_models else "TURNHALL_"
    return {name: value for name, value in os.environ.items() if not name.startswith(hidden)}


def model_named(spec: str) -> str | None:
    """The MODEL of `llm:MODEL`. Raises BotNotLoaded."""
    if not spec.startswith("llm:"):
        return None
    _check_is_no_path(spec)
    if not ((model := spec.removeprefix("llm:")).strip() and model.isprintable()):
        raise BotNotLoaded("llm: needs the name of a model, as its endpoint lists it")
    return model


def _check_is_no_path(spec: str) -> None:
    """Others may have named the folders that a shell's `*` gives us."""
    if spec.startswith(("house:", "exec:", "llm:")) and os.path.lexists(spec):
        raise BotNotLoaded(
            f"{spec!r} is also a file or folder here; give that as {'./' + spec!r}, or move it"
        )


def has_no_code(spec: str) -> bool:
    """Whether a BOT is a house bot or a language model, and so brings no file or command of its own."""
    return spec.startswith(("house:", "llm:"))


def paths_of(spec: str) -> list[Path]:
    """The files or folders that make up a BOT, as far as can be told."""
    if has_no_code(spec):
        return []
    words = split_command(spec)[1:] if spec.startswith("exec:") else [spec]
    return [Path(word).resolve() for word in words if os.path.exists(word)]  # noqa: PTH110


@dataclass(frozen=True)
class _HandIn:
    """A folder that has been found or unpacked, and is yet to be built."""

    root: Path
    manifest: hand_ins.Manifest


class Workshop:
    """Finds all the bots first, and then finishes each."""

    def __init__(self, staging: Path, rules: GameType | None, settings: Settings) -> None:
        self._staging = staging
        self._rules = rules
        self._python = find_interpreter(settings.python)
        self._has_models = settings.models is not None
        environment = environment_without_secrets(self._has_models)
        self._plain = Program((), environment, None, settings.load_seconds, settings.exit_seconds)
        self._confiner: Confiner | None = None

    def confine(self, sandbox: SandboxSettings, specs: Sequence[str]) -> None:
        """Confine all that is finished from now on, and keep each from the others' files."""
        commands = [spec for spec in specs if spec.startswith("exec:")]
        files = [path for spec in specs if spec not in commands for path in paths_of(spec)]
        named = [path for spec in commands for path in paths_of(spec)]
        named += [Path(program).resolve() for spec in commands if "/" in (program := split_command(spec)[0])]
        private = [*sandbox.private, self._staging]
        mounts = Mounts(self._python, self._rules, sandbox.shared, private, files, named)
        self._confiner = Confiner(mounts, sandbox.memory_mb)

    def find(self, spec: str) -> Entrant | _HandIn | Path:
        _check_is_no_path(spec)
        if model := model_named(spec):
            if not self._has_models:
                raise BotNotLoaded(f"{spec}: a language model cannot play here")
            return Model(model)
        if spec.startswith("house:"):
            return self._house(spec.removeprefix("house:"))
        if spec.startswith("exec:"):
            return replace(self._plain, command=_command(spec))
        path = Path(spec)
        suffix = path.suffix.lower() if path.is_file() else None
        if suffix == ".py":
            return path.resolve()
        if not (spec and path.is_dir()) and suffix != ".zip":
            raise BotNotLoaded(
                f"{spec!r} is not house:LEVEL, llm:MODEL, exec:COMMAND, "
                "a folder, a zip or an existing .py file"
            )
        unpacked = partial(_unpacked, self._staging)
        try:
            root = hand_ins.find_root(unpacked(path) if suffix else path.resolve(), unpacked)
            return _HandIn(root, hand_ins.read_manifest(root))
        except hand_ins.UnsafeZip as error:
            raise BotNotLoaded(f"{spec} is refused: {error}") from None
        except (BotNotLoaded, PermissionError) as error:
            return Broken(harmless(str(error)))

    def upload(self, code: bytes, folder: Path) -> Entrant:
        """Unpack and build a zip in a new folder of the staging folder. An unsafe one is `Broken` too.

        Without `bot.py` or `bot.toml`, its only Python file plays.
        """
        assert self._confiner is not None
        folder.mkdir()
        (archive := folder / "upload.zip").write_bytes(code)
        unpacked = partial(_unpacked, folder)
        try:
            root = hand_ins.find_root(unpacked(archive), unpacked)
            found = _HandIn(root, hand_ins.read_manifest(root))
        except BotNotLoaded as error:
            if not (isinstance(error, hand_ins.NoEntryFile) and (file := error.only_python_file)):
                return Broken(harmless(str(error)))
            return self._hosted(self._confiner.folder(self._program(file.parent)), file, own_folder=False)
        finally:
            archive.unlink()
        return self._finish_hand_in(found, folder)

    def _house(self, level: str) -> House:
        if self._rules:
            check_level(level, house_bots(self._rules), BotNotLoaded)
        return House(level)

    def finish(self, found: Entrant | _HandIn | Path) -> Entrant:
        confiner = self._confiner
        if isinstance(found, Path):
            program = self._hosted(self._program(None), found, own_folder=False)
            return confiner.lone_file(program, found) if confiner else program
        return self._finish_hand_in(found, self._staging) if isinstance(found, _HandIn) else found

    def _finish_hand_in(self, found: _HandIn, staging: Path) -> Entrant:
        confiner, root = self._confiner, found.root
        if found.manifest.build:
            build = replace(self._program(root), command=found.manifest.build)
            if confiner:
                build = confiner.build(build, root := Path(mkdtemp(dir=staging)))
            if failure := _build(build):
                return failure
        program = confiner.folder(self._program(root)) if confiner else self._program(root)
        file = hand_ins.entry_file(root, "bot.py")
        if found.manifest.run:
            manifest, hint = found.manifest, _NEEDS_NO_RUN if file else ""
            return replace(program, command=found.manifest.run, hint=hint, out_of_turn=manifest.out_of_turn)
        return self._hosted(program, file, own_folder=True) if file else Broken("its build removed bot.py")

    def _program(self, folder: Path | None) -> Program:
        # In a hand-in's own commands, `python` is the hand-ins' Python.
        path = os.pathsep.join(
            [str(Path(self._python.executable).parent), os.environ.get("PATH", os.defpath)]
        )
        return replace(self._plain, environment={**self._plain.environment, "PATH": path}, folder=folder)

    def _hosted(self, program: Program, file: Path, own_folder: bool) -> Program:
        command = self._python.host_command(str(file), own_folder, self._rules)
        return replace(program, command=command, hosted=PythonFile(str(file), own_folder))


def _unpacked(staging: Path, archive: Path) -> Path:
    hand_ins.unpack(archive, folder := Path(mkdtemp(dir=staging)))
    return folder


def _build(program: Program) -> Broken | None:
    output = Output("none")
    try:
        with closing(Process(program, output, None)) as process:
            status = process.await_exit(limits.BUILD_SECONDS)
            if status == 0:
                process.keep_built()
                return None
        why = f"it took over {limits.BUILD_SECONDS} s" if status is None else f"it ended with status {status}"
    except BotFailed as failure:
        why = str(failure)
    said = output.take()
    return Broken(f"its build failed: {why}\n{harmless(said[-_SHOWN_BUILD_OUTPUT:])}".strip(), said)


def split_command(spec: str) -> list[str]:
    text = spec.removeprefix("exec:")
    try:
        # On Windows a backslash is part of a path, and escapes nothing.
        return shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError as error:
        raise BotNotLoaded(f"{spec!r} is not a command: {str(error).lower()}") from None


def _command(spec: str) -> tuple[str, ...]:
    command = split_command(spec)
    if not command:
        raise BotNotLoaded("exec: needs a command, as in 'exec:node bot.js'")
    if shutil.which(command[0]) is None:
        raise BotNotLoaded(f"{spec!r}: there is no executable program {command[0]!r}")
    return tuple(command)
