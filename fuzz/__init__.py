"""Fuzzing of every parser: `python -m fuzz [TARGET]...`. Nothing here reaches beyond this machine."""
