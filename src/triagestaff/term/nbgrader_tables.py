"""The columns of nbgrader's tables that we use. Its own classes are slow to load."""

from typing import Any

from sqlalchemy import Boolean, Column, DateTime, Float, Interval, MetaData, String, Table


def _table(name: str, texts: str, **others: Any) -> Table:
    kinds = dict.fromkeys(["id", *texts.split()], String) | others
    return Table(name, MetaData(), *(Column(column, kind) for column, kind in kinds.items()))


ASSIGNMENTS = _table("assignment", "name", duedate=DateTime)
NOTEBOOKS = _table("notebook", "name assignment_id")
CELLS = _table("base_cell", "name notebook_id type")
GRADE_CELLS = _table("grade_cells", "", max_score=Float)
TASK_CELLS = _table("task_cells", "", max_score=Float)
SOURCE_CELLS = _table("source_cell", "name notebook_id source")
STUDENTS = _table("student", "first_name last_name email lms_user_id")
SUBMISSIONS = _table(
    "submitted_assignment", "assignment_id student_id", timestamp=DateTime, extension=Interval
)
# Here `assignment_id` is a submission's id. In the next two, `notebook_id` is one of these rows'.
SUBMITTED_NOTEBOOKS = _table(
    "submitted_notebook", "assignment_id notebook_id", late_submission_penalty=Float
)
GRADES = _table(
    "grade",
    "notebook_id cell_id",
    auto_score=Float,
    manual_score=Float,
    extra_credit=Float,
    needs_manual_grade=Boolean,
)
COMMENTS = _table("comment", "notebook_id cell_id auto_comment manual_comment")
