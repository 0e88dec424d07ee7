"""Simulated students, made from the reference answers and the catalogue of mistakes.

As a program, it rewrites the three sample students in submitted/.
"""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import nbformat
from nbformat import NotebookNode

from ..model.assignment import Assignment
from ..model.cells import cell_id, is_shown_with
from ..model.dropping import SOLUTION_MARKERS
from ..model.files import write_whole
from ..model.variants import Variant, mistakes, simulated_answers
from ..term.course import SAMPLE_PREFIX, Course


@dataclass
class SimulatedAnswers:
    """What one simulated student did. Any exercise that is not named here is right."""

    mistakes: list[Variant] = field(default_factory=list)
    blank: list[str] = field(default_factory=list)
    # For each question answered: which paragraphs of the model answer it holds.
    points_made: dict[str, list[int]] = field(default_factory=dict)
    own_way: list[Variant] = field(default_factory=list)  # for open-ended exercises

    def answers(self, assignment: Assignment) -> dict[str, str]:
        answers = {
            name: SOLUTION_MARKERS.sub("", exercise.reference).rstrip()
            for name, exercise in assignment.exercises.items()
            if name not in self.blank
        }
        answers |= {each.exercise: each.cell for each in self.own_way + self.mistakes}
        for question in assignment.questions:
            if made := self.points_made.get(question.id):
                paragraphs = question.model_answer.split("\n\n")
                answers[question.id] = "\n\n".join(p for i, p in enumerate(paragraphs) if i in made)
        return answers


def simulate(
    assignment: Assignment, skill: float, seed: str, strength: float | None = None
) -> SimulatedAnswers:
    """Work by a student who gets each exercise right with probability `skill`.

    Their open-ended answers run from the weakest, at a `strength` of 0, to the reference at 1.
    """
    rng, work, catalogue = random.Random(seed), SimulatedAnswers(), mistakes(assignment)
    others = simulated_answers(assignment)
    for name in assignment.exercises:
        if rng.random() < skill:
            ways = [way for way in others if way.exercise == name]
            work.own_way += ways[round((skill if strength is None else strength) * len(ways)) :][:1]
            continue
        known = [mistake for mistake in catalogue if mistake.exercise == name]
        if known and rng.random() < 0.8:
            # As in a real class, a few mistakes are much commoner than the rest.
            work.mistakes += rng.choices(known, [0.4**i for i in range(len(known))])
        else:
            work.blank.append(name)
    for question in assignment.questions:
        made = [i for i in range(len(question.items)) if rng.random() < skill]
        work.points_made[question.id] = made
    return _without_others_figures(work, assignment)


def _without_others_figures(work: SimulatedAnswers, assignment: Assignment) -> SimulatedAnswers:
    """A model answer's figures are the reference's, so they are untrue of any other model."""
    own = {*work.blank, *(each.exercise for each in work.own_way + work.mistakes)}
    differing = own & {each.exercise for each in simulated_answers(assignment)}
    for question in assignment.questions:
        behind = {cell_id(cell) for cell in assignment.cells if is_shown_with(cell, question.id)}
        if behind & differing:
            paragraphs = question.model_answer.split("\n\n")
            made = [i for i, text in enumerate(paragraphs) if not re.search(r"\d", text)]
            work.points_made[question.id] = made if work.points_made.get(question.id) else []
    return work


def samples(assignment: Assignment) -> dict[str, SimulatedAnswers]:
    names, catalogue = list(assignment.exercises), mistakes(assignment)
    slips = [
        [m for m in catalogue if m.exercise == name][:1] for name in names[1:-1:2] or names[:1]
    ]
    others = simulated_answers(assignment)
    open_ended = {each.exercise for each in others}
    middling = SimulatedAnswers(
        [slip for slip in sum(slips, []) if slip.exercise not in open_ended],
        names[-1:],
        {question.id: [0] for question in assignment.questions},
        others[len(others) // 3 :][:1],
    )
    return {
        f"{SAMPLE_PREFIX}strong": simulate(assignment, 1, ""),
        f"{SAMPLE_PREFIX}middling": _without_others_figures(middling, assignment),
        f"{SAMPLE_PREFIX}barely-started": SimulatedAnswers(blank=names[1:]),
    }


def filled_in(course: Course, assignment: Assignment, answers: Mapping[str, str]) -> NotebookNode:
    """The released notebook with these answers typed in."""
    release = course.folder("release", assignment.name) / assignment.file_name
    notebook: NotebookNode = nbformat.read(release, as_version=4)
    for cell in notebook.cells:
        cell.source = answers.get(cell_id(cell), cell.source)
    return notebook


def hand_in(course: Course, assignment: Assignment, student: str, notebook: NotebookNode) -> None:
    folder = course.folder("submitted", assignment.name, student)
    write_whole(folder / assignment.file_name, nbformat.writes(notebook) + "\n")


def write_samples(course: Course) -> None:
    for assignment in map(course.assignment, course.assignment_names()):
        for student, work in samples(assignment).items():
            hand_in(
                course, assignment, student, filled_in(course, assignment, work.answers(assignment))
            )


if __name__ == "__main__":
    write_samples(Course.find())
