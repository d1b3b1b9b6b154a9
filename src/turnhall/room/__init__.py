"""A room as a pure state machine. `machine.py` explains how it works."""
