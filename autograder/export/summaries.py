"""What the instructor is told of an export."""

from collections.abc import Collection, Sequence

from autograder.errors import Refusal
from autograder.listing import Listings
from autograder.record.grades import ClassGrades, term_totals
from autograder.record.record import Record
from autograder.reports.explanation import syllabus_in_words
from autograder.rules.grades import GRADED, WAITING
from autograder.rules.syllabus import Total, excusal_doubts
from autograder.wording import figure


def totals_of(
    record: Record, classes: Sequence[ClassGrades]
) -> tuple[list[str], list[Total], Listings]:
    """The assignments that count, each student's total, and what to say of them, under titles."""
    syllabus, totals = term_totals(record, classes)
    if not syllabus.weights:
        raise Refusal("Every assignment with submissions has a weight of 0, so there is no total.")
    title, lines = syllabus_in_words(syllabus)
    listings = {
        title: lines,
        "No total": [f"{t.label}: {'; '.join(t.obstacles)}" for t in totals if t.obstacles],
        "Not handed in, so counted as 0": [
            f"{t.label}: {', '.join(t.missing)}" for t in totals if t.missing and not t.obstacles
        ],
        "On no exam's roster in a category, so the total is without it": [
            f"{t.label}: {category.name}"
            for t in totals
            for category in syllabus.categories
            if not (t.obstacles or category.assignments.keys() & {*t.shares, *t.excused})
        ],
    }
    for grades in classes:
        listings |= about(grades.assignment, grades.warnings)
    return list(syllabus.weights), totals, listings


def about(assignment: str, listings: Listings) -> Listings:
    """The same lists, with the assignment in their titles."""
    return {f"{assignment}: {title}": lines for title, lines in listings.items()}


def exceptions(grades: ClassGrades, in_file: Collection[str] | None = None) -> Listings:
    """All that is out of the ordinary. Of the absent, only those `in_file` are listed."""
    work = grades.handed_in
    absent = [g for g in grades.missing if in_file is None or g.student.id in in_file]
    unfinished = [g for g in (*work, *absent) if g.status != GRADED]
    is_unmarked = any(e.exercise.manual for g in work if g.status == WAITING for e in g.exercises)
    return {
        "No grade": [f"{g.label}: {g.status}{g.detail and f': {g.detail}'}" for g in unfinished],
        "Next": ["Run `descent mark`, or leave the written answers out with --autograded-only."]
        * is_unmarked,
        "May be excused": [
            f"{id_ if id_ != g.student.id else g.label}: {why}"
            for id_, g in grades.by_student.items()
            for why in excusal_doubts(id_, g)
        ],
        "Late penalties": [
            f"{g.label}: {figure(g.penalty)} of {figure(g.earned)}"
            for g in work
            if g.penalty and not g.undecided
        ],
        "Resubmitted for no gain, so an earlier attempt counts": [
            g.label for g in work if g.is_earlier
        ],
        "Graded without a file that could not be collected": [
            f"{g.label}: {' '.join(g.shown.attempt.left_out)}"
            for g in work
            if g.status == GRADED and g.shown and g.shown.attempt.left_out
        ],
        "Not held to the due date, for want of a time": [g.label for g in grades.untimed],
    } | grades.warnings
