"""nbgrader's own late penalty, for a course whose course.toml has none."""

import logging
from functools import partial
from typing import Any

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import TraitError

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.settings import importing_from
from .course import CONFIG_FILE, Course
from .lateness import Plugin


class LatePlugin:
    def __init__(self, course: Course) -> None:
        try:
            with importing_from(course.root):
                self.step: Any = AssignLatePenalties(
                    config=course.config, log=logging.Logger("quiet", logging.ERROR)
                )
                self.step.db_url = course.directories.db_url
                self.step.init_plugin()
        except (TraitError, ImportError, SyntaxError) as error:
            raise CourseError(f"{CONFIG_FILE}: its late plug-in cannot be used. {error}") from error

    def asked_about(self, assignment: Assignment, student: str) -> Plugin | None:
        plugin = self.step.plugin_inst
        if type(plugin) is LateSubmissionPlugin and plugin.penalty_method == "none":
            return None
        return partial(self._penalty, assignment, student)

    def _penalty(
        self, assignment: Assignment, student: str, earned: float, seconds: float
    ) -> float:
        step = self.step  # A plug-in can read these from its parent, as under nbgrader.
        step.assignment_id, step.student_id = assignment.name, student
        step.notebook_id = assignment.notebook_name
        try:
            return float(step.plugin_inst.late_submission_penalty(student, earned, seconds) or 0)
        except Exception as error:  # the instructor's own code
            raise CourseError(f"The late plug-in failed for {student}: {error!r}") from error
