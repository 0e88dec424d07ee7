"""Names that earlier releases put into a course's settings. `course upgrade` rewrites them."""

import re

from .errors import CourseError

RENAMED = {
    "building.bundle.BundleLab": "plugins.bundle.BundleLab",
    "building.mending.MendCells": "plugins.save_cells.SaveChangedCells",
    "exporting.spreadsheet.NoFalseZeros": "plugins.export.NoFalseZeros",
    "feedback.formgrader.MakeInert": "plugins.formgrader.MakeInert",
    "feedback.page.FeedbackPage": "plugins.feedback.FeedbackPage",
    "grading.autograde.TwoProcessGrading": "plugins.autograde.TwoProcessGrading",
}
OLD_NAME = re.compile(rf"\btriagestaff\.({'|'.join(map(re.escape, RENAMED))})\b".encode())


def with_new_names(settings: bytes) -> bytes:
    return OLD_NAME.sub(lambda old: f"triagestaff.{RENAMED[old[1].decode()]}".encode(), settings)


def require_new_names(settings: bytes) -> None:
    if old := OLD_NAME.search(settings):
        raise CourseError(
            f"nbgrader_config.py names {old[0].decode()}, which has moved. Run `course upgrade "
            "--apply` to put that right."
        )
