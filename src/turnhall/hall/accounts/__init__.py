"""Accounts, their tokens and bans, and the rosters from which they are made."""
