"""Submissions that wait in a hub's nbgrader exchange."""

import os
import re
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.intake import ngshare
from autograder.intake.archive import STUDENT, files_in
from autograder.intake.uploads import HUB, Download, Upload
from autograder.times import read_time

COPYING = timedelta(minutes=5)
"""The time allowed for writing a submission's files, and for a file server's clock."""


def from_exchange(course: Course, assignment: str) -> Download:
    """Every submission, since the last one on time may count for more than a later one."""
    if os.environ.get(ngshare.URL):
        return ngshare.from_ngshare(course, assignment)
    from nbgrader.exchange.default import ExchangeCollect

    settings = ExchangeCollect(coursedir=course.directory, config=course.config)
    inbound = Path(settings.root, course.course_id, "inbound")
    if not inbound.is_dir():
        raise Refusal(
            f"There is no hub exchange at {inbound}: release the assignment there first, or give "
            f"the LMS's download, as in `descent collect {assignment} submissions.zip`."
        )
    pattern = re.compile(rf"(.+?)\+{re.escape(assignment)}\+(.+?)(?:\+[\w=-]{{12}})?")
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
