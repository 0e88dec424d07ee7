"""What a term's marks should be, written apart from the product, for a small class."""

from dataclasses import dataclass, field

NAMES, STUDENTS, GROUP, MEMBERS = ("hw1", "hw2"), ("1", "2", "3"), "group-red", ("1", "2")


@dataclass(frozen=True)
class Upload:
    number: int
    owner: str
    right: int  # how many of the two functions, each worth 4
    text: str
    day: int  # late


@dataclass
class Model:
    collects: dict = field(default_factory=lambda: {name: [] for name in NAMES})  # of uploads
    given: list = field(default_factory=list)  # the upload that a TA read, and a score or ticks
    extensions: dict = field(default_factory=dict)  # days, by assignment or "all", and student
    chosen: dict = field(default_factory=dict)
    excused: set = field(default_factory=set)
    dropped: set = field(default_factory=set)
    percent: int = 10
    free_days: int = 0
    rule: str = "best"
    items: tuple = (1, 1)  # the points of the scheme

    def uploads(self, name, owner=None):
        every = [upload for collect in self.collects[name] for upload in collect]
        return [upload for upload in every if owner in (None, upload.owner)]

    def owner(self, name, student):
        return GROUP if student in MEMBERS and self.uploads(name, GROUP) else student

    def written(self, name, upload):
        """None while nobody has marked that text."""
        same = [
            mark
            for read, mark in self.given
            if read in self.uploads(name, upload.owner) and read.text == upload.text
        ]
        if not same:
            return None
        return sum(self.items[i] for i in same[-1]) if isinstance(same[-1], list) else same[-1]

    def outcome(self, name, owner):
        """The best sure score, the best possible one, and the free days that the first uses."""
        people = MEMBERS if owner == GROUP else [owner]
        more = max(self.extensions.get((key, s), 0) for key in (name, "all") for s in people)
        left = min(self.days_left(name, student) for student in people)
        uploads = self.uploads(name, owner)
        chosen = [each for each in uploads if each == self.chosen.get((name, owner))]
        sure, possible = [(-1, 0)], [0]
        for upload in chosen or (uploads if self.rule == "best" else uploads[-1:]):
            late = max(0, upload.day - more)
            free = min(late, left) if self.percent else 0
            kept = max(0, 1 - self.percent / 100 * (late - free))
            written = self.written(name, upload)
            possible.append(
                round((4 * upload.right + (2 if written is None else written)) * kept, 4)
            )
            if written is not None or not kept:
                sure.append((possible[-1], -free))
        return max(sure)[0], max(possible), -max(sure)[1]

    def days_left(self, name, student):
        if name == "hw1" or ("hw1", student) in self.excused:
            return self.free_days
        return self.free_days - self.outcome("hw1", self.owner("hw1", student))[2]

    def mark(self, name, student):
        """A number, or why there is none."""
        if (name, student) in self.excused:
            return "excused"
        if not self.uploads(name, owner := self.owner(name, student)):
            return "missing"
        sure, possible, _ = self.outcome(name, owner)
        return sure if sure == possible else "not known"
