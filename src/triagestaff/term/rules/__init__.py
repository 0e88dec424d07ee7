"""From facts and course.toml to marks. Nothing here reads a file, nbgrader or the clock."""
