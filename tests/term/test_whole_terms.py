"""Whole terms in any order, through the real commands, against `term_model`.

COURSE_TEST_TERMS sets how many are played, and COURSE_TEST_SEED which.
"""

import itertools
import json
import os
import shutil

import pytest
from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from nbformat import v4

from plain_course import function, handout, hidden, question, write_source
from scratch_course import REPOSITORY, ScratchCourse, cell, read, table, zipped
from term_course import save
from term_model import GROUP, MEMBERS, NAMES, STUDENTS, Model, Upload
from triagestaff.pages.marking.marking_data import Marking
from triagestaff.term.term import Term

FUNCTIONS = {"hw1": {"double": "2 * x", "square": "x * x"}, "hw2": {"negate": "-x", "cube": "x**3"}}
DUE = {"hw1": 1, "hw2": 15}  # of March 2020
CALLED = {"1": "Ng, Ann", "2": "Li, Bo", "3": "Oz, Cy"}
SCHEME = (
    "Yes.\n\n=== BEGIN MARK SCHEME ===\n\n- ({}) This.\n- ({}) That.\n\n=== END MARK SCHEME ==="
)
WAITING = ("not graded yet", "not fully marked", "held back")

names, students = st.sampled_from(NAMES), st.sampled_from(STUDENTS)
work = st.tuples(st.integers(0, 2), st.sampled_from(["One.", "Two."]))
downloads = st.dictionaries(st.sampled_from([*STUDENTS, GROUP]), work, min_size=1, max_size=3)


def write_sources(course, items):
    for name, functions in FUNCTIONS.items():
        cells = [v4.new_markdown_cell(f"This is {name}.")]
        for f, body in functions.items():
            cells += [
                function(f, body),
                hidden(f"{f}-test", f"assert {f}(7) == (lambda x: {body})(7)", 4),
            ]
        cells.append(question("why", source=SCHEME.format(*items)))
        write_source(course.folder("source", name), **{name: cells})


def make_course(folder):
    folder.mkdir()
    shutil.copy(REPOSITORY / "nbgrader_config.py", folder)
    write_sources(course := ScratchCourse.find(folder), Model.items)
    course.call("build")
    rows = [[name, student, "A", "", ""] for student, name in CALLED.items()]
    header = [
        ["Student", "ID", "Section", "hw1 (1)", "hw2 (2)"],
        ["Points Possible", "", "", 100, 100],
    ]
    save(folder / "lms.csv", header + rows)
    save(folder / "groups.csv", [["group_name", "canvas_user_id"], *(["Red", s] for s in MEMBERS)])
    for student in STUDENTS:
        course.run("nbgrader", "db", "student", "add", student)


class Terms(RuleBasedStateMachine):
    def __init__(self, course):
        super().__init__()
        self.course, self.model, self.numbers = course, Model(), itertools.count(100)
        self.in_lms, self.times = {}, {}
        self.write_policy()

    def teardown(self):
        shutil.rmtree(self.course.root)

    def marks(self):
        """Read as `course status` does, which must write nothing."""
        before = self.course.database.read_bytes()
        with self.course.gradebook() as gradebook:
            term = Term(self.course, gradebook)
            found = {(name, mark.student): mark for name in NAMES for mark in term.marks(name)}
        assert self.course.database.read_bytes() == before
        return found

    def shown(self):
        return {
            k: m.status if m.score is None else round(m.score, 4) for k, m in self.marks().items()
        }

    def call(self, *words, ok=True):
        note(said := f"course {' '.join(map(str, words))}\n{self.course.call(*words, ok=ok)}")
        return said

    def twice(self, *words):
        self.call(*words)
        once = self.shown()
        self.call(*words)
        assert self.shown() == once

    @invariant()
    def every_mark_is_the_models_or_is_held(self):
        shown = self.shown()
        assert {student for _, student in shown} == set(STUDENTS) - self.model.dropped
        for key, mark in shown.items():
            expected = self.model.mark(*key)
            assert mark == expected or (mark in WAITING and expected != "excused"), (
                key,
                mark,
                expected,
            )

    def download(self, name, wanted, wait):
        """Returns the uploads, and the options with which to collect them."""
        day, entries, uploads = max([0, *(u.day for u in self.model.uploads(name))]) + wait, {}, []
        for owner, (right, text) in wanted.items():
            uploads.append(upload := Upload(next(self.numbers), owner, right, text, day))
            answers = {
                f: f"def {f}(x):\n    return {body if i < right else 0}  # {upload.number}"
                for i, (f, body) in enumerate(FUNCTIONS[name].items())
            }
            who, key = (
                ("red", "1") if owner == GROUP else (CALLED[owner].replace(", ", "").lower(), owner)
            )
            entry = f"{who}_{'LATE_' if day else ''}{key}_{upload.number}_{name}.ipynb"
            entries[entry] = json.dumps(handout(self.course, name, name, why=text, **answers))
        (self.course.root / "d.zip").write_bytes(zipped(entries))
        time = (
            f"2020-03-{DUE[name] + day:02} {uploads[0].number // 60:02}:{uploads[0].number % 60:02}"
        )
        self.times |= dict.fromkeys(uploads, time)
        return uploads, [
            "d.zip",
            "--roster",
            "lms.csv",
            "--groups",
            "groups.csv",
            "--handed-in-at",
            time,
        ]

    @rule(
        name=names,
        wanted=downloads,
        wait=st.integers(0, 1),
        timed=st.booleans(),
        grade=st.booleans(),
    )
    def collect(self, name, wanted, wait, timed, grade):
        if GROUP in wanted:  # Canvas lists a group's work under one member, in place of their own.
            wanted.pop("1", None)
        uploads, options = self.download(name, wanted, wait)
        self.twice("collect", name, *options[: None if timed else -2])
        self.model.collects[name].append(uploads)
        if grade:
            self.call("grade", name)

    @rule(name=names, wanted=downloads)
    def collect_another_assignments_download(self, name, wanted):
        before, other = self.shown(), next(each for each in NAMES if each != name)
        self.call("collect", name, *self.download(other, wanted, 0)[1], ok=False)
        assert self.shown() == before

    @rule(name=names, student=students, done=work, marked=st.booleans())
    def collect_by_mistake_and_undo(self, name, student, done, marked):
        self.call("grade", name)
        before = self.shown()
        self.collect(name, {student: done}, 1, True, True)
        if marked:
            self.mark_what_waits(name, 2)
        self.undo(name)
        after = self.shown()
        assert all(after[k] == v for k, v in before.items() if not (marked and v in WAITING))

    @rule(name=names)
    def undo(self, name):
        self.call("collect", name, "--undo", ok=bool(self.model.collects[name]))
        self.model.collects[name][-1:] = []

    @rule(name=names, force=st.booleans())
    def grade(self, name, force):
        self.twice("grade", name, *["--force"] * force)

    def read_by_ta(self, name, owner):
        """The upload that Formgrader shows, known by the number in its code."""
        source = cell(
            read(self.course.folder("autograded", name, owner)), next(iter(FUNCTIONS[name]))
        ).source
        return next(u for u in self.model.uploads(name, owner) if source.endswith(f"# {u.number}"))

    def mark_what_waits(self, name, given):
        """On the marking page. Returns whether anything did."""
        with self.course.gradebook() as gradebook:
            marking = Marking(self.course, self.course.assignment(name), gradebook)
            owners, asked = marking.overview()["names"], marking.question(0)
            for each in (waiting := marking.progress(asked)["waiting"]):
                self.model.given.append(
                    (self.read_by_ta(name, owners[each].rpartition("(")[2].rstrip(")")), given)
                )
                sent = (
                    {"ticked": given, "score": asked.score(given)}
                    if isinstance(given, list)
                    else {"score": given}
                )
                marking.mark(
                    asked, each, sent | {"version": marking.answer(asked, each)["version"]}
                )
        return bool(waiting)

    @rule(name=names, given=st.sampled_from([0, 1.5, 2, [0], [1], [0, 1]]))
    def mark(self, name, given):
        self.mark_what_waits(name, given)

    @rule(name=names, student=students, score=st.sampled_from([0.25, 0.75, 1.25]))
    def mark_in_formgrader(self, name, student, score):
        if (
            self.course.folder("autograded", name, owner := self.model.owner(name, student))
        ).exists():
            self.model.given.append((self.read_by_ta(name, owner), score))
            self.course.mark(name, owner, "why", score)

    @rule(name=st.sampled_from([*NAMES, "all"]), student=students, days=st.integers(0, 2))
    def extend(self, name, student, days):
        self.twice("extend", name, student, "--days", days)
        self.model.extensions[name, student] = days

    @rule(name=names, student=students, undo=st.booleans())
    def excuse(self, name, student, undo):
        self.twice("excuse", name, student, *["--undo"] * undo)
        (self.model.excused.discard if undo else self.model.excused.add)((name, student))

    @rule(student=students, undo=st.booleans())
    def drop(self, student, undo):
        self.twice("drop", student, *["--undo"] * undo)
        (self.model.dropped.discard if undo else self.model.dropped.add)(student)

    @rule(name=names, student=students, number=st.integers(0, 2))
    def choose(self, name, student, number):
        if (
            0
            < len(uploads := self.model.uploads(name, owner := self.model.owner(name, student)))
            >= number
        ):
            self.twice("attempts", name, student, "--choose", number or "auto")
            self.model.chosen[name, owner] = uploads[number - 1] if number else None

    @rule(name=names, student=students, which=st.integers(0, 4))
    def decide_and_take_it_back(self, name, student, which):
        before, model, other = self.shown(), self.model, "3" if student != "3" else "1"
        days = model.extensions.get((name, student), 0)
        do, back, is_new = [
            (
                ["extend", name, student, "--days", 5],
                ["extend", name, student, "--days", days],
                True,
            ),
            (
                ["excuse", name, student],
                ["excuse", name, student, "--undo"],
                (name, student) not in model.excused,
            ),
            (["drop", student], ["drop", student, "--undo"], student not in model.dropped),
            (["join", student, other], ["part", student, other], True),
            (
                ["accept", name, "--doubt", "time"],
                ["accept", name, "--doubt", "time", "--undo"],
                True,
            ),
        ][which]
        if is_new:
            self.call(*do), self.call(*back)
            assert self.shown() == before

    def write_policy(self):
        model = self.model
        (self.course.root / "course.toml").write_text(
            f'timezone = "UTC"\nattempts = "{model.rule}"\n'
            '[late]\ndeducted_by = "course"\n'
            f"percent_per_day = {model.percent}\nfree_days = {model.free_days}\n"
            + "".join(
                f"[assignments.{name}]\ndue = 2020-03-{day:02}\n" for name, day in DUE.items()
            )
        )

    @rule(
        percent=st.sampled_from([0, 10, 50]),
        free_days=st.integers(0, 2),
        which=st.sampled_from(["best", "latest"]),
    )
    def change_the_settings(self, percent, free_days, which):
        self.model.percent, self.model.free_days, self.model.rule = percent, free_days, which
        self.write_policy()

    @rule(items=st.sampled_from([(1, 1), (0.5, 1.5)]))
    def change_the_scheme(self, items):
        self.model.items = items
        write_sources(self.course, items)

    @precondition(lambda self: any(self.model.collects.values()))
    @rule(name=names, upload=st.booleans())
    def export(self, name, upload):
        """Whether or not a file is uploaded before the next is written, the LMS ends up right."""
        shown, out = self.shown(), self.course.root / f"{name}.csv"
        if not self.model.uploads(name):
            return
        self.twice("export", name, "--into", "lms.csv", "--out", out.name, "--only-changed")
        if upload:
            self.in_lms |= {
                (name, row[1]): row[-1] for row in (table(out)[2:] if out.exists() else [])
            }
            out.unlink(missing_ok=True)
            for key in (
                key for key, mark in shown.items() if key[0] == name and not isinstance(mark, str)
            ):
                assert self.in_lms[key] == f"{10 * shown[key]:.2f}"

    @precondition(lambda self: any(self.model.collects.values()))
    @rule(given=st.sampled_from([1, [0], [0, 1]]))
    def settle_everything(self, given):
        """After which nothing is held, or holding every mark would pass."""
        for name in NAMES:
            for owner in (*STUDENTS, GROUP):
                for number, upload in enumerate(self.model.uploads(name, owner), 1):
                    if owner == self.model.owner(name, owner):
                        self.call(
                            "attempts",
                            name,
                            owner,
                            "--attempt",
                            number,
                            "--handed-in-at",
                            self.times[upload],
                        )
            self.call("grade", name)
            while self.mark_what_waits(name, given):
                pass
            self.call("accept", name, "--doubt", "group")
        for key, mark in self.marks().items():
            # Work that needs no mark itself may still decide a group's free days.
            waits_on_another = {doubt.kind for doubt in mark.doubts} == {
                "earlier"
            } and self.model.dropped
            assert mark.status not in WAITING or waits_on_another, (key, mark.note)
            with self.course.gradebook() as gradebook:
                if mark.score is not None:
                    assert gradebook.find_submission_notebook(
                        key[0], key[0], mark.owner
                    ).score == pytest.approx(mark.raw_score)


@pytest.mark.sweep
def test_every_mark_equals_the_models_or_is_held(shared, tmp_path):
    built, count = ScratchCourse.find(shared("terms", make_course)), itertools.count()
    limits = settings(
        max_examples=int(os.environ.get("COURSE_TEST_TERMS", 5)),
        stateful_step_count=25,
        derandomize=False,
        phases=[Phase.generate],  # A step takes too long for shrinking.
        suppress_health_check=list(HealthCheck),
    )
    seeded = seed(int(os.environ.get("COURSE_TEST_SEED", 1)))
    run_state_machine_as_test(
        seeded(lambda: Terms(built.copy(tmp_path / str(next(count))))), settings=limits
    )
