"""Sparring: a server for shooter bots that aim and move like people."""
