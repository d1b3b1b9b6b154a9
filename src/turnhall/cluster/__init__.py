"""Several servers as one hall. `node.py` explains how it works, and `builder.py` how the parts fit together."""
