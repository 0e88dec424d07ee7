"""nbgrader's settings for the students."""

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "triage"
c.Exchange.root = "/srv/nbgrader/exchange"

# For Validate, as in the course's own nbgrader_config.py.
c.Execute.timeout = 120
c.Validator.width = 240
c.KernelManager.transport_encryption = "required"
