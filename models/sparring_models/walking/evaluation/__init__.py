"""The walker beside people, the rules and the shortest paths, on trips that people walked."""
