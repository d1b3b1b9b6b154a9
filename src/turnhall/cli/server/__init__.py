"""Starts a server from its settings, for `serve`, `host` and `dev`. `run.py` puts the parts together."""
