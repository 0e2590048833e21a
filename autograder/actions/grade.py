"""Grading what has been handed in."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from autograder.errors import Refusal
from autograder.grading.assignment import load_assignments
from autograder.grading.batch import Work, grade_class
from autograder.grading.lock import sole_grader
from autograder.grading.register import require_marked_cells
from autograder.grading.summary import as_last_graded, summary
from autograder.listing import Outcome
from autograder.marking.rescoring import follow_rubrics
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.recognise import Marks
from autograder.record.grades import owners_of
from autograder.record.record import Record
from autograder.record.to_nbgrader import is_storable
from autograder.sandbox.launch import Launcher, Sandbox


def work_to_grade(record: Record, assignments: Sequence[str], pattern: str = "*") -> list[Work]:
    """The work handed in for these assignments, or all, by those whose folders match."""
    names = record.course.assignments(assignments)
    named = {student.id for student in record.find(pattern)}
    named |= {student.id for student in record.students if fnmatchcase(student.folder, pattern)}
    work = [(name, owner) for name in names for owner in owners_of(record, name) if owner in named]
    if not work and pattern != "*":
        raise Refusal(f"submitted/ has nothing by {pattern} for {', '.join(names)}.")
    return work


def grade_work(
    record: Record,
    work: Sequence[Work],
    launcher: Launcher,
    jobs: int,
    force: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, in_all: None,
) -> Outcome:
    """Grade whatever of this work has changed, with so many processes at once."""
    if not work:
        return Outcome(["There is nothing to grade in submitted/; `descent collect` fills it."])
    if isinstance(launcher, Sandbox):
        launcher.must_hide(record.course.root)
    folders = {pair: record.students[pair[1]].folder for pair in work}
    work = [pair for pair in work if is_storable(folders[pair])]
    notes = [
        f"Not graded: rename {folder!a}, which the gradebook cannot store."
        for folder in folders.values()
        if not is_storable(folder)
    ]

    def load_exam(name: str, others: dict[str, Marks]) -> Assignment:
        from autograder.exams import assignment  # Most runs have no exam.

        return assignment.load_exam(record, name, others)

    names, before = list(dict.fromkeys(name for name, _ in work)), as_last_graded(record, work)
    with sole_grader(record.course):
        assignments = load_assignments(record.course, names, load_exam)
        for assignment in assignments:
            require_marked_cells(record, assignment)
        graded, found = grade_class(record, assignments, work, launcher, jobs, force, on_progress)
    follow_rubrics(record, names)
    outcome = summary(before, as_last_graded(record, work), graded)
    return Outcome(notes + found + outcome.sentences, outcome.listings)
