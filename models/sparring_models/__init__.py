"""Recordings, training, export and evaluation, and the bundled models. Importing this package imports nothing."""
