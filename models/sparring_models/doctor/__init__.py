"""Finds the mistakes of convention that leave a bot staring at the floor, from a person's recorded play."""
