"""Each assignment's catalogue of mistakes, and how to tell them by what they do."""
