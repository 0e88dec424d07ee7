"""The error that commands show as a message."""


class CourseError(Exception):
    """Something that the user can put right. The message names the cause and the next step."""
