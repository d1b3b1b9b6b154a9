"""One package for each wire protocol. A gateway translates to and from the hall, and holds no game rule."""
