"""`sparring navigate`: simulated walks, their measures, the report and the drawing."""
