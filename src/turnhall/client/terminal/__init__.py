"""`turnhall play`: the native protocol for a person at a terminal, line by line."""
