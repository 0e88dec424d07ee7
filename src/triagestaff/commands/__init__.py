"""The command line: build, new, demo and the rest."""
