"""The scripted planner: routes for a team by rules alone, with no I/O and no clock. Start at `team.TeamPlanner`.

It is a baseline for the walker, and no server runs it. It searches the whole map once for a goal, and about once a
second the stretch ahead, around teammates and danger. It has no urgency, blocks or `stuck`, and takes no links.
"""
