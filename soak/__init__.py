"""Long runs against a real server. Each is `python -m soak.NAME`, and exits with 1 if it finds a fault."""
