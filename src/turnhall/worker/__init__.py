"""Plays a server's jobs (`protocol/jobs.py`) with the runner, always confined.

| Module | Runs in | Job |
|---|---|---|
| `pool.py` | the server, or `turnhall worker` | Claims a job for each core, and hands out its steps. |
| `reporter.py` | the same | Reports a job's matches until the source has them. |
| `builds.py` | the same | Remembers which hand-ins lie built on the disk. |
| `child.py` | the same | Starts, asks and kills one core's process. |
| `child_main.py` | that process | Unpacks, builds and plays. |
| `http_source.py` | `turnhall worker` | Reaches the server. |
"""

from turnhall.worker.confinement import check_confinement
from turnhall.worker.pool import Pool

__all__ = ["Pool", "check_confinement"]
