"""`distance`: how far a kernel is from another's class."""
