"""Undoing a collect, or the taking in of a gradebook file.

Each fact that its files gave becomes what it was before any file gave it, with what the other files
say of it. All that is worked out from facts is then worked out again.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from functools import reduce
from typing import Any

from autograder.errors import Refusal
from autograder.intake.class_list import GRADEBOOK, reread_times
from autograder.intake.events import Saying, sayings_of, subject
from autograder.intake.identity import HAND_IN
from autograder.intake.linking import part
from autograder.intake.names import names_of
from autograder.intake.people import settle
from autograder.intake.placing import doubt_members, keep_typed, part_additions, seen_again
from autograder.intake.senders import aliases_of
from autograder.intake.uploads import BRIGHTSPACE, HUB
from autograder.intake.worksheets import team_key
from autograder.listing import Outcome
from autograder.record.changes import moved_grades
from autograder.record.record import Event, Record
from autograder.rules.facts import (
    FOLDER,
    INSTRUCTOR,
    LEFT,
    LOGIN,
    STUDENT,
    TEAM,
    Alias,
    Attempt,
    Student,
)
from autograder.rules.names import id_key
from autograder.term import load_term


def undo_collect(record: Record, assignment: str, which: str = "") -> Outcome:
    """Undo the last collect, or the one with this number or file."""
    events = [e for e in record.events if e.assignment in (assignment, "")]
    events.sort(key=lambda event: event.id)
    if which:
        chosen = [e for e in events if which in (str(e.id), e.description.removeprefix(GRADEBOOK))]
    else:
        chosen = [event for event in events if event.assignment]
    if not chosen:
        others = ", ".join(f"{event.description} ({event.id})" for event in events)
        raise Refusal(
            f"{which or 'No work'} was {'not ' * bool(which)}collected for {assignment}"
            + (f"; it has {others}." if others else ", so there is nothing to undo.")
        )
    event = chosen[-1]
    with moved_grades(record) as moved, record.writing():
        record.events.remove(event)
        _part_joined(record, event)
        unlisted = _take_back(record, event)
        doubt_members(record, event.assignment)
        settle(record, reopened=unlisted)
        reread_times(record, load_term(record.course.root).zone)
    said = [f"Undid collecting {event.description}. Work that only it had is in submitted/.undone."]
    # The class's page keeps a gradebook to fill in, and would take in again all that it says.
    for kept in list(record.course.root.glob("reports/*/gradebook/*")):
        if kept.parts[-3] == assignment or event.description == GRADEBOOK + kept.name:
            kept.unlink()
            said.append(f"To have {kept.name} filled in for {kept.parts[-3]}, drop it again.")
    return Outcome(said, {"Grades that moved": moved})


def _part_joined(record: Record, event: Event) -> None:
    """Part those whom an event showed to be one student, unless a later list has that one."""
    links = [link for link in map(record.links.get, event.joins[::-1]) if link]
    later = [sayings_of(record, e) for e in record.events if links and e.id > event.id]
    for link in (each for each in links if record.students.get(each.student)):
        if not any(said[link.student].said.listed for said in later if link.student in said):
            part(record, link.student, link)


def _facts_without(
    record: Record, event: Event
) -> tuple[dict[Hashable, Any], dict[Hashable, Any], dict[Hashable, list[Any]]]:
    """By subject: what an event said, what there was before any file, and what the others say.

    The others answer from now on for what there was before.
    """
    ours, first, said = sayings_of(record, event), dict[Hashable, Any](), defaultdict(list)
    for each in sorted([event, *record.events], key=lambda each: each.id):
        theirs = ours if each is event else sayings_of(record, each)
        shared = theirs.keys() & ours.keys()
        first = {name: theirs[name].before for name in shared} | first
        if each is not event:
            for name in shared:
                said[name].append(theirs[name].said)
                theirs[name] = Saying(first[name], theirs[name].said)
            record.events.put(replace(each, facts=record.store.pack(theirs.values())))
    return {name: saying.said for name, saying in ours.items()}, first, said


def _take_back(record: Record, event: Event) -> set[str]:
    """Leave each fact that an event gave as the other events give it.

    Returns the students who are now on no list, and whom no link or exam's seat holds together.
    """
    ours, first, said = _facts_without(record, event)
    only_ours = {name for name in ours if not (first[name] or said[name])}

    def has_only_ours(fact: Any) -> bool:
        return subject(record, fact) in only_ours

    for attempt in record.attempts.under(event.assignment):
        if (name := subject(record, attempt)) in ours and name not in only_ours:
            told = reduce(seen_again, said[name], first[name] or said[name][0])
            fields = {n: getattr(told, n) for n in ("stamp", "saved", "lms_says", "chosen_after")}
            record.attempts.put(replace(attempt, **fields))
    gone = [*filter(has_only_ours, record.attempts)]
    hand_ins = {a for each in gone for a in aliases_of(record, each) if a.system == HAND_IN}
    _remove_attempts(record, gone)
    for time in record.times:
        if (name := subject(record, time)) in only_ours:
            record.times.remove(time)
        elif name in ours:
            saved = max(each.saved for each in filter(None, [first[name], *said[name]]))
            record.times.put(replace(time, saved=saved))
    for granted in (a for a in record.allowances if subject(record, a) in ours):
        others = [*filter(None, [first[name := subject(record, granted)], *said[name]])]
        # One that the instructor has ended stays ended.
        if not others and (granted.excused or granted.until or granted.in_doubt):
            record.allowances.remove(granted)
        elif granted.excused and granted.column not in (a.column for a in others if a.excused):
            column = others[-1].column  # Only this file ended the doubt about that one.
            record.allowances.put(replace(granted, excused=False, in_doubt=True, column=column))
    brought = {a for a in record.aliases if (has_only_ours(a) or a in hand_ins) and not a.by}
    linked, unlisted = record.linked(), set()
    for alias in [each for each in brought if each.system == LOGIN and each.student in linked]:
        if record.aliases.get((FOLDER, alias.key, alias.student, "")):  # The link named this row.
            record.aliases.put(replace(alias, by=INSTRUCTOR))
            brought.remove(alias)
    _leave_groups(record, [alias for alias in brought if alias.system == TEAM])
    for student in record.students:
        aliases = brought.intersection(record.aliases.under(id_ := student.id))
        if id_ in ours or aliases:  # An id may have passed to a namesake since.
            told = ours.get(id_, Student(id_, ""))
            _restore(record, student, told, first.get(id_), said[id_], aliases)
            is_held = id_ in linked or record.seats.under(("student", id_))
            if student.listed and (now := record.students.get(id_)) and not (now.listed or is_held):
                unlisted.add(id_)
                for alias in aliases:  # The list's login was once their folder's name.
                    record.aliases.remove(Alias(FOLDER, alias.key, id_))
    return unlisted


def _remove_attempts(record: Record, attempts: list[Attempt]) -> None:
    """Remove attempts, whose files move to submitted/.undone, and bring back what they replaced."""
    for attempt in sorted(attempts, key=lambda each: each.id):  # Before any that mends it.
        keep_typed(record, attempt)
        record.attempts.remove(attempt)
    for attempt in attempts:
        if damaged := record.attempts.get(attempt.mends):
            record.attempts.put(replace(damaged, discarded=False))
        if attempt.lms == BRIGHTSPACE:
            part_additions(record, attempt)


def _leave_groups(record: Record, places: list[Alias]) -> None:
    """Take students out of Moodle groups. `settle` finds the members who remain."""
    for alias in places:
        record.aliases.remove(alias)
    groups = {(alias.assignment, alias.key) for alias in places}
    for attempt in record.attempts:
        if attempt.members and (attempt.assignment, team_key(attempt.name)) in groups:
            record.attempts.put(replace(attempt, members=()))
            record.students.put(replace(record.students[attempt.owner], role=STUDENT))


def _restore(
    record: Record,
    student: Student,
    ours: Student,
    first: Student | None,
    said: list[Student],
    brought: set[Alias],
) -> None:
    """Take back what one file said of a student, and the ids that only it `brought`.

    `first` is the student before any file had them, and `said` is what the other files say.
    """
    whose, aliases = ("student", student.id), record.aliases.under(student.id)
    kept = {a.system for a in aliases if a not in brought and not a.by} - {FOLDER}
    papers = {id_key(seat.paper) for seat in record.seats.under(whose)}
    is_new = not (first or kept)
    if is_new and not (record.attempts.under(whose) or papers or record.marks.under(whose)):
        for alias in aliases:
            record.aliases.remove(alias)
        return record.students.remove(student)
    for alias in () if is_new else brought:  # Whoever stays for their marks must be known again.
        if alias.key not in papers:
            record.aliases.remove(alias)
    sources = sorted(filter(None, [first, *said]), key=lambda each: each.listed)[::-1]
    if ours.listed and HUB not in kept:
        student = replace(student, listed=any(each.listed for each in sources))
    if ours.role == student.role == LEFT and all(each.role != LEFT for each in sources):
        student = replace(student, role=STUDENT)
    if ours.email == student.email and sources:
        student = replace(student, email=next((each.email for each in sources if each.email), ""))
    if ours.name == student.name and sources:
        named = next((each for each in sources if each.name), sources[0])
        student = replace(student, **names_of(named))
    if not (said or record.attempts.under(whose)):
        student = replace(student, stand_in=first.stand_in if first else not kept)
    record.students.put(student)
