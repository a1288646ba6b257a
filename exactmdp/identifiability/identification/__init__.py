"""`identify`: whether its optimal actions determine a kernel."""
