"""An exam's own steps: making it, timing it, and getting each paper to its student."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from autograder.actions.exam_times import set_times
from autograder.dates import in_utc
from autograder.exams import delivery, sitting
from autograder.exams.writing import Choice
from autograder.hub import papers
from autograder.listing import Outcome
from autograder.record.changes import moved_grades
from autograder.record.record import Record
from autograder.record.syncing import SyncedRecord
from autograder.teaching.jobs import Job
from autograder.teaching.view import kept
from autograder.term import load_term
from autograder.wording import counted


def make(record: Record, job: Job) -> Outcome:
    def counting(students: Sequence[str]) -> Iterator[str]:
        for done, student in enumerate(students):
            job.progress = done, len(students)
            yield student

    typed = [name.strip() for name in job["students"].split(",") if name.strip()]
    roster = job.files[0] if job.files else typed or None
    choice = Choice(job["chapters"] or None, int(job["questions"]) if job["questions"] else None)
    name, start, minutes = job["assignment"], _start(record, job), job.number("minutes")
    made = sitting.set_exam(record, name, roster, choice, job["resit_of"], counting, start, minutes)
    job.opens = f"assignment?{urlencode({'name': name})}"
    questions = [f"{family.title} (chapter {family.chapter})" for family in made.families]
    return Outcome(
        [f"{name} has {counted(len(made.students), 'paper')}."], {"Questions": questions}
    )


def set_time(record: SyncedRecord, job: Job) -> Outcome:
    name, start = job["assignment"], _start(record, job)
    with_the_class = job.fields.get("start") == ""
    with moved_grades(record, [name]) as moved:
        set_times(record, name, job["student"], start, job.number("minutes"), with_the_class)
    return Outcome([], {"Grades that moved": moved})


def add(record: Record, job: Job) -> Outcome:
    _, added = sitting.add_students(record, job["assignment"], [job["student"]])
    return Outcome([f"{job['student']} has a paper{' already' * (not added)}."])


def pack(record: Record, job: Job) -> Outcome:
    name = job["assignment"]
    job.download, said = delivery.pack_papers(record, name, next(iter(job.files), None))
    kept(record, name, "handout").mkdir(parents=True, exist_ok=True)
    return said


def to_print(record: Record, job: Job) -> None:
    job.download = delivery.printable(record, job["assignment"], bool(job["keys"]))


def told(action: Callable[[Record, str], Any], record: Record, job: Job) -> Outcome:
    """Open or close an exam on the hub, and say who has a paper."""
    return papers.summary(record, job["assignment"], action(record, job["assignment"]))


def _start(record: Record, job: Job) -> datetime | None:
    zone = load_term(record.course.root).zone
    return in_utc(datetime.fromisoformat(job["start"]), zone) if job["start"] else None
