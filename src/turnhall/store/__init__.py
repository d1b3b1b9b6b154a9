"""Keeps rooms, matches, accounts and tournaments on disk. It stores records, and knows no game's rules.

`records.py` defines the records, and `interface.py` the `Store` that the hall uses. `sqlite.py` implements
that for a single server and `postgres/` for a cluster, and `sql.py` has what the two share.
"""
