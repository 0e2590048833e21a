"""Feedback on its way back: in nbgrader's feedback/ folder, and in a zip for the LMS.

Every file is replaced in one step, and no page of work that counts is removed before its successor
is in place. So a run can be killed at any moment, and a student whose work is not graded keeps the
page they had.
"""

import json
import secrets
from base64 import b64encode
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from autograder.exam_folder import is_exam
from autograder.exams.clock import refuse_while_sitting
from autograder.files import SECRET, TIMESTAMP, write_whole
from autograder.intake.replies import Entry, reply, zip_of
from autograder.intake.senders import aliases_of
from autograder.intake.uploads import CANVAS, HUB
from autograder.listing import Listings, shown
from autograder.record.grades import class_grades
from autograder.record.record import Record
from autograder.record.results import stored_result
from autograder.reports.feedback import FeedbackPages
from autograder.rules.facts import Attempt
from autograder.rules.grades import REVIEW, WAITING, Grade
from autograder.wording import counted

NO_REPLY = "Canvas can reply only to a notebook or a zip; attach the page by hand"
MOVED = "A reply would go to the student who sent the work; attach the page by hand"


@dataclass(frozen=True)
class Returned:
    """What was written, and what to tell the instructor."""

    written: int
    summary: list[str]
    listings: Listings
    archive: Path | None
    """The zip for the LMS, if any page goes back that way."""


def write_feedback(
    record: Record, assignment: str, only: Collection[str] | None = None
) -> Returned:
    """Write the page of everyone who is graded, or `only` for these folders, and zip the LMS's."""
    if is_exam(record.course.root, assignment):
        refuse_while_sitting(record, assignment)
    grades = class_grades(record, assignment)
    chosen = [g for g in grades.handed_in if only is None or g.student.folder in only]
    graded = [grade for grade in chosen if grade.shown]
    on_hub = {g.student.id for g in grades.handed_in if _last_on_hub(record, g)}
    archive = record.course.folder("feedback") / f"{assignment}.zip"
    pages = FeedbackPages(record, assignment)
    archive.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(archive.with_name(".lock")):
        for grade in graded:
            _store(record, grade, pages.page(grade), bool(on_hub))
        for discarded in (grade for grade in grades.missing if grade.attempts):
            for page in _folder(record, discarded).glob("*.html"):
                page.unlink()
        entries, listings = _replies(
            record, [g for g in grades.handed_in if g.student.id not in on_hub]
        )
        if entries:  # With no pages at all, an earlier zip is left alone.
            write_whole(archive, zip_of(entries))

    summary = [f"{assignment}: {counted(len(graded), 'page')} in feedback/STUDENT/{assignment}/."]
    if on_hub & {grade.student.id for grade in graded}:
        summary.append(f"To return them on the hub: nbgrader release_feedback {assignment}")
    if entries:
        summary.append(f"To return them through the LMS: {shown(archive)}")

    def heading(grade: Grade) -> str | None:
        if grade.shown:
            return {
                REVIEW: "Their page says that the work needs review",
                WAITING: "Their page says that an answer is still to be marked",
            }.get(grade.status)
        has_page = _was_graded(record, grade) and any(_folder(record, grade).glob("*.html"))
        return "Their earlier page was kept" if has_page else "No page yet"

    for grade in chosen:
        if title := heading(grade):
            listings.setdefault(title, []).append(f"{grade.label}: {grade.detail}")
    listings = dict(sorted(listings.items())) | grades.warnings
    return Returned(len(graded), summary, listings, archive if entries else None)


def came_by_hub(record: Record, attempt: Attempt) -> bool:
    """An exchange folder leaves a secret beside the work, even where nbgrader collected it."""
    return attempt.lms == HUB or (record.folder_of(attempt) / SECRET).is_file()


def _last_on_hub(record: Record, grade: Grade) -> Attempt | None:
    return next((a for a in reversed(grade.attempts) if came_by_hub(record, a)), None)


def _was_graded(record: Record, grade: Grade) -> bool:
    """If none of their attempts ever was, a page in their folder is of work that is not theirs."""
    return any(stored_result(record, attempt) for attempt in grade.attempts)


def _folder(record: Record, grade: Grade) -> Path:
    return record.course.path("feedback", grade.student.folder, grade.attempts[0].assignment)


def _store(record: Record, grade: Grade, page: bytes, class_has_hub: bool) -> None:
    on_hub, folder = _last_on_hub(record, grade), _folder(record, grade)
    submitted = record.folder_of(on_hub or grade.attempts[-1])
    # A hub offers feedback only if each notebook that was handed in has a page.
    names = {path.stem for path in submitted.glob("*.ipynb") if on_hub}
    names = names or {grade.attempts[0].assignment}
    for name in sorted(names):
        write_whole(folder / f"{name}.html", page)
        (folder / f"{name}.html").chmod(0o644)  # The student must read a copy with this mode.
    if class_has_hub:
        # nbgrader's release stops at any page without these two. No one can fetch a page whose
        # secret is made up here, and that student gets theirs from the zip.
        for note, stand_in in ((TIMESTAMP, ""), (SECRET, secrets.token_hex(64))):
            if (submitted / note).is_file():
                write_whole(folder / note, (submitted / note).read_bytes())
            elif not (folder / note).is_file():
                write_whole(folder / note, stand_in.encode())
    for old in folder.glob("*.html"):
        if old.stem not in names:
            old.unlink()


def _replies(record: Record, grades: list[Grade]) -> tuple[list[Entry], Listings]:
    """The zip's entry for each stored page, and the students whose page can have none."""
    entries = []
    unreached: Listings = {NO_REPLY: [], MOVED: []}
    for grade in grades:
        assignment = grade.attempts[0].assignment
        path = _folder(record, grade) / f"{assignment}.html"
        if not (path.is_file() and _was_graded(record, grade)):
            continue
        sent = [a for a in grade.attempts if a.reply_to or a.lms == CANVAS]
        ways = [(a.lms, a.reply_to) for a in sent if not _is_from_classmate(record, a)]
        if sent and not ways:
            unreached[MOVED].append(grade.label)
            continue
        way = ways[-1] if ways else ("", f"{grade.student.folder}/{assignment}_")
        page = path.read_bytes()
        entry = reply(*way, "feedback.html", page) or reply(*way, "feedback.ipynb", _notebook(page))
        if entry:
            entries.append(entry)
        else:
            unreached[NO_REPLY].append(grade.label)
    return entries, unreached


def _is_from_classmate(record: Record, attempt: Attempt) -> bool:
    """Whether the instructor moved this work here from another student of the class."""
    found = [alias.student for alias in aliases_of(record, attempt)]
    return attempt.owner not in found and any(
        record.students[each].listed or record.attempts.under(("owner", each)) for each in found
    )


def _notebook(page: bytes) -> bytes:
    """A notebook that shows a page. Jupyter leaves out its styles until the cell is run."""
    address = f"data:text/html;base64,{b64encode(page).decode()}"
    frame = f'<iframe sandbox style="width: 100%; height: 80vh" src="{address}"></iframe>'
    body = page.decode().partition("<body>")[2].rpartition("</body>")[0]
    output = {"text/html": f"<p><i>For colours and formulas, run the cell above.</i></p>{body}"}
    cell = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {"jupyter": {"source_hidden": True}},
        "source": f"%%html\n{frame}",
        "outputs": [{"output_type": "display_data", "metadata": {}, "data": output}],
    }
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    book = {"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(book).encode()
