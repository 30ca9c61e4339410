"""Removing a player, on request, from recordings and from models."""
