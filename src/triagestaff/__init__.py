"""For staff: building, grading, marking and exporting. docs/architecture.md has the map."""
