"""Checks and hints for notebooks on any subject."""
