"""Tournaments as they run: their entrants, their log, and the matches that are due."""
