"""The process in which a student's code runs, and the narrow way of talking to it."""
