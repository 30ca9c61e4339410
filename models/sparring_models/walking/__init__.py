"""The learned walker: its recordings, training, export and evaluation."""
