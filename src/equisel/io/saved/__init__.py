"""What `save` writes as JSON."""
