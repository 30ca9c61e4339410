"""Maps, and what walks bots across them. Canonical metres: Z up, X forward, Y left.

Imports point one way: `command` uses `live` and `planner`, `live` uses `walker`, and all use `maps`.
"""
