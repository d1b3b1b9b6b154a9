"""The game contract and a match as a state machine. Nothing here does I/O or reads a clock."""
