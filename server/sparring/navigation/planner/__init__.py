"""Routes for a team on a prepared map, with no I/O and no clock. Start at `team.TeamPlanner`."""
