"""Make a call of an answer, and compare what it did with what was expected."""
