"""A Canvas week with no files: `course pull`, `course push` and `course comment`."""
