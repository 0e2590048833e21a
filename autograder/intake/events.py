"""What each download and gradebook file said, so that any one of them can be taken back."""

import hashlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from autograder.intake.identity import Identity
from autograder.intake.sheet import Sheet
from autograder.record.record import Event, Link, Record
from autograder.record.store import to_json
from autograder.rules.facts import TEAM, Alias, Allowance, Attempt, Student, WorksheetTime
from autograder.times import now

Fact = Student | Alias | Attempt | Allowance | WorksheetTime


class Saying(NamedTuple):
    """A fact as the record had it before a file came, if it did, and as that file has it."""

    before: Any
    said: Any


def said_of(ids: Sequence[str], people: Sequence[Identity]) -> Iterator[Fact]:
    """What a file says of who its people are."""
    for id_, p in zip(ids, people):
        yield Student(id_, "", p.name, p.role, p.email, p.first_name, p.last_name, p.listed)
        yield from (Alias(key.system, key.value, id_, key.assignment) for key in p.keys)


def note_event(
    record: Record, assignment: str, origin: str, said: Sequence[Fact], sheet: Sheet | None
) -> int | None:
    """Keep what the files of this transaction said, and return the number that undoes it.

    There is none for a collect that is repeated, or for a gradebook that has come before.
    """
    cells = _digest(sheet and [person.row.cells for person in sheet.people])
    work = _digest([replace(fact, saved=()) for fact in said if isinstance(fact, Attempt)])
    repeated = [e for e in record.events if e.sheet == cells and (e.work == work or not assignment)]
    if repeated and not record.store.changes:
        return None
    known = {name for event in repeated for name in sayings_of(record, event)}
    if not (news := {n: fact for fact in said if (n := subject(record, fact)) not in known}):
        return None
    changes = record.store.changes
    changed = {subject(record, a or b): a for a, b in changes[::-1] if isinstance(a or b, Fact)}
    sayings = [Saying(changed.get(n, _stored(record, fact)), fact) for n, fact in news.items()]
    joins = tuple(new.id for _, new in changes if isinstance(new, Link))
    id_, facts = record.next_id("event"), record.store.pack(sayings)
    return record.events.put(Event(id_, assignment, origin, now(), cells, work, joins, facts)).id


def sayings_of(record: Record, event: Event) -> dict[Hashable, Saying]:
    """What an event said, by subject."""
    pairs = record.store.unpack(event.facts)
    return {subject(record, said): Saying(before, said) for before, said in pairs}


def subject(record: Record, fact: Fact) -> Hashable:
    """What a fact is about. Two files that give the same fact give it the same subject."""
    if isinstance(fact, Attempt):  # A Brightspace addition has a copy for each attempt it joins.
        return (fact.assignment, fact.user, fact.stamp) if fact.added else fact.id
    if isinstance(fact, Student):
        return record.joined_to(fact.id)
    if isinstance(fact, Alias):
        member = record.joined_to(fact.student) if fact.system == TEAM else ""
        return "Alias", fact.assignment, member, fact.system, fact.key
    which = fact.by if isinstance(fact, Allowance) else (fact.stamp, fact.group)
    return type(fact).__name__, fact.assignment, record.joined_to(fact.student), which


def _stored(record: Record, fact: Fact) -> Fact | None:
    """A fact that its file did not change, as the record has it."""
    table = record.store.tables[type(fact).__name__]
    return table.get(table.key_of(fact)) or fact


def _digest(value: object) -> str:
    return hashlib.sha256(to_json(value).encode()).hexdigest()
