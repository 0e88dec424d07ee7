"""Students whose written answers, or whose code with its comments, are the same at length."""

import io
import re
import tokenize
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import nbformat

from ..model.assignment import Assignment
from ..model.cells import cell_id
from ..term.course import Course
from ..term.rules.mark import Mark

SHORTEST_SENTENCE = 6  # words
ENOUGH_PROSE = 30  # words, in whole sentences
ENOUGH_COMMENTS = 12  # words, in cells that are the same throughout
ENOUGH_CODE = 200  # characters of those cells, beyond what was handed out
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|\w+")  # Chinese and Japanese have no spaces.


@dataclass(frozen=True)
class Passage:
    where: str  # a question's title, or "Code"
    key: str  # the same for passages that differ only in spacing or letter case
    words: int  # of prose, or of comments


@dataclass
class Alike:
    where: str
    students: list[str]
    text: str
    in_solution: bool


def alike(course: Course, assignment: Assignment, graded: list[Mark]) -> list[Alike]:
    reader, texts = _Reader(assignment), dict[Passage, str]()
    holders: dict[Passage, set[str]] = defaultdict(set)
    passages: dict[str, list[Passage]] = {}
    for mark in {mark.owner: mark for mark in graded}.values():  # A team's work is one piece.
        assert mark.work
        own = dict(reader.passages(course.graded_cells(assignment, mark.work.graded)))
        passages[mark.team or mark.who] = list(own)
        for passage, text in own.items():
            holders[passage].add(mark.team or mark.who)
            texts.setdefault(passage, text)

    solution, found = dict(reader.passages(assignment.cells)), list[Alike]()
    groups = {
        (p.where, frozenset(students)) for p, students in holders.items() if len(students) > 1
    }
    for where, students in sorted(groups, key=lambda g: (g[0], -len(g[1]), sorted(g[1]))):
        shared = [p for p in passages[min(students)] if p.where == where and students <= holders[p]]
        text, words = "\n\n".join(texts[p] for p in shared), sum(p.words for p in shared)
        code = words >= ENOUGH_COMMENTS and len(text) >= ENOUGH_CODE
        listed = any(each.where == where and students <= set(each.students) for each in found)
        if (code if where == "Code" else words >= ENOUGH_PROSE) and not listed:
            found.append(Alike(where, sorted(students), text, solution.keys() >= set(shared)))
    return found


class _Reader:
    """Finds what a student wrote, without what the lesson gave them."""

    def __init__(self, assignment: Assignment) -> None:
        self.exercises = assignment.exercises
        self.titles = {each.id: f"Question {n}" for n, each in enumerate(assignment.questions, 1)}
        hints = [str(hint) for each in assignment.guide.values() for hint in each.get("hints", [])]
        given = [*(cell.source for cell in assignment.released_cells), *hints]
        self.lines = {line.strip() for text in given for line in text.splitlines()}
        self.lesson = _plain(" ".join(given))

    def passages(self, cells: list[nbformat.NotebookNode]) -> Iterator[tuple[Passage, str]]:
        for cell in cells:
            if (name := cell_id(cell)) in self.titles:
                for sentence in re.split(r"(?<=[.!?])\s+|(?<=。)|\n\s*\n", cell.source):
                    key = _plain(sentence)
                    if (words := len(key.split())) >= SHORTEST_SENTENCE and key not in self.lesson:
                        yield Passage(self.titles[name], key, words), " ".join(sentence.split())
            elif name in self.exercises:
                own = [line for line in cell.source.splitlines() if line.strip() not in self.lines]
                own = [line for line in own if line.strip() and "SOLUTION" not in line]
                comments = [
                    each for each in _comments(cell.source) if _plain(each) not in self.lesson
                ]
                words = sum(len(WORD.findall(each)) for each in comments if "SOLUTION" not in each)
                if own:
                    key = "".join("".join(own).split())
                    yield Passage("Code", f"{name} {key}", words), "\n".join([f"# in {name}", *own])


def _plain(text: str) -> str:
    return " ".join(WORD.findall(text.casefold()))


def _comments(source: str) -> Iterator[str]:
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.COMMENT:
                yield token.string
