"""One package for each wire protocol. A gateway translates, and holds no rule."""
