"""What pyproject.toml declares. `.ci/check-floors` tries the lowest of those versions."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
DECLARED = {
    canonicalize_name(requirement.name): requirement.specifier
    for requirement in map(Requirement, PROJECT["dependencies"] + EXTRAS["cluster"] + EXTRAS["rl"])
}


def imported_modules():
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_all_that_is_imported_is_declared():
    foreign = {name.partition(".")[0] for name in imported_modules()} - {"turnhall", *sys.stdlib_module_names}
    providers = packages_distributions()
    undeclared = [
        name for name in foreign if not DECLARED.keys() & map(canonicalize_name, providers.get(name, ()))
    ]
    assert undeclared == []


def test_each_has_a_floor_and_those_whose_private_parts_are_used_a_ceiling():
    def having(operator):
        return {
            name for name, bounds in DECLARED.items() if any(bound.operator == operator for bound in bounds)
        }

    assert having(">=") == DECLARED.keys()
    assert having("<") >= {"picows", "python-engineio", "python-socketio", "uvicorn"}
