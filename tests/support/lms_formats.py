"""One simulated class, as each LMS would export it, and what each would take from our uploads."""

import re
import zipfile
from datetime import datetime

from scratch_course import table

# The same person in every system: a number, a username, and their names.
PEOPLE = [
    (101, "zoe", "Zoë", "Müller"),
    (102, "b_de.vries", "Bo", "de Vries"),
    (103, "cy", "Cy", "Absent"),
]
EARLY, LATE = datetime(2021, 2, 1, 9, 5), datetime(2021, 2, 2, 13, 20)


class Canvas:
    gives_times = False

    def student(self, person):
        return str(person[0])

    def entries(self, person, when, content):
        name = (person[3] + person[2]).lower().replace(" ", "")
        late = "LATE_" if when == LATE else ""
        return {f"{name}_{late}{person[0]}_{when:%d%H}{person[0]}_odds.ipynb": content}

    def grades(self, people, times):
        return [
            ["Student", "ID", "SIS Login ID", "Section", "Quiz (70)", "HW 1: Odds (71)"],
            ["    Points Possible", "", "", "", "5.00", "52.00"],
            *([f"{p[3]}, {p[2]}", str(p[0]), p[1], "A", "stale", ""] for p in people),
        ]

    def imported(self, path, people):
        header, _, *rows = table(path)
        assert header == ["Student", "ID", "Section", "HW 1: Odds (71)"]
        return {int(row[1]): float(row[3]) for row in rows}

    def feedback(self, folder, people):
        """It takes the first two numbers for the user and the attachment."""
        with zipfile.ZipFile(folder / "01-odds-feedback.zip") as archive:
            return {
                next(int(p) for p in n.split("_") if p.isdigit()): archive.read(n).decode()
                for n in archive.namelist()
            }


class Moodle:
    gives_times = True

    def student(self, person):
        return f"{person[1]}@example.edu"

    def entries(self, person, when, content):
        return {f"{person[2]} {person[3]}_{person[0]}_assignsubmission_file/odds.ipynb": content}

    def grades(self, people, times):
        header = (
            "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified "
            "(submission),Last modified (grade),Feedback comments"
        )
        when = {p: f"{times[p]:%A, %d %B %Y, %I:%M %p}" if p in times else "-" for p in people}
        return [
            header.split(","),
            *(
                [
                    f"Participant {p[0]}",
                    f"{p[2]} {p[3]}",
                    self.student(p),
                    "",
                    "",
                    "52.00",
                    when[p],
                    "-",
                    "stale",
                ]
                for p in people
            ),
        ]

    def imported(self, path, people):
        header, *rows = table(path)
        assert {"Identifier", "Grade", "Last modified (grade)"} <= set(header)
        return {int(row[0].split()[1]): float(row[header.index("Grade")]) for row in rows}

    def feedback(self, folder, people):
        with zipfile.ZipFile(folder / "01-odds-feedback.zip") as archive:
            return {
                int(name.split("_")[1]): archive.read(name).decode() for name in archive.namelist()
            }


class Blackboard:
    gives_times = True

    def student(self, person):
        return person[1]

    def entries(self, person, when, content):
        stem = f"HW_1 Odds_{person[1]}_attempt_{when:%Y-%m-%d-%H-%M-%S}"
        note = (
            f"Name: {person[2]} {person[3]} ({person[1]})\nAssignment: HW_1 "
            "Odds\n\nComments:\nName: Not Me (cy)\n\nFiles:\n\tOriginal filename: odds "
            f"(1).ipynb\n\tFilename: {stem}_odds%20%281%29.ipynb\n"
        )
        return {f"{stem}.txt": note, f"{stem}_odds%20%281%29.ipynb": content}

    def grades(self, people, times):
        titles = ["Quiz [Total Pts: 5 Score] |70", "HW 1 Odds [Total Pts: 52 Score] |71"]
        return [
            ["Last Name", "First Name", "Username", "Student ID", *titles],
            *([p[3], p[2], p[1], "", "stale", "Needs Grading"] for p in people),
        ]

    def imported(self, path, people):
        header, *rows = table(path)
        assert header[0] == "Username" and header[1].endswith("|71")
        assert path.read_text("utf-8-sig").startswith('"Username","')
        return {p[0]: float(row[1]) for row in rows for p in people if p[1] == row[0]}

    def feedback(self, folder, people):
        header, *rows = table(folder / "up.csv")
        return {
            p[0]: row[header.index("Feedback to Learner")]
            for row in rows
            for p in people
            if p[1] == row[0]
        }


class Brightspace:
    gives_times = True

    def student(self, person):
        return person[1]

    def entries(self, person, when, content):
        time = f"{when:%b} {when.day}, {when.year} {when.hour % 12}{when:%M %p}"
        return {
            f"{20000 + person[0]}-5531 - {person[2]} {person[3]} - {time}/odds.ipynb": content,
            "index.html": "",
        }

    def grades(self, people, times):
        titles = [
            f"{t} Points Grade <Numeric MaxPoints:{n} Weight:10>"
            for t, n in [("Quiz", 5), ("HW 1 Odds", 52)]
        ]
        return [
            [
                "OrgDefinedId",
                "Username",
                "Last Name",
                "First Name",
                *titles,
                "End-of-Line Indicator",
            ],
            *([f"#00{p[0]}", f"#{p[1]}", p[3], p[2], "stale", "", "#"] for p in people),
        ]

    def imported(self, path, people):
        header, *rows = table(path)
        assert header == [
            "OrgDefinedId",
            "Username",
            "HW 1 Odds Points Grade",
            "End-of-Line Indicator",
        ]
        assert all(row[0].startswith("#00") and row[3] == "#" for row in rows)
        return {int(row[0][1:]): float(row[2]) for row in rows}

    def feedback(self, folder, people):
        with zipfile.ZipFile(folder / "01-odds-feedback.zip") as archive:
            return {
                int(re.match(r"(\d+)-5531 - \w", n)[1]) - 20000: archive.read(n).decode()
                for n in archive.namelist()
            }


FORMATS = {each.__name__.lower(): each() for each in (Canvas, Moodle, Blackboard, Brightspace)}
