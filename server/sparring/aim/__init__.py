"""From a batch of bot states to their actions: features, the model, and the plan for the view."""
