"""The action behind each of the page's forms."""

from typing import Any

from autograder.actions import term
from autograder.actions.new_term import start_new_term
from autograder.edition import chapter_of
from autograder.errors import Refusal
from autograder.hub import papers, week
from autograder.intake.undoing import undo_collect
from autograder.listing import Outcome
from autograder.record.record import Record
from autograder.rules.lateness import in_order
from autograder.teaching import exam_steps, week_steps
from autograder.teaching.jobs import Job, Step
from autograder.term import load_term


def _dues(record: Record, job: Job) -> None:
    for name, when in job.edited("due").items():
        job.tell(term.set_due(record, name, when))


def _weights(record: Record, job: Job) -> Outcome:
    now, edited = load_term(record.course.root).never_drop, job.edited("keep")
    kept = [
        name for name in record.course.assignments() if edited.get(name, chapter_of(name) in now)
    ]
    return term.set_weights(record, job.edited("weight"), None, kept)


def _late(record: Record, job: Job) -> Outcome:
    rate, minutes = {job["unit"]: job["rate"]}, job["grace_minutes"]
    most, category, grace = job["most_percent"], job["category"], f"{minutes}m" if minutes else None
    return term.set_late_policy(record, **rate, most_percent=most, grace=grace, category=category)


def _category(record: Record, job: Job) -> Outcome:
    moved = [job["assignment"]] if job["assignment"] else []
    weight, drops = job.number("weight"), job.number("drop_lowest")
    return term.set_category(record, job["category"], moved, weight, drops)


def _new_term(record: Record, job: Job) -> Outcome:
    record.close()  # Its file is about to move.
    folder = start_new_term(record.course, job["name"])
    return Outcome([f"The last term is in {folder}. This one has no students yet."])


def _attempt(record: Record, job: Job) -> dict[str, Any]:
    """The attempt that the page showed, whose number may have changed since."""
    if not (attempt := record.attempts.get(int(job["attempt"]))):
        raise Refusal("That attempt's collect has been undone.")
    theirs = in_order(record.attempts_at(attempt.assignment, attempt.owner))
    whose = {"assignment": attempt.assignment, "typed": record.students[attempt.owner].folder}
    return whose | {"number": theirs.index(attempt) + 1}


STEPS = {
    "hand out": Step("Hand out", week_steps.hand_out, is_long=True),
    "withdraw": Step("Withdraw", lambda r, job: week.withdraw(r.course, job["assignment"])),
    "collect": Step("Collect and grade", week_steps.collect, is_long=True),
    "undo": Step("Undo", lambda r, job: undo_collect(r, job["assignment"], job["event"]), True),
    "grade": Step("Grade", week_steps.grade, is_long=True),
    "report": Step("Class report", week_steps.report),
    "return": Step("Return", week_steps.give_back, is_long=True),
    "totals": Step("Export the totals", week_steps.export_totals),
    "link": Step("Link", lambda r, job: term.link(r, job["student"], job["login"])),
    "extend": Step(
        "Extension", lambda r, job: term.grant(r, job["assignment"], job["student"], job["until"])
    ),
    "time": Step(
        "Hand-in time", lambda r, job: term.set_time(r, when=job["when"], **_attempt(r, job))
    ),
    "discard": Step(
        "Attempt", lambda r, job: term.discard(r, undo=bool(job["undo"]), **_attempt(r, job))
    ),
    "rule": Step(
        "Points",
        lambda r, job: term.rule_on(
            r, job["assignment"], job["exercise"], job["kind"] or None, job.by
        ),
    ),
    "due": Step("Due date", lambda r, job: term.set_due(r, job["assignment"], job["when"])),
    "dues": Step("Due dates", _dues),
    "late": Step("Late work", _late),
    "zone": Step("Time zone", lambda r, job: term.set_time_zone(r, job["zone"])),
    "category": Step("Syllabus", _category),
    "weights": Step("Weights", _weights),
    "new term": Step("The next term", _new_term, is_long=True),
    "exam": Step("Write the papers", exam_steps.make, is_long=True),
    "exam time": Step("Time of the exam", exam_steps.set_time),
    "latecomer": Step("Write a paper", exam_steps.add),
    "papers": Step("Pack the papers", exam_steps.pack),
    "print": Step("Papers to print", exam_steps.to_print, is_long=True),
    "open": Step("Open the exam", lambda r, job: exam_steps.told(papers.open_exam, r, job)),
    "close": Step("Close the exam", lambda r, job: exam_steps.told(papers.close_exam, r, job)),
}
