"""Exam papers in the hub's exchange: each is there in its student's time, for them alone.

All of this runs as the course's owner. `clock.py` calls on it, and does what needs root.
"""

import errno
import json
import os
import shutil
import struct
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from autograder.dates import written
from autograder.errors import Refusal
from autograder.exam_folder import exam_folder, is_exam, paper_folder, read_record
from autograder.exams.clock import class_window, print_times, windows
from autograder.files import write_whole
from autograder.hub.site import this_site
from autograder.hub.sittings import ACL, PAPERS, SITTINGS, Sitting, sittings_of
from autograder.hub.week import exchange_of, senders
from autograder.intake.seating import own_papers
from autograder.intake.uploads import HUB
from autograder.listing import Outcome
from autograder.record.policies import allowances_of
from autograder.record.record import Record
from autograder.rules.facts import LEFT, STAFF
from autograder.rules.lateness import deadline_of
from autograder.term import load_term
from autograder.times import now
from autograder.wording import counted

NO_ACCOUNT, WAITING, OPEN, OVER = "no account", "waiting", "open", "over"
NO_PAPER = "Not on this hub's roster, so no paper"
TAKING_IN_SECONDS = 60


@dataclass(frozen=True)
class Place:
    """How one student on an exam's roster stands on the hub."""

    student: str
    account: str | None
    """The student's account, or None if they will get no paper."""
    starts: datetime | None = None
    ends: datetime | None = None
    state: str = NO_ACCOUNT
    handed_in: bool = False


def accounts_for(record: Record, name: str) -> dict[str, str]:
    """By paper, the account of its student, if they are in the hub's class."""
    on_hub = {alias.student: alias.key for alias in record.aliases if alias.system == HUB}
    staff, found = record.note(STAFF) or (), {}
    for student, paper in own_papers(record, name).items():
        if student in on_hub and record.students[student].role != LEFT:
            found[paper] = on_hub[student]
        elif paper.lower() in staff:  # Who may try the exam out.
            found[paper] = paper.lower()
    return found


def seating(record: Record, name: str) -> list[Place]:
    """Who gets a paper, and when. It changes nothing."""
    sittings, moment, places = timetable(record, name), now(), []
    accounts, done = accounts_for(record, name), senders(record.course, name)
    for student, paper in own_papers(record, name).items():
        label, account = record.students[student].label, accounts.get(paper, "")
        if its := sittings.get(account):
            state = OVER if its.is_over(moment) else OPEN if its.is_open(moment) else WAITING
            places.append(Place(label, account, its.starts, its.ends, state, account in done))
        else:
            places.append(Place(label, None))
    return places


def summary(record: Record, name: str, places: list[Place]) -> Outcome:
    """A sentence about an exam's seating, and its students under headings."""
    zone = load_term(record.course.root).zone
    titles = {
        WAITING: "Will get a paper",
        OPEN: "Sitting it now",
        OVER: "Finished",
        NO_ACCOUNT: NO_PAPER,
    }
    lines: dict[str, list[str]] = {state: [] for state in titles}
    for place in places:
        times = {"from": place.state == WAITING and place.starts, "until": place.ends}
        said = [f"{word} {written(when, zone)}" for word, when in times.items() if when]
        if place.state == OVER:
            said = ["handed in" if place.handed_in else "handed nothing in"]
        lines[place.state].append(", ".join([place.student, *said]))
    sentence = f"{name} is open to {counted(len(lines[OPEN]), 'student')}."
    if any(place.state == WAITING and place.starts for place in places):
        sentence += " It opens and closes by itself, at the times below."
    return Outcome([sentence], {titles[state]: found for state, found in lines.items()})


def open_exam(record: Record, name: str, again: bool = False) -> list[Place]:
    """Hand out an exam that has no clock, or take back a close.

    Those who have handed in stay shut out, unless it is opened `again`.
    """
    with changing(record) as outbound:
        moment, done = now(), () if again else senders(record.course, name)
        opened = {
            account: replace(its, opened=moment, closed=None)
            for account, its in timetable(record, name).items()
            if not its.starts or (its.closed and account not in done)
        }
        follow(record, outbound, name, opened)
    return seating(record, name)


def close_exam(record: Record, name: str) -> list[Place]:
    """End the exam, except for those who have time of their own, and wait for the saved papers."""
    with changing(record) as outbound:
        moment, sittings = now(), timetable(record, name).items()
        closed = {
            account: replace(its, closed=its.closed or moment)
            for account, its in sittings
            if its.is_open(moment)
        }
        after = follow(record, outbound, name, closed)
    due = [outbound / name / PAPERS / a for a, its in after.items() if its.is_over(now())]
    deadline = time.monotonic() + TAKING_IN_SECONDS
    while any(paper.exists() for paper in due):
        if time.monotonic() > deadline:
            raise Refusal(
                f"{name} is closed, but the saved papers are not all taken in yet. If the hub is "
                "stopped, start it, and it takes them in. Then collect."
            )
        time.sleep(0.2)
    return seating(record, name)


def timetable(
    record: Record, name: str, changes: dict[str, Sitting] | None = None
) -> dict[str, Sitting]:
    """By account, each sitting as the record, and any opening or closing by hand, now have it."""
    if not is_exam(record.course.root, name):
        return {}
    outbound, term = exchange_of(record.course) / "outbound", load_term(record.course.root)
    from autograder.hub.machine import account as unix_account  # Only Linux gets this far.

    exam = read_record(exam_folder(record.course.root, name))
    usual, timed = class_window(record, name), windows(record, name)
    granted, accounts, found = allowances_of(record, term, name), accounts_for(record, name), {}
    for student, paper in own_papers(record, name).items():
        if not (account := accounts.get(paper)) or not unix_account(account):
            continue
        identity = " ".join([exam["code"], paper, *exam["questions"]])
        its = (changes or {}).get(account) or sittings_of(outbound, account).get(name)
        if not its:  # An earlier version may have opened the exam.
            is_out = (outbound / name / PAPERS / account).exists()
            its = Sitting(identity, opened=now() if is_out else None)
        elif its.paper != identity:
            its = Sitting(identity, has_old_copy=True)
        if window := timed.get(student):
            closed = its.closed if its.closed and its.closed >= window.start else None
            has_own_time = window != usual and student in granted
            ends = window.end if has_own_time or not closed else min(window.end, closed)
            its = replace(its, starts=window.start, ends=ends, closed=closed)
        elif its.closed:
            due = record.schedule(name).due or its.closed
            deadline = deadline_of(due, granted.get(student, ()), term.zone)
            # A close after the due time must not make late what was saved before it.
            ends = max(deadline.later, default=min(due, its.closed))
            its = replace(its, starts=its.opened, ends=ends)
        else:
            its = replace(its, starts=its.opened, ends=None)
        found[account] = _ended_by_restore(its)
    return found


def _ended_by_restore(its: Sitting) -> Sitting:
    """A backup cannot know of a later close, so a restore ends each sitting that has begun."""
    if not (its.starts and (note := this_site().restored).exists()):
        return its
    restored = datetime.fromisoformat(note.read_text())
    if max(its.starts, its.opened or its.starts) > restored or its.is_over(restored):
        return its
    return replace(its, ends=restored, closed=its.closed or restored)


def follow(
    record: Record, outbound: Path, name: str, changes: dict[str, Sitting] | None = None
) -> dict[str, Sitting]:
    """Make the exchange match the timetable, inside `changing`.

    A paper whose time is over stays until the clock has taken in the student's copy.
    """
    sittings, moment = timetable(record, name, changes), now()
    papers = {account: paper for paper, account in accounts_for(record, name).items()}
    folder = outbound / name / PAPERS
    if any(its.is_open(moment) and not (folder / a).exists() for a, its in sittings.items()):
        print_times(record, name)  # Extra time may have been typed into term.toml.
    for account in {path.name for path in outbound.glob(f"{SITTINGS}/[!.]*")} | sittings.keys():
        stored = sittings_of(outbound, account).get(name)
        its = sittings.get(account) or (stored and Sitting(stored.paper))
        if not its or not (stored or its.starts):
            continue
        if its != stored:
            _store(outbound / SITTINGS / account, name, its)
        if its.is_open(moment) and not its.has_old_copy:
            _hand_out(paper_folder(record.course.root, name, papers[account]), folder / account)
        elif its.has_old_copy or not its.is_over(moment):
            shutil.rmtree(folder / account, ignore_errors=True)
    if folder.exists() and not (any(folder.iterdir()) and is_exam(record.course.root, name)):
        shutil.rmtree(folder.parent)
    return sittings


@contextmanager
def changing(record: Record) -> Iterator[Path]:
    """The folder of what is released, which no other process changes meanwhile."""
    outbound = exchange_of(record.course) / "outbound"
    _make_unlistable(outbound / SITTINGS)
    with FileLock(outbound / SITTINGS / ".lock", mode=0o600):
        yield outbound


def _store(folder: Path, name: str, sitting: Sitting) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    _open_only_to(folder, folder.name)
    write_whole(folder / f"{name}.json", json.dumps(asdict(sitting), default=str).encode())
    (folder / f"{name}.json").chmod(0o644)
    os.utime(folder.parent)  # The clock watches this.


def _hand_out(paper: Path, target: Path) -> None:
    if target.exists():
        return
    _make_unlistable(target.parent)
    target.parents[1].chmod(0o755)
    with tempfile.TemporaryDirectory(dir=target.parent) as closed:
        copy = Path(shutil.copytree(paper, Path(closed, target.name)))
        for path in copy.rglob("*"):
            path.chmod(0o755 if path.is_dir() else 0o644)
        _open_only_to(copy, target.name)
        copy.rename(target)


def _make_unlistable(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o711)


def _open_only_to(folder: Path, account: str) -> None:
    """Let one user in besides the owner. An access control list does that without root."""
    import pwd

    anyone, allowed = 0xFFFFFFFF, 0o5
    owner, user, group, mask, others = 0x01, 0x02, 0x04, 0x10, 0x20  # See acl(5).
    entries = [
        (owner, 0o7, anyone),
        (user, allowed, pwd.getpwnam(account).pw_uid),
        (group, 0, anyone),
        (mask, allowed, anyone),
        (others, 0, anyone),
    ]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(folder, ACL, acl)
    except OSError as error:
        if error.errno != errno.EOPNOTSUPP:
            raise
        raise Refusal(
            "The exchange is on a file system without access control lists, so papers could not "
            "be kept private: put the hub on ext4, XFS or Btrfs."
        ) from None
