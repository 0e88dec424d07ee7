"""What the commands' declarations share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from ..model.assignment import Assignment
    from ..term.course import Course
    from ..term.term import Term


Name = Annotated[str, Argument(help="The assignment's name, such as 02-knn.")]
Student = Annotated[str, Argument(help="The student's id.")]
Undo = Annotated[bool, Option("--undo", help="Take this decision back.")]


def opened(name: str) -> "tuple[Course, Assignment]":
    from ..term.course import Course

    course = Course.find()
    return course, course.assignment(name)


@contextmanager
def this_term(only_read: bool = False) -> "Iterator[Term]":
    from ..term.course import Course
    from ..term.term import Term

    course = Course.find()
    with course.gradebook_to_read() if only_read else course.gradebook() as gradebook:
        yield Term(course, gradebook)


def printable(text: str) -> str:
    """Messages quote students' file names, which must not be able to steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def say(lines: list[str]) -> None:
    print(printable("\n".join(lines)))
