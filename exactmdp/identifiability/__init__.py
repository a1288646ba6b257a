"""What optimal actions reveal about a kernel: its class, and the distance to that class."""
