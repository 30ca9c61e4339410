"""A match, from its hello to its last reply, and the batches that matches share."""
