"""The class as its page shows it. It is read in one go, so that no click waits for the rules."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from autograder.dates import written
from autograder.edition import chapter_of, read_edition
from autograder.errors import Refusal
from autograder.exam_folder import is_exam
from autograder.exams.clock import class_window, windows
from autograder.hub import papers, week
from autograder.intake import ngshare
from autograder.record.grades import (
    ClassGrades,
    class_grades,
    collected,
    roll_of,
    rubric_of,
    term_totals,
)
from autograder.record.policies import usual_policy
from autograder.record.record import Record
from autograder.reports.outline import Outlines
from autograder.rules.facts import Student
from autograder.rules.grades import MISSING, REVIEW, UNGRADED, WAITING
from autograder.term import load_term

WATCHED = ("record.db", "gradebook.db", "term.toml", "edition.toml")
"""The files in which a change shows at once."""


def kept(record: Record, assignment: str, kind: str) -> Path:
    """The folder of one kind of file that the page keeps, such as "handout" or "gradebook"."""
    return record.course.root / "reports" / assignment / kind


def returns(record: Record, grades: ClassGrades) -> Path:
    """The folder of what is returned. Its name follows the grades, so no stale file is offered."""
    first = record.schedule(grades.assignment).resit_of or grades.assignment
    chances = {first, *(each.assignment for each in record.schedules if each.resit_of == first)}
    others = sorted(chances - {grades.assignment})
    classes = [grades, *(class_grades(record, name) for name in others)]
    facts: list[object] = [
        (student, bool(g.student.doubt), g.status, g.score, g.out_of, g.excused)
        + tuple((e.points, e.marking) for e in g.exercises)
        for each in classes
        for student, g in sorted(each.by_student.items())
        if g.attempts or g.excused
    ]
    if others and any(g.excused for each in classes for g in each.by_student.values()):
        with suppress(Refusal):  # A make-up is returned only if it raises the total.
            _, totals = term_totals(record, [class_grades(record, n) for n in collected(record)])
            facts += [total.student.id for total in totals if first in total.excused]
    digest = hashlib.sha256(ascii(facts).encode()).hexdigest()
    return kept(record, grades.assignment, "returned") / digest[:12]


class Work:
    """Where one assignment or exam stands."""

    def __init__(self, record: Record, name: str, on_hub: bool, released: set[str]) -> None:
        self.name, self.chapter = name, chapter_of(name)
        self.is_exam = is_exam(record.course.root, name)
        self.title = name if self.is_exam else Outlines(record, name, True).of().title
        self.resit_of = record.schedule(name).resit_of
        self.window = class_window(record, name) if self.is_exam else None
        self.windows = windows(record, name) if self.is_exam else {}
        seating = papers.seating(record, name) if self.is_exam and on_hub else []
        self.places = {place.student: place for place in seating}
        states = {place.state for place in seating}
        self.is_live = papers.OPEN in states or bool(self.window and papers.WAITING in states)
        self.is_over = papers.OVER in states

        self.grades = class_grades(record, name)
        self.rulings = list(rubric_of(record, name).rulings.values())
        self.roll = _by_name([record.students[each] for each in self.grades.by_student])
        self.unsure = [student for student in self.roll if student.doubt]
        self.handed_in = work = self.grades.handed_in
        self.grade_of = {grade.student.id: grade for grade in work} | self.grades.by_student
        self.missing = [g for g in self.grades.missing if g.status == MISSING and not g.excused]
        self.ungraded = [g for g in work if g.status == UNGRADED]
        self.review = [g for g in work if g.status == REVIEW]
        # The others wait for a decision on lateness, which the marking page cannot take.
        self.to_score = {g.student.id for g in self.review if g.shown and g.shown.waiting}
        self.unmarked = [g for g in work if g.status == WAITING]
        found = (each.exercise for g in work for each in g.exercises)
        self.exercises = {f"{each.notebook}/{each.cell}": each.name for each in found}
        self.has_results = any(g.shown for g in work)
        waiting = (each.exercise for g in self.review if g.shown for each in g.shown.waiting)
        self.disputed = Counter(f"{e.notebook}/{e.cell}" for e in waiting if e.passed_before)
        self.collects = [event for event in record.events if event.assignment in (name, "")]

        self.handout = next(kept(record, name, "handout").glob("*.zip"), None)
        self.gradebook = next(kept(record, name, "gradebook").glob("*"), None)
        self.is_out = name in released if on_hub else kept(record, name, "handout").exists()
        self.uncollected = week.waiting(record, name) if on_hub else 0
        self.returns = sorted(returns(record, self.grades).glob("*"))
        self.was_returned = kept(record, name, "returned").exists()

    @property
    def next(self) -> str:
        """The step to take now. It is empty once the grades have been returned as they are."""
        is_due = {
            "watch": self.is_live and not self.is_over,
            "hand out": not (self.is_out or self.handed_in or self.uncollected or self.is_over),
            "collect": self.uncollected or not self.handed_in,
            "grade": self.ungraded,
            "mark": self.review or self.unmarked,
            "return": not self.returns,
        }
        return next((step for step, due in is_due.items() if due), "")


class ClassView:
    """Every assignment, student and total. Nothing in it needs the record to stay open."""

    def __init__(self, record: Record) -> None:
        course = record.course
        self.root, self.name = course.root, read_edition(course.root).name or "Gradient descent"
        self.on_hub, self.term = week.on_hub(course), load_term(course.root)
        self.on_ngshare = ngshare.is_in_use()
        self.zone_name = self.term.timezone or datetime.now(self.term.zone).tzname()
        self.watched = [course.root / name for name in WATCHED]
        self.watched += course.folder("source").glob("*/*.ipynb")
        with suppress(Refusal):
            self.watched.append(week.exchange_of(course) / "inbound")
        self.late = usual_policy(course, self.term)
        out = week.released(course) if self.on_hub else set()
        self.works = {name: Work(record, name, self.on_hub, out) for name in course.assignments()}
        self.students = {student.id: student for student in record.students}
        self.roll = _by_name(roll_of(record))
        self.namesakes = Counter(student.shown_name for student in record.students)
        self.unsure = _by_name([student for student in record.students if student.doubt])
        self._words = {
            s.id: " ".join(
                [s.name, s.folder, s.email, *(a.key for a in record.aliases.under(s.id))]
            )
            for s in record.students
        }
        self.totals, self.no_totals = {}, ""
        try:
            classes = [work.grades for work in self.works.values() if work.handed_in]
            self.syllabus, totals = term_totals(record, classes)
            self.totals = {total.student.id: total for total in totals}
        except Refusal as refusal:
            self.no_totals = str(refusal)

    def search(self, students: Sequence[Student], typed: str) -> list[Student]:
        """The students who have each word typed somewhere in their name, login or address."""
        words = typed.casefold().replace(",", " ").split()
        return [s for s in students if all(w in self._words[s.id].casefold() for w in words)]

    def written(self, time: datetime) -> str:
        return written(time, self.term.zone)

    def on_the_clock(self, time: datetime) -> str:
        """A time as a browser's box for dates takes it."""
        return f"{time.replace(tzinfo=UTC).astimezone(self.term.zone):%Y-%m-%dT%H:%M}"


def _by_name(students: list[Student]) -> list[Student]:
    return sorted(students, key=lambda student: student.shown_name.casefold())
