"""What an assignment, its limits and a result are."""
