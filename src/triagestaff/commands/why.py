"""`course status ID --why`: the facts behind a student's marks, in the order of their coming."""

from collections.abc import Iterator
from datetime import datetime

from ..model.wording import points
from ..term import facts as kinds
from ..term.facts import Fact, Listed, of_kind
from ..term.rules.mark import Mark
from ..term.rules.ticks import Item
from ..term.term import Term
from ..term.times import shown


def reasons(term: Term, student: str) -> list[str]:
    lines, zone, ids = [], term.policy.zone, term.people.ids(student)

    def dated(facts: list[Fact], mark: Mark | None = None) -> Iterator[str]:
        for fact in sorted(facts, key=lambda each: each.id):
            if said := _told(fact, mark):
                yield f"  {shown(fact.at, zone) if fact.at else 'Found in nbgrader'}: {said}"

    own = term.of_class.of_person.get(student, [])
    by_roster = {other for each in of_kind(Listed, term.of_class.facts) for other in each.also}
    general = [f"  A roster shows that {other} is theirs." for other in ids if other in by_roster]
    if general := [*general, *dated([each for each in own if each.assignment not in term.names])]:
        lines += ["", "All term", *general]
    for name in term.names:
        mark = term.mark(name, student)
        facts = [each for each in own if each.assignment == name] + term.rules.facts(name, student)
        dates = of_kind(kinds.LmsDates, term.of_class.of_assignment[name])
        facts += [each for each in dates if any(map(each.due.get, ids))]
        if mark.team:
            facts += [e for e in term.rules.extensions(name, mark.team) if e not in own]
            facts += term.rules.facts(name, mark.team)
        if facts:
            title = f"{name}, as part of {mark.team}" if mark.team else name
            lines += ["", title, *dated(facts, mark), f"  So: {_sum(mark)}"]
    return lines


def _told(fact: Fact, mark: Mark | None) -> str:
    attempts = mark.attempts if mark else []
    number = {
        text: each.number for each in attempts for text in (each.folder.key, each.folder.files)
    }

    def which(key: str) -> str:
        return f"attempt {number[key]}" if key in number else "earlier work"

    match fact:
        case kinds.Arrival(attempt=""):
            return f"Collect refused {'; '.join(fact.refused)}."
        case kinds.Arrival():
            source = "The time given was" if fact.typed else "Its time is"
            flags = {"flagged as late": fact.late, "a draft": fact.draft, "extended": fact.extended}
            said = [f"{fact.entry} came in as {which(fact.attempt)}", *filter(flags.get, flags)]
            time = f"{source} {_time(fact.time)}." if fact.time else "Its time was not given."
            return f"{', '.join(said)}. {time}"
        case kinds.LmsDates() if mark:
            due = max(fact.due.get(own, "") for own in mark.ids)
            return f"{fact.lms.capitalize()} gave {_time(due)} as their due date."
        case kinds.SeenInLms():
            return f"The worksheet of an export showed an upload at {_time(fact.time)}."
        case kinds.Irregular():
            if fact.account:
                how = f"came from the account {fact.account}"
            else:
                how = f"was last written at {_time(fact.written)} UTC"
            return f"An upload in the exchange, dated {_time(fact.time)} UTC, {how}."
        case kinds.Told():
            return f"`course watch` released for {which(fact.attempt)}: {fact.kind}."
        case kinds.Graded():
            earned = fact.unreadable or f"{points(fact.points)} automatic points."
            return f"Grading {which(fact.files)}: {earned}"
        case kinds.Judgement():
            ticks = [str(n) for n, item in enumerate(fact.items or [], 1) if Item(*item).ticked]
            said = ["no mark" if fact.score is None else points(fact.score)]
            said += [f"for items {', '.join(ticks)}"] if ticks else []
            said += [f"{points(fact.extra)} in extra credit"] if fact.extra else []
            said += [f"“{' '.join(fact.comment.split())}”"] if fact.comment else []
            return f"{fact.ta or 'A TA'} gave {fact.cell} in {which(fact.files)}: {', '.join(said)}"
        case kinds.Extended(days=0, hours=0, until=""):
            return f"The extension of {fact.student} was withdrawn."
        case kinds.Extended():
            by = (
                f"until {_time(fact.until)}"
                if fact.until
                else f"by {24 * fact.days + fact.hours:g} hours"
            )
            return f"The due date of {fact.student} was extended {by}."
        case kinds.Excused() if fact.collect:
            return "Canvas no longer excuses them." if fact.undo else "Canvas excuses them."
        case kinds.Excused() | kinds.Dropped():
            return f"They {'are no longer' if fact.undo else 'were'} {type(fact).__name__.lower()}."
        case kinds.Chosen():
            return (
                f"You chose {which(fact.attempt)}."
                if fact.attempt
                else "You took back your choice."
            )
        case kinds.Timed():
            time = f"the time {_time(fact.time)}" if fact.time else "its own time again"
            return f"You gave {which(fact.attempt)} {time}."
        case kinds.Joined():
            return f"You {'parted' if fact.undo else 'joined'} {fact.student} and {fact.other}."
        case kinds.Accepted():
            return "You took back an acceptance." if fact.undo else f"You accepted: {fact.cause}"
        case kinds.Sent(place="lms" | "table") if fact.value:
            where = fact.column or ("the LMS's file" if fact.place == "lms" else "a table")
            return f"{fact.value} was written into {where}."
    return ""


def _time(written: str) -> str:
    return datetime.fromisoformat(written).strftime("%Y-%m-%d %H:%M %Z").strip()


def _sum(mark: Mark) -> str:
    if mark.score is None or not mark.attempt:
        return f"{mark.status}. {mark.note}".rstrip()
    parts = " + ".join(f"{points(score or 0)} ({name})" for name, score in mark.parts.items())
    late = f" − {points(mark.penalty)} (late)" if mark.penalty else ""
    told = f" The student reads: {' '.join(mark.explanations)}" if mark.explanations else ""
    total = f"{points(mark.score)} of {points(mark.most)}"
    return f"attempt {mark.attempt.number} counts. {parts}{late} = {total}.{told}"
