"""Recorded human play: the format, and the readers that lead to it."""
