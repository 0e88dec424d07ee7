"""`course student-data`: a zip that can be given to the student."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat

from ...engine.submission import Unreadable
from ...model.errors import CourseError
from ...model.files import replacing, write_zip
from ...model.question import MARK_SCHEME
from ...model.settings import hidden_tests
from ...pages.feedback import feedback_page, feedbacks_of
from ...term.facts import Fact
from ...term.term import Term
from ..status import student_status
from .held import Held, files_in

ABOUT = """This is all that the course holds about {student}.

summary.txt       each mark and due date
roster.json       the name, address and ids
facts.json        each record of an upload, a mark, a decision or an export
feedback-now/     the feedback as it stands today
submitted/        each upload, under the student's id or their group's
autograded/       what grading made of each upload, without the code of hidden tests
feedback/         feedback pages that were written earlier
exchange/         uploads and feedback pages in nbgrader's exchange
"""


def write_data(term: Term, typed: str, out: Path) -> list[str]:
    term.course.require_not_own(out)
    held = Held(term, typed)
    if out.exists():
        raise CourseError(f"{out} exists already. Choose another name.")
    still_open = _still_open(held)
    with replacing(out) as partial:
        write_zip(partial, _contents(held, still_open))
    lines = [f"The data of {held.student} is in {out}"]
    if still_open:
        lines.append(
            f"They can still hand in {', '.join(sorted(still_open))}, so the results of its hidden "
            "tests were left out. Run this again afterwards to include them."
        )
    return lines


def _still_open(held: Held) -> set[str]:
    marks = (held.term.mark(name, held.student) for name in held.term.names)
    return {m.assignment for m in marks if m.attempts and m.withheld_until(held.term.now)}


def _contents(held: Held, still_open: set[str]) -> Iterator[tuple[str, bytes]]:
    term, course = held.term, held.course
    marks = [term.mark(name, held.student) for name in term.names if name not in still_open]
    facts = list(filter(None, (_their_part(held, fact) for fact in held.facts)))
    yield "README.txt", ABOUT.format(student=held.student).encode()
    yield "summary.txt", "\n".join(student_status(term, held.student)).encode()
    for name, records in {"roster": held.roster, "facts": facts}.items():
        yield (
            f"{name}.json",
            json.dumps(records, indent=1, default=str, ensure_ascii=False).encode(),
        )
    for mark in marks:
        for name, feedback in feedbacks_of(term, mark).items():
            yield f"feedback-now/{mark.assignment}/{name}.html", feedback_page(feedback).encode()
    shared = [(team, name) for name, team in held.groups if team in held.teams]
    for folder in held.folders(held.ids | held.teams):
        is_graded = folder.parent == course.folder("autograded", ".")
        for path in files_in(folder):
            parts = path.relative_to(folder).parts
            assignment = parts[1] if parts[0] == ".attempts" else parts[0]
            # Others may have been in the group for its other assignments.
            is_theirs = folder.name in held.ids or (folder.name, assignment) in shared
            if is_theirs and not (is_graded and assignment in still_open):
                content = path.read_bytes()
                is_notebook = is_graded and path.suffix == ".ipynb"
                name = path.relative_to(folder.parents[1]).as_posix()
                yield name, _without_hidden_tests(held, content) if is_notebook else content
    for upload in held.uploads:
        with suppress(Unreadable):  # It was refused, and facts.json says so.
            for name, content in upload.files(course.limits).items():
                yield f"exchange/{upload.path.name}/{name}", content
    for page, name in held.released.items():
        yield f"exchange/feedback/{name}-{page.name}", page.read_bytes()


def _without_hidden_tests(held: Held, content: bytes) -> bytes:
    """They and the mark schemes are the instructor's, and no data of the student's."""
    notebook, hidden = nbformat.v4.reads(content.decode()), hidden_tests(held.course.config)
    for cell in notebook.cells:
        cell.source = MARK_SCHEME.sub("", hidden.sub("", cell.source))
    return str(nbformat.v4.writes(notebook)).encode()


def _their_part(held: Held, fact: Fact) -> dict[str, Any]:
    """Of a fact that lists the class, only their own lines."""
    whole, about = asdict(fact), {"kind": type(fact).__name__}
    whole.pop("ta", None)  # Students are never told who marked them.
    if held.is_theirs(fact) or (fact.assignment, fact.student) in held.groups:
        return about | whole
    if fact.student or (rest := held.without_them(fact)) == fact:
        return {}
    theirs = {name: _beyond(whole[name], value) for name, value in asdict(rest).items()}
    about |= {name: whole[name] for name in ("assignment", "at")}
    return about | {name: value for name, value in theirs.items() if value}


def _beyond(whole: Any, rest: Any) -> Any:
    if isinstance(whole, Mapping):
        return {
            k: _beyond(v, rest[k]) if k in rest else v for k, v in whole.items() if rest.get(k) != v
        }
    if isinstance(whole, list):
        return [each for each in whole if each not in rest]
    return whole if whole != rest else None
