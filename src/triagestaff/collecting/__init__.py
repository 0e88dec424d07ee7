"""From a download or a folder into submitted/."""
