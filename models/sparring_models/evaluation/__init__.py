"""Rollouts that measure how well, and how like a person, a controller plays."""
