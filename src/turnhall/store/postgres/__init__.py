"""The store that the nodes of a cluster share."""
