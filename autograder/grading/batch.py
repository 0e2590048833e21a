"""Grading a whole class: workers grade, and this process alone writes the gradebook."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib.machinery import PathFinder
from itertools import chain, product
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.gradebook.deductions import store_deductions
from autograder.gradebook.hand_ins import attempts_that_may_count
from autograder.gradebook.record import Graded, Recorder
from autograder.grading.assignment import Assignment, load_assignments
from autograder.grading.meanwhile import meanwhile
from autograder.grading.results import Result
from autograder.grading.run import needs_of
from autograder.grading.trial import try_grants
from autograder.grading.workers import Share, Work, grading, shares_of
from autograder.sandbox.launch import Launcher, Sandbox


@contextmanager
def sole_grader(course: Course) -> Iterator[None]:
    """Two runs at once would write the same folders. The system frees the lock if this one dies."""
    folder = course.root / course.directory.autograded_directory
    folder.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / ".lock", mode=0o664).acquire(timeout=3)
    except Timeout:
        raise Refusal("This course is being graded already; wait for that run to end.") from None
    with lock:
        yield


def _record(course: Course, recorder: Recorder, batch: list[Graded]) -> None:
    """The result's file comes last, so a run killed sooner grades that submission again."""
    recorder.record(batch)
    for result in (graded.result for graded in batch if graded.is_new):
        result.save(course.result_path(result.assignment, result.student))


@dataclass(frozen=True)
class Options:
    jobs: int
    force: bool = False
    on_notes: Callable[[str, list[str]], None] = lambda assignment, notes: None
    """Told what an instructor should know about an assignment as a whole."""


def grade_class(
    course: Course, work: list[Work], launcher: Launcher, options: Options
) -> Iterator[Graded]:
    """Each (assignment, student)'s result, once it is recorded."""
    digests = meanwhile(partial(_digests, course, work))
    assignments = load_assignments(course, list(dict.fromkeys(name for name, _ in work)))
    by_name = {assignment.name: assignment for assignment in assignments}
    # Opening an old gradebook upgrades it, from files that the workers are about to replace.
    with course.gradebook() as gradebook:
        earlier = attempts_that_may_count(course, gradebook, work)
    if any(course.result_path(*pair).exists() for pair in work):  # Or the workers need not wait.
        course.tests_digests |= digests()
    changed: dict[Work, list[Course]] = {}
    for name, student in work:
        for attempt in (course, *earlier.get((name, student), ())):
            if options.force or not _is_current(attempt, by_name[name], student):
                changed.setdefault((name, student), []).append(attempt)
    if changed and isinstance(launcher, Sandbox):
        try_grants(course, launcher)
        for assignment in (by_name[name] for name in {name for name, _ in changed}):
            for master in assignment.masters:
                launcher.prepare(needs_of(master, assignment.own_modules))

    with grading(course, by_name, changed, launcher, options.jobs) as shares:
        course.tests_digests |= digests()
        unchanged = [pair for pair in work if pair not in changed]
        batches = chain(_stored(course, unchanged), _anew(course, changed, shares, options))
        with course.gradebook() as gradebook:
            recorders = {name: Recorder(course, gradebook, a) for name, a in by_name.items()}
            for name, recorder in recorders.items():
                options.on_notes(name, recorder.reweighted)
            left = Counter(name for name, _ in work)
            for name, batch in batches:
                _record(course, recorders[name], batch)
                left[name] -= len(batch)
                if not left[name]:
                    with suppress(Refusal):  # Such as a faulty late policy, which export will name.
                        store_deductions(course, gradebook, name)
                yield from batch


def _stored(course: Course, work: list[Work]) -> Iterator[tuple[str, list[Graded]]]:
    for pairs in shares_of(work):
        results = filter(None, (course.result(*pair) for pair in pairs))
        yield pairs[0][0], [Graded(result, result) for result in results]


def _anew(
    course: Course, attempts: dict[Work, list[Course]], shares: Iterator[Share], options: Options
) -> Iterator[tuple[str, list[Graded]]]:
    for share in shares:
        options.on_notes(share.assignment, share.notes)
        done = share.results.items()
        yield share.assignment, [_latest(course, p, zip(attempts[p], each)) for p, each in done]


def _latest(course: Course, pair: Work, attempts: Iterable[tuple[Course, Result]]) -> Graded:
    """The latest attempt goes to the gradebook. An earlier one has only its result's file."""
    latest = previous = course.result(*pair)
    for attempt, result in attempts:
        result.tests_digest = course.tests_digest(*pair)
        result.grader_digest = course.tests_digest(*pair, wording=True)
        if attempt is course:
            latest = result
        else:
            result.save(attempt.result_path(*pair))
    assert latest
    return Graded(latest, previous)


def _digests(course: Course, work: list[Work]) -> dict[tuple[Path, bool], str]:
    """Taken as the source is loaded, so that a later edit leaves the results stale."""
    for pair, wording in product(work, (False, True)):
        course.tests_digest(*pair, wording)
    return course.tests_digests


def _is_current(course: Course, assignment: Assignment, student: str) -> bool:
    """Whether grading again would give the same scores, and the same words."""
    work = assignment.name, student
    result, folder = course.result(*work), course.autograded(*work)
    return (
        result is not None
        and all((folder / f"{master.name}.ipynb").exists() for master in assignment.masters)
        and result.grader_digest == course.tests_digest(*work, wording=True)
        and not any(map(PathFinder.find_spec, result.missing_libraries))
        and not course.is_stale(result)
    )
