"""The PostgreSQL store, which the nodes of a cluster share."""
