"""The instructor's answer to the question of who someone is."""

from dataclasses import replace

from autograder.errors import Refusal
from autograder.intake.events import sayings_of
from autograder.intake.identity import HAND_IN, PARTICIPANT
from autograder.intake.names import names_of
from autograder.intake.people import give_attempt, identity_of, settle
from autograder.intake.senders import SENT, aliases_of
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
from autograder.rules.names import id_key
from autograder.term import load_term

FROM_A_ROW = (*NUMBERED, BLACKBOARD, UNASSIGNED)
"""The makers of the allowances that a gradebook file gives."""


def link(record: Record, student: Student, login: str, typed: str) -> None:
    """Take the instructor's word that a student is the one with this login, address or folder.

    Their own folder says that they are no one else. That, or a link to another row, replaces the
    last link. `typed` is what the student was called, which may be a folder that has since gone.
    It also brings back a student who has left. A group's name says which group is theirs.
    """
    found = record.find(login)
    groups = [team_key(each.name) for each in found if each.role == GROUP]
    if student.listed and (groups or not found):
        if _choose_group(record, student, groups[0] if groups else team_key(login)):
            return
        if groups:
            raise Refusal(f"No worksheet has {student.label} in {login}.")
    other = _meant(record, student, login)
    links = {
        each.student: each for each in sorted(record.links, key=lambda k: k.id) if each.is_typed
    }
    if student.role == LEFT and found == [student] and typed not in links:
        with record.writing():
            record.students.put(replace(student, role=STUDENT, is_back=True))
        return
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
        # The answer is about whoever is on no list, and not about what a name gave the other.
        kept, strays = student, [each for each in (student, other) if each and not each.listed]
        aliases = [a for each in strays or [student] for a in record.aliases.under(each.id)]
        for alias in (each for each in aliases if each.system in SENT):
            record.aliases.put(replace(alias, by=INSTRUCTOR))  # No namesake puts it in doubt.
        if other:
            is_account = record.aliases.get((HUB, other.folder, other.id, ""))
            is_hand_in = not student.listed and any(each.system == HAND_IN for each in aliases)
            gives_way = is_account or is_hand_in or not other.stand_in
            kept, gone = (other, student) if gives_way else (student, other)
            named = other if other.listed or not student.name else student
            record.merge(gone.id, kept.id)
            record.students.put(replace(record.students[kept.id], **names_of(named)))
        if not other or other.folder != login:
            record.aliases.put(Alias(LOGIN, login, kept.id, by=INSTRUCTOR))
        settle(record)
        find_times(record, load_term(record.course.root).zone, record.attempts)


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
        found = [alias.student for alias in aliases_of(record, attempt)]
        if found and student not in found:
            give_attempt(record, attempt, found[0])
    for mark in record.marks.under(("student", student)):
        if (marked := record.attempts.get(mark.attempt)) and marked.owner not in before:
            record.marks.remove(mark)
            record.marks.put(replace(mark, student=marked.owner))


def _meant(record: Record, student: Student, login: str) -> Student | None:
    """The other student who has this login, if there is one."""
    found = record.find(login)
    others = [other for other in found if other.id != student.id]
    for alias in record.aliases.under((LOGIN, id_key(login))) if others else ():
        if alias.student not in {student.id, *(each.id for each in others)} and not alias.by:
            raise Refusal(
                f"{login} is a name of {others[0].label}'s folder, but the login of "
                f"{record.students[alias.student].label}; give another of their ids."
            )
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
    """Whether each has an id that no one has two of, work in one download or a row in one file."""
    ours, theirs = (identity_of(record, each) for each in (one, other))
    systems = [{(key.system, key.assignment) for key in each.keys} for each in (ours, theirs)]
    if any(system in (PARTICIPANT, CANVAS, BRIGHTSPACE) for system, _ in systems[0] & systems[1]):
        return True
    if LEFT in (one.role, other.role):  # An old account may stay, and have an earlier hand-in.
        return False
    work = [record.attempts.under(("owner", each.id)) for each in (one, other)]
    downloads = [{(attempt.assignment, attempt.lms) for attempt in each} for each in work]
    is_asked = one.id in other.could_be or other.id in one.could_be  # A username may have changed.
    if downloads[0] & downloads[1] and not is_asked:
        return True
    return any(
        all(each.id in said and said[each.id].said.listed for each in (one, other))
        for said in (sayings_of(record, event) for event in record.events)
    )
