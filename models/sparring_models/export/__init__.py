"""From a trained network to a bundle that the server loads."""
