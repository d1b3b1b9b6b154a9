"""Several servers as one hall. `node.py` explains how it works."""
