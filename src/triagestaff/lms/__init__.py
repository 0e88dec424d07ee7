"""In from Canvas, Moodle or a folder, and back."""
