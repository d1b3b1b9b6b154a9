"""The WISIELEC protocol, which Hangman's original client speaks."""
