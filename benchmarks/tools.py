"""The peers and the load generator, installed and built on first use in a folder that git ignores."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
PEERS = HERE / "peers"
BUILT = HERE.parent / "build" / "benchmarks"
NODE_VERSION = "24.24.0"


@cache
def load_generator() -> Path:
    BUILT.mkdir(parents=True, exist_ok=True)
    library = BUILT / "load.so"
    subprocess.run(["gcc", "-O2", "-Wall", "-shared", "-fPIC", HERE / "load.c", "-o", library], check=True)
    return library


@cache
def node() -> Path:
    """A current Node, whatever the system has, with the peers' servers in BUILT."""
    shutil.copytree(PEERS, BUILT, dirs_exist_ok=True)
    arch = subprocess.check_output(["node", "-p", "process.arch"], text=True).strip()
    install = ["npm", "install", "--no-save", "--ignore-scripts", "--silent"]
    subprocess.run([*install, f"node-linux-{arch}@{NODE_VERSION}"], cwd=BUILT, check=True)
    return BUILT / "node_modules" / f"node-linux-{arch}" / "bin" / "node"


@cache
def peers_python() -> Path:
    """The same interpreter as ours, in an environment of its own."""
    python = BUILT / "venv" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", BUILT / "venv"], check=True)
    install = ["-m", "pip", "install", "-qq", "--disable-pip-version-check", "-r"]
    subprocess.run([python, *install, PEERS / "requirements.txt"], check=True)
    return python
