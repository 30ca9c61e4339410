"""Benchmarks: a load generator over real websockets, and the cost of one model step."""
