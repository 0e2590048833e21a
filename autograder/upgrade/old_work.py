"""Taking in the people and attempts of a class that version 0.1.0 or 0.2.0 stored.

Those kept a receipt beside each attempt, and a class list for each assignment. Both are only read.
Each function here needs `record.writing`.
"""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any

from autograder.dates import in_utc
from autograder.errors import Refusal
from autograder.exam_folder import exam_folder, exam_names, read_record
from autograder.intake.archive import File
from autograder.intake.downloads import recognise
from autograder.intake.identity import Key, of_rows, of_senders
from autograder.intake.people import is_linked, settle
from autograder.intake.placing import attempt_of
from autograder.intake.seating import seat_from_folder
from autograder.intake.senders import SENT
from autograder.intake.sheet import Person
from autograder.intake.uploads import BLACKBOARD, BRIGHTSPACE, HUB, MOODLE, Upload
from autograder.intake.worksheets import note_worksheet
from autograder.record.by_hand import adopt
from autograder.record.places import history_beside
from autograder.record.record import Note, Record
from autograder.rules.facts import FOLDER, INSTRUCTOR, Alias, Allowance, Attempt, Seat, Student
from autograder.term import load_term
from autograder.upgrade.old_files import LISTS, RECEIPTS, SENDERS, new_lists, new_receipts, old_list

Json = dict[str, Any]


def adopt_old_work(record: Record) -> None:
    """Record the attempts that are new, each as its folder's own.

    A class that has been migrated takes only its own students' work, and any other takes none.
    """
    course, read = record.course, set(record.note(RECEIPTS) or ())
    # A checksum knows a receipt again in a folder that has been renamed.
    sums = {p: zlib.crc32(b"".join(p.read_bytes().split())) for p in sorted(new_receipts(record))}
    work = {(p.parent.name, p.parts[-4]): p for p, checksum in sums.items() if checksum not in read}
    if not len(record.students):
        work = {(a, s): Path() for a in course.assignments() for s in course.students(a)} | work
    elif strange := [p for (_, s), p in work.items() if not (read and record.in_folder(s))]:
        raise Refusal(
            f"{strange[0].parents[2]} is from an earlier release, but this course has a class "
            "already. Keep that class, whole, in a course folder of its own. If the work is this "
            f"class's, delete {strange[0]}: its files are then taken in as they are."
        )
    zone, senders = load_term(course.root).zone, dict(record.note(SENDERS) or {})
    for name, folder in work:
        if (ids := [*_adopt_all(record, name, folder, zone)]) or old_list(record, name).exists():
            senders[name] = senders.get(name, []) + ids
    record.notes.put(Note(RECEIPTS, sorted({*read, *sums.values()})))
    record.notes.put(Note(SENDERS, senders))


def settle_old_people(record: Record) -> None:
    """Find out whose the work is. A folder that has lost its work gives way to one with marks."""
    left_behind = [m for m in record.marks if not record.attempts.under((m.assignment, m.student))]
    for mark in left_behind:
        record.marks.remove(mark)
    _take_in_senders(record)
    _take_in_lists(record)
    settle(record)
    marked = {(mark.assignment, mark.student) for mark in record.marks}
    for mark in (replace(m, student=record.joined_to(m.student)) for m in left_behind):
        if (mark.assignment, mark.student) not in marked:
            record.marks.put(mark)


def _take_in_senders(record: Record) -> None:
    """No namesake puts in doubt those whom the instructor linked, or a Moodle worksheet placed."""
    people, unsettled = [], record.note(SENDERS)
    for name, ids in unsettled.items():
        _take_in_times(record, name)
        path = old_list(record, name)  # The folder of these lists may be copied in later.
        may_be_listed = path.exists() or not path.parent.exists()
        sent = [record.attempts[id_] for id_ in ids]
        senders = of_senders([Upload(a.lms, a.user, a.name, "") for a in sent], name)
        for attempt, sender in zip(sent, senders):
            owner, (system, key, scope) = record.students[attempt.owner], sender.keys[0]
            if (system == MOODLE and may_be_listed) or (
                system in SENT and is_linked(record, owner)
            ):
                record.aliases.put(Alias(system, key, owner.id, scope, INSTRUCTOR))
            keys = [Key(FOLDER, owner.folder), *sender.keys]
            people.append(replace(sender, keys=keys, stand_in=True))
    record.notes.put(Note(SENDERS, {name: [] for name in unsettled}))
    settle(record, people)


def _take_in_lists(record: Record) -> None:
    """Record the class lists and exams' rosters that are new, and who sat another's paper."""
    root = record.course.root
    for assignment, path in new_lists(record).items():
        record.notes.put(Note(LISTS, [*(record.note(LISTS) or ()), assignment]))
        listed = _read(path)
        if rows := [_person(listed["lms"], row) for row in listed.get("people", ())]:
            found = list(zip(settle(record, of_rows(rows, assignment)), rows))
            for student, row in found:
                if row.user in listed["excused"]:
                    record.allowances.put(Allowance(assignment, student, row.lms, excused=True))
            if listed["lms"] == MOODLE:
                with suppress(Refusal):  # An unreadable time. The next worksheet will name it.
                    note_worksheet(record, assignment, found)
    for exam in (name for name in exam_names(root) if not record.seats.under(name)):
        seat_from_folder(record, exam)
        for folder, paper in read_record(exam_folder(root, exam)).get("assigned", {}).items():
            for sitter in record.find(folder):
                record.seats.put(Seat(exam, sitter.id, paper))


def _take_in_times(record: Record, assignment: str) -> None:
    """Give each attempt that has none the time that Moodle's worksheet gave it."""
    zone = load_term(record.course.root).zone
    for folder, times in _read(old_list(record, assignment)).get("times", {}).items():
        theirs = record.attempts.under((assignment, record.joined_to(folder)))
        for attempt in (each for each in theirs if not each.stamp):
            with suppress(ValueError):
                time = datetime.fromisoformat(times.get(attempt.digest, ""))
                timed = replace(attempt, stamp=time.isoformat(), reported_time=in_utc(time, zone))
                record.attempts.put(timed)


def _adopt_all(record: Record, assignment: str, folder: str, zone: tzinfo) -> Iterator[int]:
    """Record one folder's attempts, and yield the ids of those that have receipts."""
    owner = record.in_folder(folder) or record.students.put(Student(folder, folder))
    for files, graded, receipt in _attempts_in(record, assignment, folder):
        if not receipt:
            adopt(record, Attempt(assignment, owner.id), files, graded)
            continue
        upload = Upload(*(receipt[name] for name in ("lms", "user", "name", "reply_to")))
        upload.late, upload.number, upload.title = (receipt[n] for n in ("late", "upload", "title"))
        about = {"digest": receipt["digests"][-1], "left_out": tuple(receipt["left_out"])}
        attempt = replace(attempt_of(upload, assignment, owner.id, zone), **about)
        attempt = adopt(record, attempt, files, graded)
        if attempt.reported_time and upload.lms not in (HUB, BLACKBOARD, BRIGHTSPACE):
            attempt = replace(attempt, typed_time=attempt.reported_time, reported_time=None)
        elif attempt.reported_time:
            attempt = _with_named_time(attempt, zone)
        yield record.attempts.put(attempt).id


def _attempts_in(record: Record, assignment: str, folder: str) -> list[tuple[str, str, Json]]:
    """The folder, graded copy and receipt of each attempt, in the order of their collecting."""
    root, path_of = record.course.root, record.course.relative_path
    front, graded = (path_of(s, folder, assignment) for s in ("submitted", "autograded"))
    past, graded_past = history_beside(front), history_beside(graded)
    numbers = (path.name.removeprefix("attempt-") for path in (root / past).glob("attempt-*"))
    names = [f"attempt-{n}" for n in sorted(int(n) for n in numbers if n.isdecimal())]
    latest = _read(root / past / "receipt.json")
    found = []
    for place, name in enumerate(names):
        receipt = _read(root / past / f"{name}.json")
        if not receipt and len(latest.get("digests", ())) == len(names) + 1:  # 0.1.0 kept none.
            number = place + 1 if latest["upload"] and not latest["late"] else 0
            unknown = {"reply_to": "", "late": False, "upload": number, "left_out": []}
            receipt = latest | unknown | {"digests": [latest["digests"][place]]}
        found.append((os.path.join(past, name), os.path.join(graded_past, name), receipt))
    return [*found, (front, graded, latest)]


def _with_named_time(attempt: Attempt, zone: tzinfo) -> Attempt:
    """A timestamp.txt that is not the time in the upload's name was typed, or read in another zone.

    It holds. The receipt's digest took in that file, so the upload is known by its name alone.
    """
    file = File(tuple(f"{attempt.reply_to}x.ipynb".split("/")), 0, bytes)
    with suppress(Refusal, IndexError):
        if named := recognise([file], attempt.assignment).uploads[0].time:
            reported = in_utc(named, zone)
            typed = attempt.reported_time if attempt.reported_time != reported else None
            attempt = replace(attempt, stamp=named.isoformat(), digest="")
            return replace(attempt, reported_time=reported, typed_time=typed)
    return attempt


def _person(lms: str, row: Json) -> Person:
    """A class list did not say which of a row's ids was which, but had them in this order."""
    ids = [row["user"]] * (lms == BLACKBOARD) + row["logins"]
    login, number, *_ = [each for each in ids if "@" not in each] + ["", ""]
    email = next((each for each in ids if "@" in each), "")
    names = row["user"], row["name"], row["first_name"], row["last_name"]
    person = Person(lms, *names, login, number, email)
    return replace(person, label=row["label"], group=row["group"], extensions=(*row["extensions"],))


def _read(path: Path) -> Json:
    """A receipt or a class list. A damaged one is passed over, and collecting again mends that."""
    try:
        data = json.loads(path.read_bytes())
        return data if data.get("digests") or "people" in data else {}
    except (OSError, ValueError, AttributeError, RecursionError):
        return {}
