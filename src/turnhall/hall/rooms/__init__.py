"""The open rooms: finding and opening them, and carrying out what their state machines decide."""
