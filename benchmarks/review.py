"""Time the marking page, from Enter to the next answer, with 20 students and with 1,000."""

import shutil
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from browsing import chromium, open_as, serving
from scratch_course import ScratchCourse
from triagestaff.commands.new import new_course
from triagestaff.term.facts import Graded, of_kind
from triagestaff.term.ledger import append, facts_of_work
from triagestaff.term.sync import sync
from triagestaff.term.term import Term

NAME, TURNS = "02-knn", 19
ONE_TURN = """() => new Promise((resolve) => {
  const press = (key) =>
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  const began = performance.now();
  const painted = () => requestAnimationFrame(() => resolve((performance.now() - began) / 1000));
  new MutationObserver(painted).observe(document.getElementById("answer"), {childList: true});
  press("f");
  press("Enter");
})"""


def grow(course: ScratchCourse, size: int) -> None:
    """Copy the one graded student, since grading is not what is timed here."""
    with course.gradebook() as gradebook:
        first, *others = of_kind(Graded, facts_of_work(gradebook, NAME))
        for student in (f"s{number}" for number in range(1 + len(others), size)):
            shutil.copytree(*(course.folder("submitted", NAME, s) for s in ("s0", student)))
            place = course.result_folder(NAME, student, first.files)
            shutil.copytree(course.graded_folder(first), place)
            append(gradebook, [replace(first, student=student)])
        sync(Term(course, gradebook), NAME)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        course = ScratchCourse.find(new_course(Path(folder), [NAME], say=lambda _: None).root)
        course.hand_in(NAME, "s0", course.solved(NAME))
        course.run("course", "grade", NAME)
        for size in (20, 1000):
            grow(course, size)
            with serving(course.root, "course", "review", NAME) as server:
                page = open_as(browser, f"{server.url}/?token={server.token}")
                page.wait_for_selector("#answer[data-work]")
                seconds = [page.evaluate(ONE_TURN) for _ in range(TURNS)]
            print(
                f"{size} students: median {statistics.median(seconds):.3f} s, "
                f"slowest {max(seconds):.3f} s"
            )


if __name__ == "__main__":
    main()
