"""A course's folder and gradebook: who has been graded, and where each student stands."""
