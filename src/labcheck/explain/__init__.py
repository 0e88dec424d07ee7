"""Say why a check failed."""
