"""What is live: players, rooms, running matches and their clocks. It names no game and no wire."""
