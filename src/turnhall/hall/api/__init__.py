"""What can be asked of the hall without a session, which is all that HTTP serves."""
