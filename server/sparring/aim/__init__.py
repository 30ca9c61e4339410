"""From a batch of bot states to their actions: features, the model, and the plan for the view."""

import os

# onnxruntime otherwise stores a device id and reports to its maker. It reads this once, when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
