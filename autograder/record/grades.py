"""A class's grades and totals: the record's facts, put through the rules."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, cached_property, partial

from autograder.edition import chapter_of
from autograder.errors import Refusal
from autograder.exam_folder import is_exam
from autograder.record.policies import allowances_of, policy_of, require_folders, syllabus_of
from autograder.record.record import Record
from autograder.record.results import current_result, stored_result
from autograder.rules.facts import (
    GROUP,
    LEFT,
    SITTING,
    STAFF,
    STUDENT,
    UNASSIGNED,
    Allowance,
    Attempt,
    Student,
)
from autograder.rules.grades import MISSING, REVIEW, Grade, grade
from autograder.rules.lateness import (
    MARKED_LATE,
    Deadline,
    LatePolicy,
    candidates,
    deadline_of,
    in_order,
)
from autograder.rules.marks import (
    ExerciseGrade,
    Item,
    Mark,
    Marking,
    Question,
    Rubric,
    grade_exercise,
    ruled_score,
)
from autograder.rules.results import Result, answer_digest
from autograder.rules.syllabus import Syllabus, Total, total
from autograder.term import Term, load_term
from autograder.times import now

TWO_GROUPS = "In different groups in different worksheets"
UNCOLLECTED = (
    "Moodle shows work that was not collected; collect a new zip, or run `descent term discard`"
)
NO_ROSTER = "on the roster of no collected exam; run `descent exam add` or `descent term excuse`"


@dataclass(frozen=True)
class ClassGrades:
    """A whole class's grades on one assignment."""

    assignment: str
    due: datetime | None
    handed_in: list[Grade]
    """One for each folder, so a group has one."""
    missing: list[Grade]
    by_student: dict[str, Grade]
    """Each person's, by their id. A group's members have its grade, and their own excusals."""
    has_class_list: bool
    """Whether there is a class list. Without one, `missing` has only those with other work."""
    warnings: dict[str, list[str]]
    """For the instructor, under titles: where the late policy could not do what was meant."""

    @cached_property
    def counting(self) -> list[Grade]:
        """`handed_in`, where a member's own work has their group's grade if that is the better."""
        theirs = self.by_student
        return [replace(theirs.get(g.student.id, g), student=g.student) for g in self.handed_in]

    @property
    def untimed(self) -> list[Grade]:
        """The work that cannot be held to the due date, because nothing says when it came."""
        return [g for g in self.handed_in if self.due and g.shown and g.seconds_late is None]


class Grader:
    """Works out anyone's grade on one assignment, from the record as it is now."""

    def __init__(
        self,
        record: Record,
        assignment: str,
        term: Term | None = None,
        policy: LatePolicy | None = None,
    ) -> None:
        self.record, self.assignment = record, assignment
        self.term = term = term or load_term(record.course.root)
        self.due = record.schedule(assignment).due
        self.policy = policy or policy_of(record, term, assignment)
        self.allowances = allowances_of(record, term, assignment)
        self.rubric = rubric_of(record, assignment)

    def grade(
        self,
        owner: str,
        autograded_only: bool = False,
        attempts: Sequence[Attempt] | None = None,
        result_of: Callable[[Record, Attempt], Result | None] = current_result,
    ) -> Grade:
        """The grade of a student's own work or a group's, from all their attempts or from these."""
        record = self.record
        attempts = record.attempts_at(self.assignment, owner) if attempts is None else attempts
        partners = record.partners(self.assignment, owner) if self.allowances else ()
        deadline = self.deadline(_people(owner, attempts), partners)
        results = {}
        for attempt in candidates(attempts, deadline.due):
            if result := result_of(record, attempt):
                results[attempt.id] = _without_written(result) if autograded_only else result
        student, marks = record.students[owner], marks_of(record, self.assignment, owner)
        facts = student, list(attempts), results, marks, self.rubric, deadline, self.policy
        known, found = record.last_graded.get((self.assignment, owner), (None, None))
        if not found or known != facts:
            found = grade(*facts)
            record.last_graded[self.assignment, owner] = facts, found
        return replace(found, excused=True) if self.is_excused(owner) else found

    def may_count(self, owner: str) -> list[Attempt]:
        """An owner's attempts that may count, oldest first. Nothing in term.toml changes these."""
        attempts = self.record.attempts_at(self.assignment, owner)
        return candidates(attempts, self.deadline(_people(owner, attempts)).due)

    def deadline(self, students: Iterable[str], partners: Iterable[str] = ()) -> Deadline:
        """A group has every extension that any of its members has, and so have partners."""
        granted = [each for student in students for each in self.allowances.get(student, ())]
        for each in (a for s in sorted(partners) for a in self.allowances.get(s, ())):
            if each.by != SITTING:
                by = f"{each.by}, for {self.record.students[each.student].folder}"
                granted.append(replace(each, by=by, excused=False))
        return deadline_of(self.due, granted, self.term.zone)

    def is_excused(self, student: str) -> bool:
        return any(each.excused and self.holds(each) for each in self.allowances.get(student, ()))

    def holds(self, excusal: Allowance) -> bool:
        """Whether an excusal applies. That for work not assigned ends when the work comes."""
        return excusal.by != UNASSIGNED or not self.has_work(excusal.student)

    def has_work(self, student: str) -> bool:
        """Whether they or their group have work that may count, for this or the class's copy."""
        theirs = self.record.attempts.under(("student", student))
        kept = (a for a in theirs if not (a.discarded or self.record.places[a.id].is_missing))
        return chapter_of(self.assignment) in {chapter_of(each.assignment) for each in kept}


def _people(owner: str, attempts: Sequence[Attempt]) -> list[str]:
    return list(dict.fromkeys([owner, *(member for each in attempts for member in each.members)]))


def rubric_of(record: Record, assignment: str) -> Rubric:
    """An assignment's items, in the order in which they are shown, and its rulings."""
    items: dict[Question, list[Item]] = {}
    for item in sorted(record.items.under(assignment), key=lambda i: (i.position, i.id)):
        items.setdefault(item.question, []).append(item)
    rulings = sorted(record.rulings.under(assignment), key=lambda each: each.is_gift)
    return Rubric(items, {each.question: each for each in rulings})


def marks_of(record: Record, assignment: str, owner: str) -> list[Mark]:
    """An owner's marks. One that was given to work that is no longer recorded holds nothing up."""
    marks = record.marks.under((assignment, owner))
    return [m if record.attempts.get(m.attempt) else replace(m, newest=sys.maxsize) for m in marks]


def give_mark(
    record: Record,
    attempt: Attempt,
    question: Question,
    answer: str,
    out_of: float,
    marking: Marking,
    marker: str,
    extra_credit: float,
) -> None:
    """Keep what a marker gave one answer of an attempt. It needs `record.writing`."""
    theirs = record.attempts.under((attempt.assignment, attempt.owner))
    newest = max((each.id for each in theirs), default=0)
    result = stored_result(record, attempt) if attempt.id else None
    ruling = record.rulings.get((question, False))
    mark = Mark(*question, attempt.owner, answer, out_of, attempt=attempt.id, newest=newest)
    for each in result.exercises if result else ():
        if (each.notebook, each.cell) == question[1:]:
            automatic = ruled_score(each, ruling, attempt.owner, answer) or each.points or 0
            mark = replace(mark, automatic=automatic, text=answer_digest(each.answer))
    record.marks.put(replace(mark, **vars(marking), extra_credit=extra_credit, marker=marker))


def latest_exercises(
    record: Record, attempts: Sequence[Attempt], rubric: Rubric
) -> list[ExerciseGrade]:
    """The points of one owner's latest attempt, as it was last graded, whether or not it counts."""
    latest = in_order(attempts)[-1] if attempts else None
    if not latest or not (result := stored_result(record, latest)):
        return []
    marks = marks_of(record, latest.assignment, latest.owner)
    return [grade_exercise(latest, result, each, marks, rubric) for each in result.exercises]


def roll_of(record: Record) -> list[Student]:
    """The people who are in the class, or who have left it."""
    people = (student for student in record.students if student.role in (STUDENT, LEFT))
    return [student for student in people if not record.has_only_marks(student)]


def owners_of(record: Record, assignment: str) -> list[str]:
    """The ids of all who have handed an assignment in, in the order of their folders."""
    owners = {record.students[attempt.owner] for attempt in record.attempts_at(assignment)}
    kept = (s for s in owners if not record.course.excludes(s.folder))
    return [student.id for student in sorted(kept, key=lambda student: student.folder)]


def collected(record: Record, names: Sequence[str] | None = None) -> list[str]:
    """The assignments that were named, or else all that have submissions."""
    chosen = [a for a in record.course.assignments(names or ()) if names or record.attempts_at(a)]
    if not chosen or not all(map(record.attempts_at, chosen)):
        which = next((a for a in chosen if not record.attempts_at(a)), "any assignment")
        raise Refusal(f"Nothing has been handed in for {which}; run `descent collect` first.")
    return chosen


def with_resits(record: Record, names: Sequence[str]) -> list[str]:
    """These assignments, then each resit of them that has submissions."""
    resits = [s.assignment for s in record.schedules if s.resit_of in names]
    require_folders(record, resits)
    kept = (name for name in resits if is_exam(record.course.root, name))
    return [*names, *(name for name in kept if name not in names and record.attempts_at(name))]


def class_grades(
    record: Record, assignment: str, autograded_only: bool = False, only: str | None = None
) -> ClassGrades:
    """The grade of everyone who handed in, or should have. An exam is only for its roster.

    `only` is a student's id, and leaves out the work that has no bearing on their total.
    """
    grader, owners = Grader(record, assignment), owners_of(record, assignment)
    if only:
        theirs = {attempt.owner for attempt in record.attempts.under(("student", only))}
        owners = [owner for owner in owners if owner in theirs or record.students[owner].doubt]
    grades = [grader.grade(owner, autograded_only) for owner in owners]
    handed_in = [each for each in grades if each.status not in (MISSING, LEFT)]
    by_student: dict[str, Grade] = {}
    shared: dict[str, list[Grade]] = defaultdict(list)
    # Of one person's own work and their group's, the better counts once both have a score.
    for each in sorted(handed_in, key=lambda grade: (grade.score is None, grade.so_far)):
        for member in each.members:
            by_student[member] = replace(each, excused=True) if grader.is_excused(member) else each
            shared[member] += [each] * (member != each.student.id)
    moved = []
    for member, groups in shared.items():
        teams = record.teams(assignment, member) if groups else []
        is_renamed = len({record.shown_in(assignment, team) for team in teams}) == len(groups) == 1
        if teams[1:] and not is_renamed:
            student = record.students[member]
            how = f"say which with `descent term link {student.folder} GROUP`: {' or '.join(teams)}"
            # A group that has handed in nothing would give no grade.
            if len(groups) < len(teams) or len({each.score for each in groups} - {None}) > 1:
                detail = f"{TWO_GROUPS.lower()}; {how}"
                by_student[member] = replace(by_student[member], status=REVIEW, detail=detail)
            moved.append(f"{student.label}: {how}")

    expected = [student for student in roll_of(record) if not student.doubt]
    if is_exam(record.course.root, assignment):
        expected = [record.students[seat.student] for seat in record.seats.under(assignment)]
    expected = [s for s in expected if only in (None, s.id) and s.id not in by_student]
    absent = (student for student in expected if not record.course.excludes(student.folder))
    missing = [grader.grade(s.id) for s in sorted(absent, key=lambda student: student.folder)]
    by_student |= {each.student.id: each for each in missing}
    has_list = any(student.listed for student in record.students)
    warnings = {TWO_GROUPS: sorted(moved)} | _warnings(grader, handed_in)
    return ClassGrades(assignment, grader.due, handed_in, missing, by_student, has_list, warnings)


def term_totals(record: Record, classes: Sequence[ClassGrades]) -> tuple[Syllabus, list[Total]]:
    """How these assignments add up, and each person's total, in the order of their folders."""
    names = [each.assignment for each in classes]
    resits = (s.assignment for s in record.schedules if s.resit_of in names)
    unsat = [n for n in resits if n not in names and is_exam(record.course.root, n)]
    unsat = [name for name in unsat if not record.attempts_at(name)]
    classes = [*classes, *(class_grades(record, name) for name in unsat)]
    syllabus = syllabus_of(record, load_term(record.course.root), names + unsat)
    unowned = []
    for each in classes:
        name = syllabus.resits.get(each.assignment, each.assignment)
        for work in each.handed_in if name in syllabus.weights else ():
            if work.score is not None and not work.out_of:
                raise Refusal(
                    f"{name} has no points; give it a weight of 0 with `descent term weights`."
                )
            if work.student.doubt and not work.excused:
                unowned.append((name, each.assignment, work.student))

    totals, present, grader = [], now(), cache(partial(Grader, record))
    for student in sorted(record.students, key=lambda student: student.folder.casefold()):
        grades = {
            c.assignment: c.by_student[student.id] for c in classes if student.id in c.by_student
        }
        if grades and student.role != STAFF and (student.role != GROUP or student.doubt):
            found = total(student, grades, syllabus, present)
            absent = [n for n, g in grades.items() if g.status == MISSING and not g.excused]
            # Work is not missing for certain while some has no owner.
            for name, chance, other in unowned:
                is_unsat = chance in absent and record.seats.get((chance, student.id))
                may_be_theirs = student.id in (other.could_be or [student.id])
                if may_be_theirs and (name in found.missing or is_unsat):
                    found.obstacles.append(f"{name}: is {other.folder} theirs?")
            for name in absent:
                counts = syllabus.resits.get(name, name) in syllabus.weights
                if counts and record.uncollected(name, student.id):
                    found.obstacles.append(f"{name}: {UNCOLLECTED}")
            sat = {syllabus.resits.get(name, name) for name in grades}
            for lacked in (c for c in syllabus.categories if sat.isdisjoint(c.assignments)):
                is_excused = any(grader(n).is_excused(student.id) for n in lacked.assignments)
                if lacked.weight and not (student.doubt or is_excused):
                    found.obstacles.append(f"{lacked.name}: {NO_ROSTER}")
            totals.append(found)
    return syllabus, totals


def _without_written(result: Result) -> Result:
    notebooks = [
        replace(notebook, exercises=[e for e in notebook.exercises if not e.manual])
        for notebook in result.notebooks
    ]
    return replace(result, notebooks=notebooks)


def _warnings(grader: Grader, handed_in: list[Grade]) -> dict[str, list[str]]:
    record, term, name, policy = grader.record, grader.term, grader.assignment, grader.policy
    named = {typed: record.find(typed) for typed in term.extensions.get(chapter_of(name), {})}
    is_untimed = (
        policy.charges and not grader.due and all(g.seconds_late is None for g in handed_in)
    )
    cost = "counted as one day" if policy.days(MARKED_LATE) else "not penalised"
    counts_days = policy.rate() or not policy.days(MARKED_LATE)
    shown = ((g, g.shown.attempt) for g in handed_in if policy.charges and g.shown)
    late = [g for g, attempt in shown if g.deadline.is_only_called_late(attempt)]
    canvas = "Canvas does not say how late, so {}; give the time with `descent term time`".format
    first = record.schedule(name).resit_of
    at_first = Grader(record, first, term) if first else None
    return {
        "No due date, so no late penalty": [f"descent term due {name} TIME"] * is_untimed,
        canvas(cost): [g.student.folder for g in late if counts_days and g.seconds_late],
        canvas("taken to be within the extension"): [
            g.student.folder for g in late if not g.seconds_late
        ],
        f"Excused from {first}, so this counts only if it raises the total": [
            g.student.folder for g in handed_in if at_first and at_first.is_excused(g.student.id)
        ],
        "Extensions that name no one": [typed for typed, found in named.items() if not found],
        "Extensions that name more than one student, who all have them": [
            f"{typed}: {', '.join(student.folder for student in found)}"
            for typed, found in named.items()
            if found[1:]
        ],
    }
