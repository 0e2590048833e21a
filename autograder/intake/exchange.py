"""Submissions that wait in a hub's exchange: a folder of nbgrader's, or ngshare."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from autograder.course_folder import Course
from autograder.edition import chapter_of
from autograder.errors import Refusal
from autograder.intake import ngshare
from autograder.intake.archive import STUDENT, files_in
from autograder.intake.terms import by_term
from autograder.intake.uploads import HUB, Download, Upload
from autograder.record.record import FORMER_NAMES, Record
from autograder.times import read_time

COPYING = timedelta(minutes=5)
"""The time allowed for writing a submission's files, and for a file server's clock."""


def from_exchange(record: Record, assignment: str) -> Download:
    """Every submission, since the last one on time may count for more than a later one."""
    course, present, now_called = record.course, record.course.assignments(), present_names(record)
    names = [name for name in now_called if now_called[name] == assignment]
    if ngshare.is_in_use():
        found = ngshare.from_ngshare(course.course_id, names)
    else:
        found = _from_folder(course, assignment, names)
    for name, uploads in hand_ins(course, lambda name: name not in present).items():
        ours = sorted({each.user for each in by_term(record, uploads)[0]})
        if name == chapter_of(assignment):
            found.originals.extend(ours)
        elif ours and name not in now_called and not record.attempts.under(name):
            found.unplaced.append(
                f"The hub has work for {name}, which is no assignment here. If you renamed that, "
                "give it its old name, collect it, and then rename it."
            )
    return found


def present_names(record: Record) -> dict[str, str]:
    """For each name that students may have fetched, its assignment, since a rename or a copy."""
    present = record.course.assignments()
    found = {chapter_of(name): name for name in present} | {name: name for name in present}
    former = record.note(FORMER_NAMES) or {}
    return {old: found[new] for old, new in former.items() if new in found} | found


def hand_ins(course: Course, is_wanted: Callable[[str], bool]) -> dict[str, list[Upload]]:
    """By the name that they were handed in under, the senders and times. No file is read."""
    found = defaultdict(list)
    if ngshare.is_in_use():
        for name in filter(is_wanted, ngshare.released(course.course_id)):
            for user, stamp in ngshare.stamps(course.course_id, name):
                found[name].append(Upload(HUB, user, "", "", time=ngshare.time_of(stamp)))
    elif folder := exchange_folder(course):
        for entry in os.listdir(folder / "inbound"):
            match entry.split("+"):
                case [user, name, stamp, *_] if is_wanted(name):
                    with suppress(ValueError, OverflowError):  # Collect names it.
                        time = read_time(stamp, course.exchange_zone).replace(tzinfo=UTC)
                        found[name].append(Upload(HUB, user, "", "", time=time))
    return found


def exchange_folder(course: Course) -> Path | None:
    """The course's folder in the exchange, if its settings name one that has been set up."""
    root = course.config.Exchange.get("root", "")
    folder = Path(root, course.course_id)
    return folder if root and (folder / "outbound").is_dir() else None


def _from_folder(course: Course, assignment: str, names: list[str]) -> Download:
    from nbgrader.exchange.default import ExchangeCollect

    settings = ExchangeCollect(coursedir=course.directory, config=course.config)
    inbound = Path(settings.root, course.course_id, "inbound")
    if not inbound.is_dir():
        raise Refusal(
            f"There is no hub exchange at {inbound}: release the assignment there first, or give "
            f"the LMS's download, as in `descent collect {assignment} submissions.zip`."
        )
    pattern = re.compile(rf"(.+?)\+(?:{'|'.join(map(re.escape, names))})\+(.+?)(?:\+[\w=-]{{12}})?")
    found: list[tuple[datetime, str, Path]] = []
    unplaced, redated = [], []
    for path in sorted(inbound.iterdir()):
        if not (match := pattern.fullmatch(path.name)):
            continue
        user = match[1]
        try:
            time = read_time(match[2], course.exchange_zone)
        except (ValueError, OverflowError):
            unplaced.append(f"{path.name}: its name gives no time.")
            continue
        if path.is_symlink() or not path.is_dir():
            unplaced.append(f"{path.name}: it is not a folder.")
        elif settings.check_owner and not _made_by(path, user):
            unplaced.append(f"{path.name}: it belongs to another account than {user}.")
        else:
            found.append((time, user, path))

    # Moving or restoring the exchange changes every folder in it. That was no later than the last
    # change to the course's folder, or than a hand-in whose folder has not changed since.
    intact = [time for time, _, path in found if _time_of_change(path) - COPYING < time]
    restored = min([_time_of_change(inbound.parent), *intact])
    uploads = []
    for time, user, path in found:
        if changed := _changed_later(path, max(time, restored)):
            redated.append(f"{path.name}: changed at {changed:%Y-%m-%d %H:%M} UTC.")
        uploads.append(Upload(HUB, user, "", "", time=(changed or time).replace(tzinfo=UTC)))
        try:
            uploads[-1].files = files_in(path)
        except Refusal as refusal:
            unplaced.append(str(refusal))
    uploads.sort(key=lambda upload: (upload.time, upload.user))
    return Download(HUB, uploads, unplaced, redated)


def _changed_later(folder: Path, time: datetime) -> datetime | None:
    """When a student last renamed or edited a submission, if that was after this time.

    The folder stays theirs, but nobody can set a file's time of change.
    """
    if folder.stat().st_uid == os.getuid():
        return None
    inside = (Path(at, name) for at, folders, files in os.walk(folder) for name in folders + files)
    changed = max(map(_time_of_change, [folder, *islice(inside, STUDENT.files)]))
    return changed if changed - COPYING > time else None


def _time_of_change(path: Path) -> datetime:
    try:
        return datetime.fromtimestamp(path.lstat().st_ctime, UTC).replace(tzinfo=None)
    except OSError:  # Its owner has shut or removed it, which changed the folder above.
        return datetime.min


def _made_by(path: Path, user: str) -> bool:
    """Whether the owner is that student, or the instructor: in containers, all share one user."""
    try:
        return path.stat().st_uid == os.getuid() or path.owner() == user
    except KeyError:
        return False
