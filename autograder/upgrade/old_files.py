"""Whether a course has old files to take in. Every command asks, so none of them is read here."""

import os
from collections.abc import Iterator
from glob import iglob
from pathlib import Path

from autograder.exam_folder import exam_names
from autograder.record.from_nbgrader import UPGRADING
from autograder.record.gradebook import gradebook_file
from autograder.record.places import HISTORY
from autograder.record.record import Record

SENDERS, RECEIPTS, LISTS = "old senders", "old receipts", "old lists"
"""The record's notes: by assignment, the attempts with unsettled senders; and the files read."""


def has_old_files(record: Record) -> bool:
    """Whether there is anything to migrate. Part of a class may be copied in after the rest."""
    course = record.course
    if not record.store.version:
        file = gradebook_file(course)
        has_gradebook = not file or any(file.parent.glob(f"{file.name}*"))
        return has_gradebook or course.folder("submitted").exists() or any(exam_names(course.root))
    if record.note(UPGRADING) or any((record.note(SENDERS) or {}).values()) or new_lists(record):
        return True
    unseated = (exam for exam in exam_names(course.root) if not record.seats.under(exam))
    return any(new_receipts(record)) or any(map(record.attempts.under, unseated))


def new_receipts(record: Record) -> Iterator[Path]:
    """The files that say where old work came from, but for work that is known to be migrated."""
    course, top = record.course, record.course.folder("submitted")
    known = {place.folder for place in record.places} if record.note(RECEIPTS) else ()
    for history in iglob(os.path.join("*", HISTORY, "*"), root_dir=top):
        folder, _, assignment = history.split(os.sep)
        work = course.relative_path("submitted", folder, assignment)
        if work in known or not os.path.exists(path := os.path.join(top, history, "receipt.json")):
            continue
        if (course.root / work).is_dir() and not course.excludes(folder):
            yield Path(path)


def new_lists(record: Record) -> dict[str, Path]:
    """By assignment: the files that kept what a gradebook file said, and are yet to be read."""
    unread = sorted({*(record.note(SENDERS) or ())} - {*(record.note(LISTS) or ())})
    return {name: path for name in unread if (path := old_list(record, name)).exists()}


def old_list(record: Record, assignment: str) -> Path:
    return record.course.folder("submitted") / ".lms" / f"{assignment}.json"
