"""The games in examples/, for tests in this process and in others."""

import os
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_FOLDERS = [_ROOT / "examples" / name for name in ("ascent", "chess", "poker", "whist")]

INSTALLED = {"PYTHONPATH": os.pathsep.join(map(str, [Path(__file__).parent / "examples", *_FOLDERS]))}
"""Under these variables, a server or a command has the four games."""
