"""What a notebook calls, and what a student sees while working in it."""
