"""Small tools that several layers use."""
