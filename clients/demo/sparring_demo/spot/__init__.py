"""Spot the bot: viewers watch short replays, and guess whether a recorded person or a bot is aiming."""
