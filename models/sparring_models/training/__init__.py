"""From recordings to a trained network."""
