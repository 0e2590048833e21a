"""The instructor's answer to the question of who someone is."""

from dataclasses import replace

from autograder.errors import Refusal
from autograder.intake.events import sayings_of
from autograder.intake.identity import ENTRY, PARTICIPANT, Identity, Key
from autograder.intake.names import NAMES
from autograder.intake.people import give_attempt, identity_of, part_sender, senders, settle
from autograder.intake.uploads import BLACKBOARD, BRIGHTSPACE, CANVAS, HUB, NUMBERED
from autograder.intake.worksheets import find_groups, find_times, team_key
from autograder.record.record import Link, Record
from autograder.rules.facts import (
    FOLDER,
    GROUP,
    INSTRUCTOR,
    LEFT,
    LOGIN,
    STUDENT,
    TEAM,
    UNASSIGNED,
    Alias,
    Student,
)
from autograder.rules.names import words_of
from autograder.term import load_term

FROM_A_ROW = (*NUMBERED, BLACKBOARD, UNASSIGNED)
"""The makers of the allowances that a gradebook file gives."""


def link(record: Record, student: Student, login: str, typed: str = "") -> Student:
    """Take the instructor's word that a student is the one with this login, address or folder.

    Their own folder says that they are no one else. That, or a link to another row, replaces the
    last link. `typed` is what the student was called, which may be a folder that has since gone.
    It also brings back a student who has left. A group's name says which group is theirs.
    """
    found = record.find(login)
    groups = [team_key(each.name) for each in found if each.role == GROUP]
    if student.listed and (groups or not found):
        if _choose_group(record, student, groups[0] if groups else team_key(login)):
            return student
        if groups:
            raise Refusal(f"No worksheet has {student.label} in {login}.")
    other = _meant(record, student, login)
    links = {
        each.student: each for each in sorted(record.links, key=lambda k: k.id) if each.is_typed
    }
    if student.role == LEFT and found == [student] and typed not in links:
        with record.writing():
            return record.students.put(replace(student, role=STUDENT, is_back=True))
    earlier = links.get(typed) or links.get(student.id)
    if earlier and student.listed and (other.listed if other else login == typed):
        with record.writing():
            part(record, student.id, earlier)
        student = record.students[earlier.student]
        other = _meant(record, student, login)
    if other and student.listed and other.listed and _are_two(record, student, other):
        raise Refusal(
            f"{student.label} and {other.label} are two students on the class's list. If one has "
            "the other's work, move it into the right folder of submitted/."
        )
    with record.writing(), record.linking(student.id, is_typed=True):
        kept = student
        for alias in record.aliases.under(student.id):
            if alias.system in (BRIGHTSPACE, ENTRY):  # No later namesake puts these in doubt.
                record.aliases.put(replace(alias, by=INSTRUCTOR))
        if other:
            _make_way(record, student, other)
            is_account = record.aliases.get((HUB, other.folder, other.id, ""))
            kept, gone = (other, student) if is_account or not other.stand_in else (student, other)
            named = other if other.listed or not student.name else student
            record.merge(gone.id, kept.id)
            names = {name: getattr(named, name) for name in NAMES}
            record.students.put(replace(record.students[kept.id], **names))
        if not other or other.folder != login:
            record.aliases.put(Alias(LOGIN, login, kept.id, by=INSTRUCTOR))
        (id_,) = settle(record, [Identity([Key(FOLDER, kept.folder)], kept.folder, stand_in=True)])
        find_times(record, load_term(record.course.root).zone, record.attempts)
    return record.students[id_]


def _make_way(record: Record, student: Student, row: Student) -> None:
    """Take from a namesake's row the Brightspace sender who got it as the last one left."""
    namesakes = [s for s in record.students.under(("name", words_of(row.name))) if s.listed]
    is_sender = any(alias.system == BRIGHTSPACE for alias in record.aliases.under(student.id))
    for alias in record.aliases.under(row.id) if is_sender and row.listed and namesakes[1:] else ():
        if alias.system == BRIGHTSPACE and not alias.by:
            part_sender(record, alias)


def _choose_group(record: Record, student: Student, key: str) -> bool:
    """Settle the assignments in which a student has several groups, or else correct the choice.

    Returns False if no worksheet has them in this one.
    """
    teams = [alias for alias in record.aliases.under(student.id) if alias.system == TEAM]
    names = {alias.assignment for alias in teams if alias.key == key}
    names = {name for name in names if record.teams(name, student.id)[1:]} or names
    with record.writing():
        for alias in (each for each in teams if each.assignment in names):
            record.aliases.put(replace(alias, by=INSTRUCTOR * (alias.key == key)))
        find_groups(record)
    return bool(names)


def part(record: Record, student: str, link: Link) -> None:
    """Undo a link. Logins, excusals, work and marks that have come since go to their owner."""
    before = {each.id for each in record.students}
    record.undo(link)
    for alias in record.aliases.under(student):
        named = () if alias.key.isdecimal() or alias.system == FOLDER else record.find(alias.key)
        for other in (each for each in named if each.id not in before):
            record.aliases.remove(alias)
            record.aliases.put(replace(alias, student=other.id))
    rows = [each.id for each in record.students if each.listed and each.id not in before]
    for granted in record.allowances.under(("student", student)) if rows else ():
        if granted.by in FROM_A_ROW and not record.students[student].listed:
            record.allowances.remove(granted)
            record.allowances.put(replace(granted, student=rows[0]))
    for attempt in record.attempts.under(("owner", student)):
        if (found := senders(record, attempt)) and student not in found:
            give_attempt(record, attempt, found[0])
    for mark in record.marks.under(("student", student)):
        if (marked := record.attempts.get(mark.attempt)) and marked.owner not in before:
            record.marks.put(replace(mark, student=marked.owner))


def _meant(record: Record, student: Student, login: str) -> Student | None:
    """The other student who has this login, if there is one."""
    found = record.find(login)
    others = [other for other in found if other.id != student.id]
    if others[1:]:
        folders = " or ".join(other.folder for other in others)
        raise Refusal(f"{login} could be {folders}; give their login or folder.")
    if not found and any(other.listed for other in record.students):
        raise Refusal(
            f"No one in the class is {login}. If {student.folder} is on no list, and is no one "
            f"else, run `descent term link {student.folder} {student.folder}`."
        )
    return others[0] if others else None


def _are_two(record: Record, one: Student, other: Student) -> bool:
    """Whether each has an id that no one has two of, work for one assignment or a row in a file."""
    ours, theirs = (identity_of(record, each) for each in (one, other))
    systems = [{(key.system, key.assignment) for key in each.keys} for each in (ours, theirs)]
    is_apart = any(system in (PARTICIPANT, CANVAS) for system, _ in systems[0] & systems[1])
    if is_apart or ours.work & theirs.work:
        return True
    events = () if LEFT in (one.role, other.role) else record.events  # An old account may stay.
    return any(
        all(each.id in said and said[each.id].said.listed for each in (one, other))
        for said in (sayings_of(record, event) for event in events)
    )
