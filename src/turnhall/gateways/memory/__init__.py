"""Memory's own protocol: unframed items, kept apart by pauses. Pickles are written and never read."""
