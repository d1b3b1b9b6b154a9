"""The running matches: their moves, clocks and house bots."""
