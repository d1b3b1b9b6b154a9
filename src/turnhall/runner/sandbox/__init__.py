"""Confines a bot with bubblewrap, on Linux.

| A bot cannot | Because |
|---|---|
| reach a network, or see or signal other processes | it has namespaces of its own (`tree.py`) |
| read the user's or a rival's files, or write any | only some folders are mounted, read-only (`mounts.py`) |
| leave its core, or avoid being paused | those system calls do nothing (`syscalls.py`) |
| start processes without end | the kernel counts them for its namespace alone (`tree.py`) |
| hog memory, or think for free between turns | all its processes are read from outside (`usage.py`) |

Control groups would do the last two exactly, but a user without root is not always given any.
"""
