"""The record of a class: each fact once, and the changes that touch several."""

import secrets
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter
from pathlib import Path
from typing import Any

from autograder.course_folder import Course
from autograder.edition import chapter_of
from autograder.errors import Refusal
from autograder.files import TIMESTAMP, files_in
from autograder.record.places import HISTORY, Place, Places
from autograder.record.store import Store, Table
from autograder.rules.facts import (
    FOLDER,
    GRADESCOPE,
    MOODLE,
    TEAM,
    Alias,
    Allowance,
    Attempt,
    Schedule,
    Seat,
    Student,
    WorksheetTime,
)
from autograder.rules.lateness import in_order
from autograder.rules.marks import Item, Mark, Ruling
from autograder.rules.names import id_key, words_of
from autograder.term import rename_in_settings
from autograder.times import timestamp_text

FILE = "record.db"
FORMER_NAMES = "former names"
"""The note of what each renamed assignment is now called. A hub has work under the old name."""


@dataclass(frozen=True)
class Note:
    """Something that the record keeps about itself."""

    name: str
    value: Any


@dataclass(frozen=True)
class Event:
    """A collect, or the taking in of a gradebook file, which has no assignment."""

    id: int
    assignment: str
    description: str
    time: datetime
    sheet: str
    work: str
    """Digests of its attempts, and above it of its gradebook, by which a repeat is known."""
    joins: tuple[int, ...]
    """The links that the matcher made because of it."""
    facts: str
    """Packed: each fact that its files gave, as the record had it before and as they have it."""


@dataclass(frozen=True)
class Link:
    """A decision that a student is someone whom the record also has. It can be taken back."""

    id: int
    student: str
    is_typed: bool
    facts: str
    """Packed: each fact that it changed, before and after."""


@dataclass(frozen=True)
class Uncopied:
    """Work whose grade nbgrader's tables are yet to be given. "" stands for all."""

    assignment: str
    student: str


@dataclass(frozen=True)
class Claim:
    """A marker's hold on a pile of answers, which lapses unless it is renewed."""

    assignment: str
    pile: str
    holder: str
    marker: str
    until: float


class Record:
    """Read its tables freely. Change them inside `writing`."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.store = store = Store(course.root / FILE, course.is_shared)
        self.students = Table(store, Student, "id", _student_headings)
        self.aliases = Table(store, Alias, "system key student assignment", _alias_headings)
        self.attempts = Table(store, Attempt, "id", _attempt_headings)
        self.allowances = Table(store, Allowance, "assignment student by", _by_either)
        self.times = Table(store, WorksheetTime, "assignment student stamp group", _by_either)
        self.seats = Table(store, Seat, "assignment student", _by_either)
        self.schedules = Table(store, Schedule, "assignment")
        self.marks = Table(store, Mark, "assignment student notebook cell answer", _mark_headings)
        self.items = Table(store, Item, "id", lambda item: [item.assignment, item.question])
        self.rulings = Table(store, Ruling, "question is_gift", lambda r: [r.assignment])
        self.claims = Table(store, Claim, "assignment pile")
        self.events = Table(store, Event, "id", is_watched=False)
        self.links = Table(store, Link, "id")
        self.notes = Table(store, Note, "name", is_watched=False)
        self.uncopied = Table(store, Uncopied, "assignment student")
        self.places = Places(store, course)
        self.last_graded: dict[tuple[str, str], Any] = {}
        """By assignment and owner: the facts that were last graded, and the grade they gave."""

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, after which each attempt's folder is moved to where it now belongs.

        It may be nested.
        """
        if self.store.db.in_transaction:
            yield
            return
        self.finish_moves()
        with self.store.transaction():
            if not self.note("id"):
                self.notes.put(Note("id", secrets.token_hex(8)))
            yield
            self._follow_changes()
        self.finish_moves()

    @contextmanager
    def linking(self, student: str, is_typed: bool) -> Iterator[None]:
        """Keep the block's changes as one of the `links`. It needs `writing`."""
        start = len(self.store.changes)
        yield
        changes = [
            c for c in self.store.changes[start:] if not isinstance(c[0] or c[1], Note | Link)
        ]
        if changes:
            self.links.put(Link(self.next_id("link"), student, is_typed, self.store.pack(changes)))

    def close(self) -> None:
        self.store.db.close()
        self.store.back_up()

    def finish_moves(self) -> None:
        """Make the moves that are planned, which a killed run may have left."""
        self.store.refresh()
        while len(self.places.moves):
            with self.store.transaction():
                self.places.make_moves()

    def note(self, name: str) -> Any:
        found = self.notes.get(name)
        return found.value if found else None

    def next_id(self, kind: str) -> int:
        """A number that no fact of this kind has ever had."""
        return self.notes.put(Note(f"last {kind}", (self.note(f"last {kind}") or 0) + 1)).value

    def find(self, typed: str) -> list[Student]:
        """Whom an instructor may mean by a folder, login, id, email address or full name."""
        typed, key = typed.strip(), id_key(typed.strip())
        if found := self.students.under(("folder", typed)):
            return found
        for heading in ((FOLDER, typed), ("key", key), ("mailbox", key), ("name", words_of(typed))):
            ids = {alias.student for alias in self.aliases.under(heading)}
            if ids := ids | {student.id for student in self.students.under(heading)}:
                return [self.students[each] for each in sorted(ids)]
        return []

    def joined_to(self, student: str) -> str:
        """The id that a student has now, which is another's if the two were made one."""
        found = () if self.students.get(student) else self.aliases.under((FOLDER, student))
        return next((alias.student for alias in found), student)

    def linked(self) -> set[str]:
        """The students of whom the instructor has typed a link."""
        return {self.joined_to(link.student) for link in self.links if link.is_typed}

    def in_folder(self, folder: str) -> Student | None:
        """The student whose folder has just this name."""
        return next(iter(self.students.under(("folder", folder))), None)

    def teams(self, assignment: str, student: str) -> list[str]:
        """The keys of the student's Moodle groups: the instructor's choice, or any worksheet's."""
        theirs = self.aliases.under(student)
        found = [a for a in theirs if (a.system, a.assignment) == (TEAM, assignment)]
        return sorted(alias.key for alias in [a for a in found if a.by] or found)

    def shown_in(self, assignment: str, team: str) -> tuple[str, ...]:
        """The students whom any worksheet has in the Moodle group with this key."""
        found = self.aliases.under((TEAM, team))
        return tuple(sorted(alias.student for alias in found if alias.assignment == assignment))

    def partners(self, assignment: str, student: str) -> set[str]:
        """Those who are in a student's Moodle group, or handed in with them on Gradescope."""
        teams, theirs = self.teams(assignment, student), self.attempts_at(assignment, student)
        shown = {other for team in teams for other in self.shown_in(assignment, team)}
        shared = (self.attempts.under(key) for each in theirs for key in _submission(each))
        found = {attempt.owner for attempts in shared for attempt in attempts}
        return found.union(s for s in shown if {*teams} & {*self.teams(assignment, s)}) - {student}

    def uncollected(self, assignment: str, student: str) -> str:
        """The stamp of a worksheet's newest hand-in from a student of whom none was collected."""
        theirs, teams = ("student", student), self.teams(assignment, student) or [""]
        times = (t for t in self.times.under(theirs) if t.assignment == assignment)
        if not (stamp := max((time.stamp for time in times if time.group in teams), default="")):
            return ""
        ids = {alias.key for alias in self.aliases.under(theirs) if alias.assignment == assignment}
        is_settled = any(  # The instructor may have moved what they sent to another's folder.
            student in _people_of(attempt) or (attempt.user in ids and not attempt.members)
            for attempt in self.attempts.under(assignment)
            if self._stands_for(attempt, stamp)
        )
        return "" if is_settled else stamp

    def _stands_for(self, attempt: Attempt, stamp: str) -> bool:
        """Whether an attempt may be the hand-in of this time, or else has a `newer` to show it."""
        is_removed = self.places[attempt.id].is_missing
        if attempt.answered == stamp:
            return True
        if attempt.lms == MOODLE:
            return not is_removed or (attempt.stamp or stamp) >= stamp
        return not (is_removed or attempt.discarded)

    def has_only_marks(self, student: Student) -> bool:
        """Whether an undo took someone out of the class, and they are kept only for their marks."""
        theirs = "student", student.id
        if student.listed or not student.stand_in or not self.marks.under(theirs):
            return False
        return not (self.attempts.under(theirs) or self.seats.under(theirs))

    def rename_folder(self, student: Student, folder: str) -> Student:
        """Give a student's folder another name. The old one still finds them."""
        self.aliases.put(Alias(FOLDER, student.folder, student.id))
        return self.students.put(replace(student, folder=folder))

    def merge(self, student: str, into: str) -> None:
        """Make two students one."""
        for table in (self.aliases, self.allowances, self.seats, self.marks, self.times):
            _hand_over(table, table.under(("student", student)), into)
        for attempt in self.attempts.under(("student", student)):
            owner, *members = (into if s == student else s for s in _people_of(attempt))
            self.attempts.put(replace(attempt, owner=owner, members=tuple(dict.fromkeys(members))))
        gone, kept = self.students[student], self.students[into]
        for name in {gone.id, gone.folder}:
            self.aliases.put(Alias(FOLDER, name, into))
        known = ("name", "email", "first_name", "last_name", "listed")
        filled: dict[str, Any] = {n: getattr(kept, n) or getattr(gone, n) for n in known}
        self.students.put(replace(kept, **filled))
        self.students.remove(gone)

    def move_work(self, attempt: Attempt, into: str) -> None:
        """Make an attempt, the others from its sender, and their marks another student's.

        Each of the two keeps their ids, exam paper, extension and excusal.
        """
        whose, sender = (attempt.assignment, attempt.owner), attrgetter("lms", "user", "name")
        staying = {a.id for a in self.attempts_at(*whose) if sender(a) != sender(attempt)}
        for each in self.attempts.under(whose):
            if each.id not in staying:
                self.attempts.put(replace(each, owner=into))
        _hand_over(
            self.marks, [m for m in self.marks.under(whose) if m.attempt not in staying], into
        )

    def rename_assignment(self, old: str, new: str) -> None:
        """Carry every fact about an assignment over to its new name, which keeps what it has."""
        owners = {self.students[attempt.owner].folder for attempt in self.attempts.under(old)}
        have_most_moved = 2 * len(owners.intersection(self.course.students(new))) > len(owners)
        own = {field: value for field, value in vars(self.schedule(new)).items() if value}
        schedule = replace(self.schedule(old), **own)

        def renamed(fact: Any) -> Any:
            if isinstance(fact, Event | Link):
                pairs = ((renamed(a), renamed(b)) for a, b in self.store.unpack(fact.facts))
                fact = replace(fact, facts=self.store.pack(pairs))
            is_old = getattr(fact, "assignment", None) == old
            return replace(fact, assignment=new) if is_old else fact

        for table in self.store.tables.values():
            for fact in table:
                if (changed := renamed(fact)) != fact:
                    table.remove(fact)
                    table.put(changed)
        if have_most_moved:  # Or else collect lists the hub's work for `old`.
            former = (self.note(FORMER_NAMES) or {}) | {old: old}
            former |= {name: new for name in former if former[name] == old}
            self.notes.put(Note(FORMER_NAMES, former))
        for resit in [each for each in self.schedules if each.resit_of == old]:
            self.schedules.put(replace(resit, resit_of=new))
        # An assignment and the class's own copy of it keep these under the assignment's name.
        self.schedules.put(schedule)
        for allowance in self.allowances.under(chapter_of(old)):
            self.allowances.put(replace(allowance, assignment=new))
        for name in (chapter_of(old), old):
            rename_in_settings(self.course.root, name, chapter_of(new))

    def attempts_at(self, assignment: str, owner: str | None = None) -> list[Attempt]:
        """The class's attempts, or one owner's, except those whose folders have been removed."""
        found = self.attempts.under(assignment if owner is None else (assignment, owner))
        return [attempt for attempt in found if not self.places[attempt.id].is_missing]

    def latest_times(self) -> dict[tuple[str, str], datetime | None]:
        """When the work in each folder of submitted/ came, by assignment and student's folder."""
        there = (p for p in self.places if not p.is_missing and HISTORY not in p.folder)
        latest = filter(None, (self.attempts.get(place.attempt) for place in there))
        return {(a.assignment, self.students[a.owner].folder): a.time for a in latest}

    def add_attempt(self, attempt: Attempt, files: Mapping[tuple[str, ...], bytes]) -> Attempt:
        """Give an attempt its id, and keep its files, which are by the parts of their paths."""
        attempt = self.attempts.put(replace(attempt, id=self.next_id("attempt")))
        if attempt.time:
            files = {**files, (TIMESTAMP,): timestamp_text(attempt.time)}
        self.places.receive(attempt.id, files)
        return attempt

    def folder_of(self, attempt: Attempt) -> Path:
        return self.course.root / self.places[attempt.id].folder

    def files_of(self, attempt: Attempt) -> dict[str, Path]:
        """What an attempt holds, by relative name."""
        folder = self.folder_of(attempt)
        return files_in(folder, self.course.ignore) if folder.is_dir() else {}

    def graded_copy(self, attempt: Attempt) -> Path:
        """The folder of its repaired notebooks, with their outputs."""
        return self.course.root / self.places[attempt.id].graded

    def paper_of(self, assignment: str, student: str) -> str | None:
        """The id of the student's paper, if this is an exam and they have one."""
        seat = self.seats.get((assignment, student))
        return seat.paper if seat else None

    def schedule(self, assignment: str) -> Schedule:
        """An assignment shares its schedule with the class's own copy of it."""
        name = chapter_of(assignment)
        return self.schedules.get(name) or Schedule(name)

    def undo(self, link: Link) -> None:
        """Put back what a link changed, except for what has changed again since."""
        for before, after in reversed(self.store.unpack(link.facts)):
            table = self.store.tables[type(before or after).__name__]
            present = table.get(table.key_of(before or after))
            if present == after:
                table.put(before) if before else table.remove(after)
            elif before and present and after:
                own = {n: v for n, v in vars(before).items() if vars(present)[n] == vars(after)[n]}
                table.put(replace(present, **own))
        in_use = {student for attempt in self.attempts for student in _people_of(attempt)}
        in_use |= {fact.student for table in (self.aliases, self.seats) for fact in table}
        if lost := next((s for s in in_use if not self.students.get(s)), None):
            raise Refusal(f"That cannot be undone, since {lost} has been linked to another since.")
        self.links.remove(link)

    def _follow_changes(self) -> None:
        """Note which grades nbgrader must be given, and plan the folders' moves."""
        hand_ins, gone = set(), []
        for before, after in list(self.store.changes):
            for fact in filter(None, (before, after)):
                if isinstance(fact, Attempt):
                    hand_ins.add((fact.assignment, fact.owner))
                    if _submission(fact):  # Its owner's extension may hold for others.
                        self.uncopied.put(Uncopied(fact.assignment, ""))
                elif isinstance(fact, Mark | Seat | Alias):  # term.toml may use an alias.
                    self.uncopied.put(Uncopied(fact.assignment, fact.student))
                elif isinstance(fact, Allowance | Schedule | Item | Ruling):
                    self.uncopied.put(Uncopied(chapter_of(fact.assignment), ""))
                elif isinstance(fact, Student):
                    self.uncopied.put(Uncopied("", fact.id))
                    if before and after and before.folder != after.folder:
                        theirs = self.attempts.under(("owner", fact.id))
                        hand_ins |= {(attempt.assignment, fact.id) for attempt in theirs}
            if isinstance(after, Place) and before and before.is_missing and not after.is_missing:
                hand_ins.add(attrgetter("assignment", "owner")(self.attempts[after.attempt]))
            if isinstance(before, Attempt) and not self.attempts.get(before.id):
                gone.append(before.id)
        ordered = {}
        for assignment, owner in sorted(hand_ins):
            self.uncopied.put(Uncopied(assignment, owner))
            if attempts := in_order(self.attempts_at(assignment, owner)):
                ordered[self.students[owner].folder, assignment] = [a.id for a in attempts]
        self.places.arrange(ordered, [id_ for id_ in set(gone) if not self.places[id_].is_missing])


def _hand_over(table: Table[Any], facts: list[Any], student: str) -> None:
    """Make these facts another student's, where that one has none of their own."""
    for fact in facts:
        table.remove(fact)
        moved = replace(fact, student=student)
        table.put(table.get(table.key_of(moved)) or moved)


def _people_of(attempt: Attempt) -> tuple[str, ...]:
    return attempt.owner, *attempt.members


def _student_headings(student: Student) -> Iterator[Hashable]:
    yield from (("id", student.id), ("folder", student.folder))
    yield from (("taken", name.casefold()) for name in (student.id, student.folder))
    yield from _login_headings(student.folder)
    yield from _login_headings(student.email) if student.email else ()
    if words := words_of(student.name):
        yield "name", words


def _alias_headings(alias: Alias) -> Iterator[Hashable]:
    yield from (alias.student, ("student", alias.student), (alias.system, alias.key))
    yield from () if alias.assignment else _login_headings(alias.key)


def _login_headings(login: str) -> list[Hashable]:
    key = id_key(login)
    return [("key", key), ("mailbox", key.partition("@")[0])]


def _attempt_headings(attempt: Attempt) -> list[Hashable]:
    owned = [attempt.assignment, (attempt.assignment, attempt.owner), ("owner", attempt.owner)]
    sender = attempt.assignment, attempt.lms, attempt.user, attempt.name
    people = (("student", student) for student in _people_of(attempt))
    return [*owned, sender, *people, *_submission(attempt)]


def _submission(attempt: Attempt) -> list[Hashable]:
    """The heading that a Gradescope group's attempts share, if this one is surely its owner's."""
    is_sure = (
        attempt.lms == GRADESCOPE and attempt.stamp and not (attempt.discarded or attempt.fault)
    )
    return [(attempt.assignment, attempt.stamp, attempt.digest)] if is_sure else []


def _mark_headings(mark: Mark) -> list[Hashable]:
    return [(mark.assignment, mark.student), ("student", mark.student), mark.question]


def _by_either(fact: Any) -> list[Hashable]:
    return [fact.assignment, ("student", fact.student)]
