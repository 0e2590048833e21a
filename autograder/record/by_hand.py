"""Taking in what a person has done to submitted/: folders added, edited, renamed or removed."""

import os
from dataclasses import replace
from glob import glob

from autograder.edition import chapter_of
from autograder.errors import Refusal
from autograder.files import TIMESTAMP, files_in, too_large
from autograder.notebooks.digests import content_digest
from autograder.record.places import HISTORY, Place, history_beside
from autograder.record.record import Record, Uncopied
from autograder.record.results import stored_result
from autograder.rules.facts import FOLDER, GROUP, Alias, Attempt, Student
from autograder.times import read_time

UNREADABLE_TIME = (
    "timestamp.txt does not hold a time such as 2026-10-05 13:30 +0200; mend it, or run "
    "`descent term time`."
)


def take_in_folders(record: Record) -> None:
    """Bring the record into line with submitted/. If it is already, nothing is written."""
    if any(_differences(record)):
        with record.writing():
            changed, unknown = _differences(record)
            for place in changed:
                _note_place(record, place)
            gone = [p for p in record.places if p.is_missing and record.attempts.get(p.attempt)]
            followed = [_follow(record, *work, gone, changed) for work in unknown]
            for owner, folder in dict.fromkeys(filter(None, followed)):
                _find_again(record, record.joined_to(owner), folder, by_files=False)
            for assignment, folder in unknown:
                paths = _paths(record, assignment, folder)
                if all(place.is_missing for place in record.places.under(paths[0])):
                    attempt = adopt(record, Attempt(assignment, _owner(record, folder).id), *paths)
                    record.attempts.put(replace(attempt, members=_members(record, attempt)))


def _differences(record: Record) -> tuple[list[Place], list[tuple[str, str]]]:
    """The places that have changed, and the assignment and student of each unknown folder."""
    course, places, changed, known = record.course, record.places, [], set()
    for place in sorted(places, key=lambda place: (place.is_missing, -place.attempt)):
        if place.folder not in known and record.attempts.get(place.attempt):
            known.add(place.folder)
            found = places.as_found(place)
            if found is not place and replace(found, signature=place.signature) != place:
                changed.append(found)
    edited = [p for p in changed if not p.is_missing and p.digest != places[p.attempt].digest]
    left = [places[p.attempt] for p in changed if p.is_missing or p in edited]
    for found in (each for each in edited if _is_replaced(record, each, left)):
        changed[changed.index(found)] = replace(places[found.attempt], is_missing=True)
        known.remove(found.folder)
    unknown = [
        (assignment, folder)
        for assignment in (() if known.issuperset(course.all_submitted()) else course.assignments())
        for folder in course.students(assignment)
        if course.relative_path("submitted", folder, assignment) not in known
    ]
    return changed, unknown


def _is_replaced(record: Record, found: Place, left: list[Place]) -> bool:
    """Whether a folder with other files is another attempt, and was not only edited.

    It is if they have left another of its owner's, or if it is someone else's whole folder, put
    where one had been removed. `left` has the places that have just lost their files.
    """
    attempt = record.attempts[found.attempt]
    ids = {each.id for each in record.attempts.under((attempt.assignment, attempt.owner))}
    own = [place for place in left if place.attempt in ids - {attempt.id}]
    if any(place.digest == found.digest for place in own):
        return True
    others = (p for p in record.places if p.attempt != attempt.id and (p.is_missing or p in left))
    other = next((p for p in others if p.signature == found.signature), None)
    if other and own:
        raise Refusal(
            f"{found.folder} was {other.folder}, and earlier attempts have gone from beside it. "
            "Put the folders back, and then move only the files."
        )
    return bool(other) and record.places[attempt.id].is_missing and not attempt.members


def _note_place(record: Record, place: Place) -> None:
    attempt, before = record.attempts[place.attempt], record.places.get(place.attempt)
    record.places.put(place)
    record.uncopied.put(Uncopied(attempt.assignment, attempt.owner))
    if place.timestamp == (before.timestamp if before else ""):
        return
    time, fault = None, ""
    try:
        time = read_time(place.timestamp, record.course.exchange_zone) if place.timestamp else None
    except (ValueError, OverflowError):
        fault = UNREADABLE_TIME
    if attempt.lms and before:  # No one but the instructor edits what was collected.
        is_put_back = not before.timestamp and time == attempt.reported_time
        timed = attempt.timed(time) if place.timestamp and not is_put_back else attempt
        record.attempts.put(replace(timed, time_fault=fault))
    else:
        record.attempts.put(replace(attempt, reported_time=time, time_fault=fault))


def adopt(record: Record, attempt: Attempt, folder: str, graded: str) -> Attempt:
    """Record an attempt whose files are in `folder` already, with the time that they give."""
    attempt = record.attempts.put(replace(attempt, id=record.next_id("attempt")))
    _note_place(record, record.places.as_found(Place(attempt.id, folder, graded)))
    return record.attempts[attempt.id]


def _members(record: Record, new: Attempt) -> tuple[str, ...]:
    """Whose work was put in a group's folder: those who handed in these files, or else its last."""
    theirs = sorted(record.attempts.under(("owner", new.owner)), key=lambda each: -each.id)
    if any(each.members for each in record.attempts_at(new.assignment, new.owner)):
        return ()  # The grade goes to those members.
    same = [a for a in theirs if record.places[a.id].digest == record.places[new.id].digest]
    others = theirs * (record.students[new.owner].role == GROUP)
    return next((each.members for each in same + others if each.members), ())


def _paths(record: Record, assignment: str, folder: str) -> list[str]:
    return [record.course.relative_path(s, folder, assignment) for s in ("submitted", "autograded")]


def _follow(
    record: Record, assignment: str, folder: str, gone: list[Place], changed: list[Place]
) -> tuple[str, str] | None:
    """If an unknown folder holds an attempt that has gone, take in the move, and give its owner.

    One that went before the last command must have the very same files, and not only their content.
    """
    front, graded = _paths(record, assignment, folder)
    if not gone or any(not place.is_missing for place in record.places.under(front)):
        return None
    found = record.places.as_found(Place(0, front, graded))
    gone = [place for place in gone if record.places[place.attempt].is_missing]
    same = [p for p in gone if p.digest == found.digest]
    same = [p for p in same if p.signature == found.signature] or [p for p in same if p in changed]
    same = same or _only_saved_again(record, front, [p for p in gone if p in changed])
    beside = os.path.dirname(front)  # Partners have the same files, so each has their own first.
    same = [p for p in same if os.path.dirname(p.folder) == beside] or same
    if len(same) != 1:
        return None
    moved = record.attempts[same[0].attempt]
    student = record.students[moved.owner]
    if moved.assignment != assignment:
        is_kept = moved.assignment in record.course.assignments()
        is_copy = chapter_of(moved.assignment) == chapter_of(assignment)
        if not is_copy and (is_kept or record.attempts.under(assignment)):
            return None  # It was handed in for the wrong assignment, and is graded afresh.
        if staying := record.course.students(moved.assignment):
            raise Refusal(
                f"{front} was {moved.assignment}, which {staying[0]} still has. If that is "
                f"{assignment} now, rename the others too. If it is withdrawn, remove them."
            )
        record.rename_assignment(moved.assignment, assignment)
    elif not record.in_folder(folder) and not _has_work(record, student):
        namers = [each for each in record.find(folder) if each.listed and student.listed]
        busy = [each for each in _known_as(record, folder) if _has_work(record, each)]
        for other in busy + namers * (student not in namers):
            raise Refusal(
                f"{folder} is also a name of {other.folder}. Give submitted/{folder} another "
                f"name, or if the work is theirs, move it into submitted/{other.folder}."
            )
        record.rename_folder(student, folder)
    elif (owner := _owner(record, folder, student.id)).id != student.id:
        record.move_work(moved, owner.id)
        is_known = student.listed or owner.listed or record.aliases.under(owner.id)
        if owner.moved_from == student.id and not (is_known or _has_work(record, student)):
            record.merge(owner.id, student.id)  # The folder was renamed, in several steps.
            record.rename_folder(record.students[student.id], folder)
    _note_place(record, record.places.as_found(replace(same[0], folder=front)))
    _find_again(record, owner_id := record.attempts[moved.id].owner, folder, by_files=True)
    return owner_id, folder


def _only_saved_again(record: Record, folder: str, places: list[Place]) -> list[Place]:
    """Those of these places whose notebooks a folder has, as they are after Jupyter opened them."""
    if not places:
        return []
    files = files_in(record.course.root / folder, [*record.course.ignore, TIMESTAMP])
    digest = not too_large(files) and content_digest(files)
    results = ((p, stored_result(record, record.attempts[p.attempt])) for p in places)
    return [place for place, result in results if result and result.content_digest == digest]


def _find_again(record: Record, owner: str, folder: str, by_files: bool) -> None:
    """Look in a student's folder for an owner's attempts that have gone, by files or by name."""
    for attempt in sorted(record.attempts.under(("owner", owner)), key=lambda each: -each.id):
        if not (place := record.places[attempt.id]).is_missing:
            continue
        past = history_beside(front := _paths(record, attempt.assignment, folder)[0])
        named = os.path.join(past, os.path.basename(place.folder))
        paths = [named if HISTORY in place.folder.split(os.sep) else front]
        if by_files:
            paths += [os.path.join(past, n) for n in glob("*", root_dir=record.course.root / past)]
        free = (p for p in paths if all(other.is_missing for other in record.places.under(p)))
        found = (record.places.as_found(replace(place, folder=p)) for p in free)
        same = (p for p in found if not by_files or (p.digest == place.digest and not p.is_missing))
        if there := next(same, None):
            _note_place(record, there)


def _has_work(record: Record, student: Student) -> bool:
    theirs = record.attempts.under(("owner", student.id))
    return any(not record.places[attempt.id].is_missing for attempt in theirs)


def _known_as(record: Record, folder: str) -> list[Student]:
    """The students who have this login, or once had this folder."""
    ids = {alias.student for alias in record.aliases.under(("key", folder.casefold()))}
    ids |= {student.id for student in record.students.under(("id", folder))}
    return [record.students[each] for each in sorted(ids)]


def _owner(record: Record, folder: str, moved_from: str = "") -> Student:
    """The one student with this folder or login, or else a new one."""
    if student := record.in_folder(folder):
        return student
    if len(found := _known_as(record, folder)) != 1:
        return record.students.put(Student(folder, folder, moved_from=moved_from))
    (student,) = found
    if not _has_work(record, student):
        return record.rename_folder(student, folder)
    record.aliases.put(Alias(FOLDER, folder, student.id))
    return student
