"""Collecting a download or the hub's exchange: the one path for `descent` and for nbgrader."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from filelock import FileLock, Timeout

from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.gradebook.students import aliases_of, name_students, read_enrolled
from autograder.lms.attempts import BRIGHTSPACE, MOODLE, Download
from autograder.lms.class_list import Receipts, remember, rows_of, sound_class_list
from autograder.lms.folders import Folders, as_receipt
from autograder.lms.listing import counted
from autograder.lms.placing import OLDER, RESUBMITTED, Placed, finish_interrupted, place
from autograder.lms.receipts import RECEIPT, history, sound_receipt
from autograder.lms.sheet import Sheet


@dataclass(frozen=True)
class Collected:
    placed: list[Placed]
    unplaced: list[str]
    namesakes: list[str]
    """Moodle students whom only a worksheet can tell apart from one week to the next."""
    redated: list[str]

    def tally(self, origin: str) -> str:
        outcomes = Counter(p.outcome for p in self.placed)
        counts = ", ".join(f"{n} {what}" for what, n in outcomes.items())
        return f"{counted(len(self.placed), 'student')} from {origin}{counts and f' ({counts})'}."

    def listings(self) -> dict[str, list[str]]:
        """What the instructor should know, under titles."""
        placed = self.placed
        return {
            "Marked late": [p.student for p in placed if p.late],
            "Changed after it was handed in, so it counts from then": self.redated,
            "Resubmitted; the earlier attempt is kept in submitted/STUDENT/.history": [
                p.student for p in placed if p.outcome == RESUBMITTED
            ],
            "Older than the attempt already collected, which stays": [
                p.student for p in placed if p.outcome == OLDER
            ],
            "No notebook, so it will need review": [
                p.student for p in placed if not p.has_notebook
            ],
            "Share a name; give the worksheet with --gradebook to tell them apart": self.namesakes,
            "Left out": [f"{p.student}: {why}" for p in placed for why in p.left_out],
            "Not placed": self.unplaced,
        }


def collect_download(
    course: Course, assignment: str, download: Download, sheet: Sheet | None = None
) -> Collected:
    """Put the attempts into submitted/. Run again after a kill, it gives the same result."""
    with _sole_collector(course), course.gradebook() as gradebook:
        for name in course.assignments():
            finish_interrupted(course, name)
        enrolled = read_enrolled(gradebook)
        aliases = aliases_of(enrolled)
        folders = Folders(course, assignment, enrolled)
        attempts = folders.assign(download.attempts, sheet)
        placed = place(course, assignment, attempts)

        receipts = {
            student: sound_receipt(history(course, assignment, student) / RECEIPT)
            for student in course.students(assignment)
        }
        if sheet:
            remember(course, assignment, sheet, receipts, aliases)
        listed = sound_class_list(course, assignment)
        name_students(gradebook, receipts, rows_of(listed, receipts, aliases) if listed else {})
    unsure = not listed and download.lms == MOODLE
    namesakes = {s for s, attempt in attempts if unsure and folders.has_namesake(attempt)}
    return Collected(placed, download.unplaced, sorted(namesakes), download.redated)


def must_cover(sheet: Sheet, download: Download) -> None:
    """Refuse another class's file, or another week's worksheet, before anything is written."""
    owners: Receipts = {attempt.user: as_receipt(attempt) for attempt in download.attempts}
    if sheet.lms == download.lms != BRIGHTSPACE and not rows_of(sheet, owners, {}):
        raise Refusal(
            f"No one in the download is in this {sheet.lms} file; is it the file for this class "
            "and this assignment? Nothing was collected."
        )


@contextmanager
def _sole_collector(course: Course) -> Iterator[None]:
    """The system frees the lock if this run dies."""
    folder = course.root / course.directory.submitted_directory
    folder.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / ".lock", mode=0o664).acquire(timeout=10)
    except Timeout:
        raise Refusal("Work is being collected already; wait for that run to end.") from None
    with lock:
        yield
