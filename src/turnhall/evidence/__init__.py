"""What `tournament run --out` leaves behind: a folder from which it can resume, and a report of it."""
