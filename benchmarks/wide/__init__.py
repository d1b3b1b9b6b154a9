"""Every game through every interface, at the usual size and a far larger one. Each is timed once."""
