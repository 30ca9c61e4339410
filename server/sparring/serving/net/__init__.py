"""Sockets: who may open one, its frames, and its share of the event loop."""
