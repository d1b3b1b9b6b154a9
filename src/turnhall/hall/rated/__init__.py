"""Rated play: tournaments and the ladder."""
