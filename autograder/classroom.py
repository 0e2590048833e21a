"""Opening the record of a class, up to date with all that has happened outside it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.record.by_hand import take_in_folders
from autograder.record.record import FILE
from autograder.record.syncing import SyncedRecord
from autograder.upgrade.old_files import has_old_files

PUTTING_AWAY = ".putting-away"
"""The folder in terms/ that `descent term new` fills, and names once it is whole."""


@contextmanager
def open_record(course: Course | None = None) -> Iterator[SyncedRecord]:
    """The record of this course, or of the one in the current folder."""
    course = course or Course.here()
    if (course.root / "terms" / PUTTING_AWAY).exists():
        raise Refusal("Putting the last term away was interrupted; run `descent term new` again.")
    try:
        with closing(SyncedRecord(course)) as record:
            record.finish_moves()
            if has_old_files(record):
                from autograder.upgrade.migration import migrate

                migrate(record)
            students = list(record.students)
            record.sync()
            take_in_folders(record)
            if students != list(record.students):
                from autograder.intake.people import settle

                with record.writing():
                    settle(record)
            yield record
    except sqlite3.DatabaseError as error:
        raise Refusal(
            f"The gradebook or {FILE} cannot be used: {error}. If one is damaged, move it away: "
            f"{FILE} comes back from its copy, and `descent grade` writes the gradebook again."
        ) from error
