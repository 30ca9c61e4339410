"""OpenArena's own server, with the game module that hands its bots to Sparring."""
