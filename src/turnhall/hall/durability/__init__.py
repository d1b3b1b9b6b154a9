"""Saving changes before anybody is shown them. `barrier.py` explains how."""
