"""One module for each workload. Its `measure` yields the figures."""
