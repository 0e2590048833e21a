"""Refusing a file that belongs to another assignment, or to another class."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.intake.identity import ENTRY, Identity
from autograder.intake.people import settle
from autograder.intake.placing import unpack
from autograder.intake.uploads import Upload
from autograder.record.record import Record
from autograder.rules.facts import GROUP, Attempt

SAMPLED = 25
MARK = re.compile(rb'"grade_id":\s*"([^"]+)"|\bdef (\w+)\(')
A_TERM = timedelta(days=200)
LATECOMERS = 5
"""Fewer strangers than this may be students who have just joined a large class."""
ANOTHER_CLASS = (
    "so it looks like another class's. Nothing was changed. For a new class, run `descent term new "
    "NAME` first. If it is this class's after all, such as another section's, add --anyway."
)


def refuse_other_assignment(course: Course, assignment: str, uploads: Sequence[Upload]) -> None:
    """Refuse a download in which most notebooks have another assignment's cells and functions."""
    known = {
        name: _marks_in(path.read_bytes() for path in course.source(name).glob("*.ipynb"))
        for name in course.assignments()
    }
    votes: Counter[str] = Counter()
    for upload in uploads[:: len(uploads) // SAMPLED + 1]:
        marks = _marks_in(data for data in unpack(upload)[0].values() if b'"cells"' in data)
        shared = {name: len(marks & theirs) for name, theirs in known.items()}
        best = max(shared, key=shared.__getitem__)
        if shared[best]:
            votes[best if shared[best] > max(3, 1.25 * shared[assignment]) else assignment] += 1
    for name, count in votes.items():
        if name != assignment and 2 * count > votes.total():
            raise Refusal(
                f"The notebooks in this download are those of {name}, and not of {assignment}, so "
                f"nothing was collected. Run `descent collect {name}` on it, or add --anyway."
            )


@contextmanager
def classmates(
    record: Record, file: str, people: Sequence[Identity], anyway: bool
) -> Iterator[list[str]]:
    """Settle a file's people, and give their ids. It needs `record.writing`.

    Afterwards, refuse the file if they are mostly strangers and most of the class is absent.
    """
    systems, is_list = {p.keys[0].system for p in people}, any(p.listed for p in people)
    is_named = [person.listed or not person.stand_in for person in people]
    # The class is those whom such a file would be recognised as.
    same_way = {alias.student for alias in record.aliases if alias.system in systems}
    same_way |= {attempt.owner for attempt in record.attempts if is_list}
    known = {s.id for s in record.students if s.listed or (s.id in same_way and not s.stand_in)}
    ids = settle(record, people)
    yield ids
    if anyway or (systems == {ENTRY} and len(people) < 3):  # Such as two latecomers' emails.
        return
    groups = {student.id for student in record.students if student.role == GROUP}
    known -= groups
    named = [record.students[id_] for id_ in {i for i, n in zip(ids, is_named) if n} - groups]
    perhaps = {other for s in record.students if s.id in known for other in s.could_be}
    met = sum(s.id in perhaps or not known.isdisjoint({s.id, *s.could_be}) for s in named)
    strangers = len(named) - met
    if 2 * met < len(known) > 1 and strangers >= max(2, 2 * met, min(LATECOMERS, len(known) / 4)):
        raise Refusal(
            f"{strangers} of the {len(named)} in {file} are not among the {len(known)} students "
            f"of this class, {ANOTHER_CLASS}"
        )


def refuse_other_term(record: Record, file: str, arriving: Iterable[Attempt]) -> None:
    """Refuse work that all came more than a term away from all the rest."""
    ours, theirs = ([a.time for a in each if a.time] for each in (record.attempts, arriving))
    if ours and theirs and max(min(theirs) - max(ours), min(ours) - max(theirs)) > A_TERM:
        raise Refusal(
            f"The work in {file} is from {min(theirs):%B %Y}, and this class's is from "
            f"{min(ours):%B %Y}, {ANOTHER_CLASS}"
        )


def _marks_in(notebooks: Iterable[bytes]) -> set[tuple[bytes, bytes]]:
    return {mark for data in notebooks for mark in MARK.findall(data)}
