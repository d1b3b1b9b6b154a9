"""The fox hunt's text protocol: a port for players, a port for spectators, and a console."""
