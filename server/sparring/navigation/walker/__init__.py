"""The learned walker: its files, what it knows of a map, and its ONNX calls."""
