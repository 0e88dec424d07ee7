"""What the class understood, and what to teach again."""
