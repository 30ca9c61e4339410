"""The processes that serve: one on its own, or several under a supervisor."""
