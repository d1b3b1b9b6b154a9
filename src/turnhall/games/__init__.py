"""The shipped games. Each imports the public API alone and registers through an entry point."""
