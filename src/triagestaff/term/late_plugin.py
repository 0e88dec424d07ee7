"""nbgrader's own late penalty, for a course whose course.toml has none."""

import logging
from collections.abc import Callable
from typing import Any

from traitlets import TraitError

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.settings import importing_from
from .course import CONFIG_FILE, Course
from .rules.records import Plugin


def late_plugin(course: Course, assignment: Callable[[str], Assignment]) -> Plugin | None:
    method = course.config.LateSubmissionPlugin.get("penalty_method", "none")
    others = (course.config.get(name, {}) for name in ("AssignLatePenalties", "BasePlugin"))
    is_set = method != "none" or any(others)
    return LatePlugin(course, assignment).penalty if is_set else None


class LatePlugin:
    def __init__(self, course: Course, assignment: Callable[[str], Assignment]) -> None:
        from nbgrader.preprocessors import AssignLatePenalties  # slow to load

        self.assignment = assignment
        try:
            with importing_from(course.root):
                self.step: Any = AssignLatePenalties(
                    config=course.config, log=logging.Logger("quiet", logging.ERROR)
                )
                self.step.db_url = course.directories.db_url
                self.step.init_plugin()
        except (TraitError, ImportError, SyntaxError) as error:
            raise CourseError(f"{CONFIG_FILE}: its late plug-in cannot be used. {error}") from error

    @property
    def penalty(self) -> Plugin | None:
        from nbgrader.plugins import LateSubmissionPlugin

        plugin = self.step.plugin_inst
        idle = type(plugin) is LateSubmissionPlugin and plugin.penalty_method == "none"
        return None if idle else self._penalty

    def _penalty(self, name: str, student: str, earned: float, seconds: float) -> float:
        step = self.step  # A plug-in can read these from its parent, as under nbgrader.
        step.assignment_id, step.student_id = name, student
        step.notebook_id = self.assignment(name).notebook_name
        try:
            return float(step.plugin_inst.late_submission_penalty(student, earned, seconds) or 0)
        except Exception as error:  # the instructor's own code
            raise CourseError(f"The late plug-in failed for {student}: {error!r}") from error
