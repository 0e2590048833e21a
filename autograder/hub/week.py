"""What an instructor does with an assignment on a hub. Each step is that of nbgrader's button."""

from copy import deepcopy
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from autograder.classroom import open_record
from autograder.course_folder import Course
from autograder.dates import in_utc
from autograder.errors import Refusal
from autograder.intake import ngshare
from autograder.intake.collecting import collect
from autograder.intake.exchange import exchange_folder, hand_ins, present_names
from autograder.intake.terms import ENDED, by_term
from autograder.intake.uploads import HUB
from autograder.record.record import Record


def on_hub(course: Course) -> bool:
    """Whether the course has an exchange, in a folder or through ngshare."""
    return ngshare.is_in_use() or exchange_folder(course) is not None


def exchange_of(course: Course) -> Path:
    """The course's folder in the exchange."""
    if not (folder := exchange_folder(course)):
        raise Refusal(
            "There is no hub exchange here, such as `descent hub setup` makes: send each student "
            "their own paper through your LMS, as with `descent exam zip`."
        )
    return folder


def released(course: Course) -> set[str]:
    """The assignments and exams that students can fetch now."""
    if folder := exchange_folder(course):
        return {path.name for path in folder.glob("outbound/[!.]*")}
    return set(ngshare.released(course.course_id))


def release(course: Course, name: str) -> None:
    """Bring the students' version up to date with source/, and let them fetch it."""
    from autograder.releasing.release import plan_release

    fresh = plan_release(course, [name])
    if fresh.stale:
        fresh.test()
        fresh.write()
    _run(course, "ReleaseAssignment", name, force=True)


def withdraw(course: Course, name: str) -> None:
    """End fetching and Submit. What was handed in stays, or on ngshare, is collected first."""
    _run(course, "List", name, remove=True)


def return_feedback(course: Course, name: str) -> list[str]:
    """Write the feedback pages afresh, for each student to fetch. Returns those who cannot."""
    return _run(course, "ReleaseFeedback", name) or []


def senders(course: Course, name: str) -> set[str]:
    """The accounts that have handed something in under this name."""
    return {each.user for each in hand_ins(course, name.__eq__)[name]}


def waiting(record: Record, assignment: str) -> int:
    """How many students' latest hand-in of this term is not collected yet."""
    now_called, latest = present_names(record), dict[str, datetime]()
    for each in record.attempts.under(assignment):
        if each.lms == HUB and each.reported_time:
            latest[each.user] = max(latest.get(each.user, datetime.min), each.reported_time)
    found = hand_ins(record.course, lambda name: now_called.get(name) == assignment).values()
    ours = by_term(record, [each for uploads in found for each in uploads])[0]
    times = ((each.user, in_utc(each.time, UTC)) for each in ours if each.time)
    return len({user for user, time in times if time > latest.get(user, datetime.min)})


def collect_all(course: Course, name: str) -> None:
    """Collect the work under this name, and refuse if any is left that may be this term's."""
    if not senders(course, name):
        return
    if not course.assignments():
        raise Refusal("Run this in the course's folder, where they can be collected.")
    with open_record(course) as record:
        if record.note(ENDED):
            raise Refusal("This term has been put away; run this in the present one.")
        if assignment := present_names(record).get(name):
            collect(record, assignment, None)
        kept = {(a.user, a.reported_time) for a in record.attempts.under(assignment or name)}
        ours, unsure = by_term(record, hand_ins(course, name.__eq__)[name])
    for each in ours + unsure:
        if each.time and (each.user, in_utc(each.time, UTC)) not in kept:
            raise Refusal(
                f"{each.user}'s could not be collected; `descent collect {assignment or name}` "
                "says why."
            )


def _run(course: Course, step: str, name: str, **options: bool) -> Any:
    from nbgrader.auth import Authenticator
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.exchange import ExchangeError, ExchangeFactory

    config = deepcopy(course.config)
    config.CourseDirectory.update(root=str(course.root), assignment_id=name)
    parts = {
        "coursedir": CourseDirectory(config=config),
        "authenticator": Authenticator(config=config),
    }
    try:
        return getattr(ExchangeFactory(config=config), step)(
            config=config, **parts, **options
        ).start()
    except ExchangeError as error:
        raise Refusal(str(error)) from None
