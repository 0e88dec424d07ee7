"""From source notebooks to releases and solutions."""
