"""An autograder for Gradescope: the zip, and the program that runs inside it."""
