"""Maps, and the planner that walks bots across them. Canonical metres: Z up, X forward, Y left.

Imports point one way: `command` and `live` use `planner`, which uses `maps`.
"""
