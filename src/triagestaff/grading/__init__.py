"""From submissions to autograded notebooks and marks."""
