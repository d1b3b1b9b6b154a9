"""The Nope! tournament protocol. Its match is the hall's pairing, and its game is the hall's match."""
