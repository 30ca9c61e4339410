"""Sockets, sessions, batching and metrics."""
