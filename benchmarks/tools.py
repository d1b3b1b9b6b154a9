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
KAGGLE = "kaggle-environments==1.33.3"
RELEASE = "8634349"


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
    install = ["-m", "pip", "install", "-qq", "--disable-pip-version-check", "--no-warn-conflicts"]
    subprocess.run([python, *install, "-r", PEERS / "requirements.txt"], check=True)
    # Its other games need gigabytes of packages.
    subprocess.run([python, *install, "--no-deps", KAGGLE], check=True)
    return python


@cache
def released_source() -> Path:
    """The package as it was released, from this clone's history."""
    folder = BUILT / RELEASE
    folder.mkdir(parents=True, exist_ok=True)
    archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=HERE.parent)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder / "src"
