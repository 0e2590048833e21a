"""The grades and totals that today's rules give otherwise than version 0.2.0's did."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from autograder.edition import chapter_of
from autograder.errors import Refusal
from autograder.exam_folder import is_exam
from autograder.record.changes import TOTAL, Scores, differences, score_of
from autograder.record.from_nbgrader import UPGRADING
from autograder.record.gradebook import read_time
from autograder.record.grades import Grader, class_grades, collected, term_totals
from autograder.record.policies import usual_policy
from autograder.record.record import Record
from autograder.record.results import stored_result
from autograder.rules.grades import GRADED, MISSING, Grade
from autograder.rules.lateness import MARKED_LATE, in_order
from autograder.term import load_term


def corrected_grades(record: Record) -> list[str]:
    """A line for each, with the old figure and the new."""
    before: Scores = {}
    after: Scores = {}
    with suppress(Refusal):  # The old version would have refused too.
        classes = [class_grades(record, name) for name in collected(record)]
        # Even an exam for which a student had no paper counted as 0.
        theirs = {s.id: {c.assignment: Grade(s, MISSING) for c in classes} for s in record.students}
        for each in classes:
            grader = _old_grader(record, each.assignment)
            old = {grade.student.id: _old_grade(grader, grade) for grade in each.handed_in}
            for student, grade in each.by_student.items():
                is_excused = any(map(grader.is_excused, (student, grade.student.id)))
                was = replace(old.get(grade.student.id, grade), excused=is_excused)
                before[each.assignment, student] = record.students[student].label, score_of(was)
                after[each.assignment, student] = record.students[student].label, score_of(grade)
                theirs[student][each.assignment] = was
        for total in term_totals(record, classes)[1]:
            if total.percent is not None:
                key = TOTAL, total.student.id
                before[key] = total.label, _old_total(record, theirs[total.student.id])
                after[key] = total.label, total.percent
    return differences(before, after)


def _old_grader(record: Record, name: str) -> Grader:
    """Exams had the usual late policy, and a class's own copy took nothing from its original."""
    grader = Grader(record, name)
    grader.policy = usual_policy(record.course, grader.term)
    if grader.policy.plugin:  # Nothing capped its penalty.
        grader.policy = replace(grader.policy, most_percent=100)
    grader.due = read_time(record.note(UPGRADING).get(f"due/{name}"))
    for theirs in grader.allowances.values():
        theirs[:] = [each for each in theirs if each.assignment == name]
    return grader


def _old_grade(grader: Grader, grade: Grade) -> Grade:
    """Only the latest attempt counted, or if it was late, those back to the last that was not."""
    kept = [max(grade.attempts, key=lambda attempt: attempt.id)]  # The one in submitted/.
    attempts = in_order(each for each in grade.attempts if each not in kept)
    deadline = grader.deadline([grade.student.id, *grade.members])

    def may_be_late(seconds: float | None) -> bool:
        return seconds == MARKED_LATE or bool(grader.policy.days(seconds or 0))

    result = stored_result(grader.record, kept[0])
    is_first_release = result and result.version == 1  # It counted only the latest.
    if not is_first_release and may_be_late(deadline.seconds_late(kept[0])):
        for attempt in reversed(attempts):
            kept.append(attempt)
            seconds = deadline.seconds_late(attempt)
            if seconds is not None and not may_be_late(seconds):
                break
    return grader.grade(grade.student.id, attempts=kept)


def _old_total(record: Record, grades: Mapping[str, Grade]) -> float | str:
    """The lowest per cents were dropped, even where that lowered the total."""
    root, term = record.course.root, load_term(record.course.root)
    weights = {name: term.weights.get(chapter_of(name), 1) for name in grades}
    counted = {name: grade for name, grade in grades.items() if weights[name] and not grade.excused}
    if not counted or any(grade.status not in (GRADED, MISSING) for grade in counted.values()):
        return "no total"
    shares = {name: grade.so_far / (grade.out_of or 1) for name, grade in counted.items()}
    free = [n for n in shares if chapter_of(n) not in term.never_drop and not is_exam(root, n)]
    free.sort(key=lambda name: (round(shares[name], 9), -weights[name], name))
    kept = shares.keys() - free[:-1][: term.drop_lowest]
    return 100 * sum(weights[n] * shares[n] for n in kept) / sum(weights[n] for n in kept)
