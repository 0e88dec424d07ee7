"""nbgrader's settings for this course. They hold in whichever directory a command starts."""

import os
import sysconfig
from pathlib import Path
from urllib.parse import quote

c = get_config()  # noqa: F821
root = Path(__file__).resolve().parent

# nbgrader runs `alembic` by name to make a gradebook, even if this environment is not activated.
scripts = sysconfig.get_path("scripts")
if scripts not in os.environ.get("PATH", "").split(os.pathsep):
    os.environ["PATH"] = scripts + os.pathsep + os.environ.get("PATH", "")

c.CourseDirectory.root = str(root)
if "?" in str(root) or "%" in str(root):  # Unquoted, either would lead to a file elsewhere.
    c.CourseDirectory.db_url = "sqlite:///" + quote(str(root / "gradebook.db"))
c.CourseDirectory.course_id = "triage"
c.CourseDirectory.solution_directory = "solutions"
# Every other file beside a notebook goes into its release or feedback. First come the defaults.
c.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
c.CourseDirectory.ignore += ["mistakes.py", "private", "grading-result.json"]

c.GenerateAssignment.preprocessors = [
    "triagestaff.plugins.bundle.BundleLab",  # first, so that its failure changes no gradebook
    "nbgrader.preprocessors.IncludeHeaderFooter",
    "nbgrader.preprocessors.InstantiateTests",
    "nbgrader.preprocessors.LockCells",
    "nbgrader.preprocessors.ClearMarkScheme",  # before the cells are saved for grading
    "nbgrader.preprocessors.ClearSolutions",
    "nbgrader.preprocessors.ClearOutput",
    "nbgrader.preprocessors.CheckCellMetadata",
    "nbgrader.preprocessors.ComputeChecksums",
    "triagestaff.plugins.save_cells.SaveChangedCells",  # Tests can be added and removed.
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ComputeChecksums",
    "nbgrader.preprocessors.CheckCellMetadata",
]
# Mark schemes stand in the written answers' cells, which are not task cells.
c.ClearMarkScheme.enforce_metadata = False
# SaveChangedCells takes a mark scheme's pictures out of the release.
c.ClearMarkScheme.check_attachment_leakage = False

# Students' code runs confined, in every assignment. docs/limits.md lists the
# limits, which can be changed here, as in: c.Limits.cpu_seconds = 120
c.Autograde.exporter_class = "triagestaff.plugins.autograde.TwoProcessGrading"

# Feedback leads with the marks, works offline, and shows no hidden test.
c.GenerateFeedback.exporter_class = "triagestaff.plugins.feedback.FeedbackPage"
c.GenerateFeedback.preprocessors = []
# Formgrader would otherwise run whatever HTML a student wrote or displayed.
c.HTMLExporter.preprocessors = ["triagestaff.plugins.formgrader.MakeInert"]

# Work that is missing, unreadable or not fully marked exports as a blank, not as 0.
c.ExportApp.plugin_class = "triagestaff.plugins.export.NoFalseZeros"
# "zero" gives late work no points. docs/late-work.md shows due dates and other penalties.
c.LateSubmissionPlugin.penalty_method = "none"
# The default folder does not exist. On JupyterHub, name one that students can reach.
c.Exchange.root = str(root / "exchange")

# For `nbgrader validate`: a right KNN with Python loops can need more than the default 30 seconds.
# It is also the limit for one cell of an assignment that has no `setup` cell.
c.Execute.timeout = 120
# Otherwise every kernel that a build starts warns that its connection is not encrypted.
c.KernelManager.transport_encryption = "auto"
# Solutions are committed, and should change only when their contents do.
c.Execute.record_timing = False
c.CoalesceStreamsPreprocessor.enabled = True  # A kernel cuts its output by the clock.
c.GenerateSolution.preprocessors = [
    "nbgrader.preprocessors.IncludeHeaderFooter",
    "nbgrader.preprocessors.LockCells",
    "nbgrader.preprocessors.ClearOutput",
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbgrader.preprocessors.Execute",
    "nbconvert.preprocessors.CoalesceStreamsPreprocessor",
]
# `nbgrader validate` cuts longer lines, and a check's message is worth reading whole.
c.Validator.width = 240
