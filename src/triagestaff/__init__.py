"""For staff: one sub-package for each step of a teaching week."""
