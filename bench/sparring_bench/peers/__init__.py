"""Other ways to serve the same model, each a program that `launch` starts."""
