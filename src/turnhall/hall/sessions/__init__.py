"""Who is connected, what they are sent, and how much each may ask."""
