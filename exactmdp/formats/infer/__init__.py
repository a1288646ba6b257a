"""Every guess about how a document is laid out."""
