"""Find the place of a slip, by trying small changes to a copy of the code."""
