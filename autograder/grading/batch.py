"""Grading a whole class: workers grade, and this process alone writes the record."""

from collections.abc import Callable, Sequence
from importlib.machinery import PathFinder
from pathlib import Path

from autograder.grading.own_checks import provide_own_checks
from autograder.grading.register import register
from autograder.grading.review import UNSOUND
from autograder.grading.run import needs_of
from autograder.grading.submission import Job
from autograder.grading.trial import try_grants
from autograder.grading.workers import grading
from autograder.notebooks.assignment import Assignment
from autograder.record.grades import Grader
from autograder.record.record import Record
from autograder.record.results import (
    carry_marks_over,
    current_result,
    drop_originals,
    result_path,
    save_result,
    stored_result,
)
from autograder.record.staleness import grader_digest, tests_digest
from autograder.rules.facts import Attempt
from autograder.rules.lateness import LatePolicy, in_order
from autograder.sandbox.launch import Launcher, Sandbox
from autograder.term import Term

Work = tuple[str, str]
"""An assignment, and the id of the student or group that handed it in."""


def grade_class(
    record: Record,
    assignments: Sequence[Assignment],
    work: Sequence[Work],
    launcher: Launcher,
    processes: int,
    force: bool,
    on_progress: Callable[[int, int], None],
) -> tuple[set[Work], list[str]]:
    """Grade each attempt that may count and has changed.

    Returns whose those were, and what an instructor should know of the assignments as a whole.
    """
    course, by_name = record.course, {each.name: each for each in assignments}
    graders = {name: Grader(record, name, Term(), LatePolicy()) for name in dict(work)}
    jobs, digests, graded = [], {}, set()
    for name, owner in work:
        paper = record.paper_of(name, owner)
        # They are taken first, so that a later edit of the source leaves the results stale.
        now = tests_digest(course, name, paper), grader_digest(course, name, paper)
        attempts = in_order(record.attempts_at(name, owner))
        for attempt in dict.fromkeys([*graders[name].may_count(owner), attempts[-1]]):
            if force or not _is_current(record, by_name[name], attempt, now[1]):
                jobs.append(_job(record, attempt, attempts))
                digests[attempt.id] = now
                graded.add((name, owner))
    if jobs and isinstance(launcher, Sandbox):
        try_grants(course.root, launcher, course.limits)
        for assignment in (by_name[name] for name in {job.assignment for job in jobs}):
            provide_own_checks(assignment, launcher.scratch_root)
            second = [assignment.as_released] if assignment.has_secrets else []
            for held in (assignment, *second):
                for master in held.masters:
                    launcher.prepare(needs_of(master, held.own_modules, held.own_checks))

    done = 0
    with grading(course, by_name, jobs, launcher, processes) as shares:
        notes = [f"{n}: {note}" for n, own in register(record, assignments).items() for note in own]
        for warnings, by_job in shares:
            notes += warnings
            results = [(record.attempts.get(job.attempt), found) for job, found in by_job.items()]
            kept = [(attempt, result) for attempt, result in results if attempt]
            with record.writing():  # The marks are safe before the old results are replaced.
                carried = [
                    (a, marks) for a, new in kept if (marks := carry_marks_over(record, a, new))
                ]
            with record.writing():
                for attempt, result in kept:
                    result.tests_digest, result.grader_digest = digests[attempt.id]
                    save_result(record, attempt, result)
                for each, marks in carried:
                    drop_originals(record, marks, graders[each.assignment].may_count(each.owner))
            on_progress(done := done + len(results), len(jobs))
    return graded, sorted(dict.fromkeys(notes), key=lambda note: note.partition(":")[0])


def _job(record: Record, attempt: Attempt, attempts: list[Attempt]) -> Job:
    so_far = attempts[: attempts.index(attempt) + 1]
    last = next((each for each in reversed(so_far) if stored_result(record, each)), attempt)
    student, previous = record.students[attempt.owner].folder, Path(result_path(record, last))
    folders = record.folder_of(attempt), record.graded_copy(attempt)
    return Job(attempt.assignment, attempt.id, student, *folders, previous, bool(attempt.left_out))


def _is_current(record: Record, assignment: Assignment, attempt: Attempt, digest: str) -> bool:
    """Whether grading again would give the same scores, and the same words."""
    result, folder = stored_result(record, attempt), record.graded_copy(attempt)
    return (
        result is not None
        and result.grader_digest == digest
        # Other saved outputs leave a result standing, but may send its failures to review.
        and (
            record.places[attempt.id].digest.startswith(result.submission_digest)
            or all(e.points in (None, e.max_points) for e in result.exercises)
        )
        and all((folder / f"{master.name}.ipynb").exists() for master in assignment.masters)
        and not any(map(PathFinder.find_spec, result.missing_libraries))
        and UNSOUND not in (result.review or "")  # No digest covers the solutions.
        and current_result(record, attempt) is not None
    )
