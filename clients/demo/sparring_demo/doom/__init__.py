"""A served bot in a Doom deathmatch."""
