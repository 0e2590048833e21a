"""Who handed an assignment in, when, and against which deadline. Scores play no part here."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache, cached_property

from nbgrader import api

from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.gradebook.lateness import (
    MARKED_LATE,
    Deadline,
    Penalties,
    deadline_of,
)
from autograder.gradebook.students import aliases_of, name_students, read_enrolled
from autograder.lms.attempts import MOODLE
from autograder.lms.class_list import class_list_for, is_for, receipts_of, remember, rows_of
from autograder.lms.dates import read_date
from autograder.lms.history import EarlierAttempt, earlier_attempts, time_of
from autograder.lms.matching import Rows, id_key, match_people, words_of
from autograder.lms.receipts import Receipt, known_students, load_receipt
from autograder.lms.sheet import Person, Sheet
from autograder.term import EXCUSED, FILE, Extension, load_term


@dataclass
class HandIn:
    """One student's latest attempt, or their lack of one."""

    student: str
    name: str
    receipt: Receipt | None = None
    rows: list[Person] = field(default_factory=list)
    deadline: Deadline = Deadline(None)
    excused: bool = False
    excused_members: frozenset[str] = frozenset()
    seconds_late: float | None = None
    facts: list[Person] = field(default_factory=list)
    """`rows`, as the assignment's remembered class list has them."""
    known_as: set[object] = field(default_factory=set)


class HandIns:
    """A class's, on one assignment. With `only`, one student's."""

    def __init__(
        self,
        course: Course,
        gradebook: api.Gradebook,
        assignment: str,
        sheet: Sheet | None = None,
        only: str | None = None,
    ) -> None:
        self.course, self.assignment = course, assignment
        self._term = load_term(course.root)
        for name in self._term.extensions.keys() - {assignment}:
            if not course.source(name).is_dir():
                raise Refusal(f"{FILE} has extensions for {name}, which is not an assignment.")
        self.penalties = Penalties(course, self._term)
        self.due, self._in_nbgrader = _due_and_extensions(gradebook, assignment)

        if only:
            receipts = {only: load_receipt(course, assignment, only)}
        else:
            receipts = receipts_of(course, assignment)
        self._enrolled = read_enrolled(gradebook)
        self._aliases = aliases_of(self._enrolled)
        if sheet and not only and is_for(sheet, receipts):
            remember(course, assignment, sheet, receipts, self._aliases)
            name_students(gradebook, receipts, rows_of(sheet, receipts, self._aliases))
        self._listed = class_list_for(course, assignment)
        self._remembered = {p.user: p for p in self._listed.people} if self._listed else {}

        shown: Rows | None = sheet or self._listed
        rows = rows_of(shown, receipts, self._aliases) if shown else {}
        facts = rows_of(self._listed, receipts, self._aliases) if self._listed else {}
        self.present = [
            self._hand_in(student, receipt, rows.get(student, []), facts.get(student, []))
            for student, receipt in receipts.items()
        ]
        self._shown, self._only = shown, only
        for hand_in in self.present:
            self._set_deadline(hand_in)
            time = time_of(course, assignment, hand_in.student)
            hand_in.seconds_late = self._seconds_late(hand_in, time, hand_in.receipt, latest=True)

    @cached_property
    def absent(self) -> list[HandIn]:
        """Those on the class list, or without one, those who are known from other assignments."""
        found = [] if self._only else self._absent()
        for hand_in in found:
            self._set_deadline(hand_in)
        return found

    @property
    def has_class_list(self) -> bool:
        return bool(self._shown) or any(
            person.aliases or (person.name and not self._known.get(student))
            for student, person in self._enrolled.items()
        )

    def named(self, typed: str) -> list[str]:
        """Whom an instructor may mean by a folder, login, email address or full name."""
        return [h.student for h in (*self.present, *self.absent) if self._means(typed, h)]

    def same_person(self, typed: str, other: str) -> bool:
        """Whether two names mean one student. The members of a group share a folder."""
        meant = [
            [
                (h.student, _members(name, h))
                for h in (*self.present, *self.absent)
                if self._means(name, h)
            ]
            for name in (typed, other)
        ]
        return typed == other or bool(meant[0] and meant[0] == meant[1])

    def _means(self, typed: str, hand_in: HandIn) -> bool:
        if typed in self._enrolled and self.course.submitted(self.assignment, typed).is_dir():
            return typed == hand_in.student  # Another's login may be the same.
        return not hand_in.known_as.isdisjoint(_keys_of(typed))

    @cached_property
    def _known(self) -> dict[str, Receipt | None]:
        return dict.fromkeys(self._enrolled) | known_students(self.course)

    def earlier(self, hand_in: HandIn) -> list[tuple[EarlierAttempt, float | None]]:
        """The attempts that may count in place of a late one, with how late each was.

        They are the last that came on time, and any that came after that.
        """
        found = []
        if self.penalties.may_be_late(hand_in.seconds_late):
            for attempt in reversed(
                earlier_attempts(self.course, self.assignment, hand_in.student)
            ):
                found.append((attempt, self._seconds_late(hand_in, attempt.time, attempt.receipt)))
                if found[-1][1] is not None and not self.penalties.may_be_late(found[-1][1]):
                    break
        return found[::-1]

    def warnings(self) -> dict[str, list[str]]:
        """Where the late policy could not do what the instructor will have meant."""
        charges, assignment = self.penalties.charges, self.assignment
        cost = "counted as one day" if self.penalties.is_late(MARKED_LATE) else "not penalised"
        counts_days = self.penalties.rate() or not self.penalties.is_late(MARKED_LATE)
        named = {typed: self.named(typed) for typed in self._typed}
        untimed = charges and not self.due and all(h.seconds_late is None for h in self.present)
        return {
            "No due date, so no late penalty": [f"descent term due {assignment} TIME"] * untimed,
            f"Canvas does not say how late, so {cost}; give the time with `descent term time`": [
                h.student
                for h in self.present
                if charges and counts_days and h.seconds_late == MARKED_LATE
            ],
            "Extensions that name no one": [t for t, found in named.items() if not found],
            "Extensions that name more than one student, who all have them": [
                f"{typed}: {', '.join(found)}" for typed, found in named.items() if found[1:]
            ],
            "The worksheet has a later hand-in; collect a new download": [
                h.student for h in self.present if self._has_later(h)
            ],
        }

    @property
    def _typed(self) -> dict[str, Extension]:
        return self._term.extensions.get(self.assignment, {})

    def _hand_in(
        self, student: str, receipt: Receipt | None, rows: list[Person], facts: list[Person]
    ) -> HandIn:
        enrolled = self._enrolled.get(student)
        is_group = receipt and receipt.lms == MOODLE and rows and rows[0].group
        listed = "" if is_group or not rows else rows[0].name
        names = (listed, enrolled and enrolled.name, receipt and receipt.name)
        name = next((n for n in names if n and n.isprintable()), student)

        logins = [*self._aliases.get(student, ()), *(i for p in facts for i in p.logins)]
        logins += [p.user for p in facts if self._listed and self._listed.lms != MOODLE]
        logins += [receipt.user] if receipt and receipt.lms != MOODLE else []
        known_as = _known_as([name, *(p.name for p in facts)], [student, *logins])
        return HandIn(student, name, receipt, rows, facts=facts, known_as=known_as)

    def _set_deadline(self, hand_in: HandIn) -> None:
        """A group has the longest extension that any of its members has."""
        granted = [e for typed, e in self._typed.items() if self._means(typed, hand_in)]
        in_lms = self._listed and any(p.user in self._listed.excused for p in hand_in.facts)
        hand_in.excused = len(hand_in.facts) < 2 and (EXCUSED in granted or bool(in_lms))
        excused = (typed for typed, e in self._typed.items() if e == EXCUSED)
        hand_in.excused_members = frozenset().union(
            *(_members(typed, hand_in) for typed in excused if self._means(typed, hand_in))
        )
        granted += filter(None, [self._in_nbgrader.get(hand_in.student)])
        for text in (text for person in hand_in.facts for text in person.extensions):
            if self.due and self.penalties.lms_time(text, hand_in.name):
                granted.append(read_date(text))
        hand_in.deadline = deadline_of(self.due, granted, self._term.zone)

    def _seconds_late(
        self, hand_in: HandIn, time: datetime | None, receipt: Receipt | None, latest: bool = False
    ) -> float | None:
        if not time and self.due:
            time = self.penalties.lms_time(
                self._in_worksheet(hand_in, receipt, latest), hand_in.name
            )
        return hand_in.deadline.seconds_late(time, receipt)

    def _in_worksheet(self, hand_in: HandIn, receipt: Receipt | None, latest: bool) -> str:
        if not self._listed:
            return ""
        if receipt:
            return self._listed.times.get(hand_in.student, {}).get(receipt.digests[-1], "")
        return next((p.handed_in for p in hand_in.facts if latest), "")

    def _has_later(self, hand_in: HandIn) -> bool:
        ours = self._in_worksheet(hand_in, hand_in.receipt, latest=True)
        return bool(ours) and any(p.handed_in > ours for p in hand_in.facts)

    def _absent(self) -> list[HandIn]:
        present = {hand_in.student for hand_in in self.present}
        others = {s: receipt for s, receipt in sorted(self._known.items()) if s not in present}
        if self._shown is None:
            return [self._hand_in(s, None, [], []) for s, r in others.items() if not r or r.lasting]
        matched = {person for hand_in in self.present for person in hand_in.rows}
        folders = {p: s for s, p in match_people(self._shown, others, self._aliases).items()}
        return [
            self._hand_in(folders.get(p, p.user), None, [p], [self._remembered.get(p.user, p)])
            for p in self._shown.people
            if p not in matched
        ]


def attempts_that_may_count(
    course: Course, gradebook: api.Gradebook, work: list[tuple[str, str]]
) -> dict[tuple[str, str], list[EarlierAttempt]]:
    """By assignment and student: the replaced attempts that must be graded too."""
    found = {}
    for name in {name for name, student in work if earlier_attempts(course, name, student)}:
        with suppress(Refusal):  # It need not hold up grading. Export will name it.
            hand_ins = HandIns(course, gradebook, name)
            for hand_in in hand_ins.present:
                found[name, hand_in.student] = [a for a, _ in hand_ins.earlier(hand_in)]
    return found


def _members(typed: str, hand_in: HandIn) -> frozenset[str]:
    """Those of a group whom a name means: one of them, or all, if it is the group's own."""
    group = hand_in.facts if len(hand_in.facts) > 1 else []
    named = [p for p in group if not _known_as([p.name], p.logins).isdisjoint(_keys_of(typed))]
    return frozenset(person.user for person in named or group)


def _known_as(names: Iterable[str], logins: Iterable[str]) -> set[object]:
    keys = [*map(id_key, logins)]
    return {*map(words_of, names), *keys, *(key.partition("@")[0] for key in keys)}


@cache
def _keys_of(typed: str) -> tuple[object, ...]:
    return id_key(typed), words_of(typed) or None


def _due_and_extensions(
    gradebook: api.Gradebook, assignment: str
) -> tuple[datetime | None, dict[str, timedelta]]:
    """Those that nbgrader keeps."""
    query, submission = gradebook.db.query, api.SubmittedAssignment
    due = query(api.Assignment.duedate).filter_by(name=assignment).scalar()
    granted = (
        query(submission.student_id, submission.extension)
        .join(api.Assignment, api.Assignment.id == submission.assignment_id)
        .filter(api.Assignment.name == assignment, submission.extension.is_not(None))
    )
    return due, dict(granted.all())
