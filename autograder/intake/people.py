"""Settling who is who, once, in the record. What is unsure stays a question until answered."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from autograder.intake.downloads.plain import prefixes_of
from autograder.intake.identity import (
    ANONYMOUS,
    EMAIL,
    ENTRY,
    PARTICIPANT,
    Identity,
    Key,
    key_for,
    sender_of,
)
from autograder.intake.matching import MOST_COMPARED, Matcher, alike
from autograder.intake.uploads import BRIGHTSPACE, HUB, MOODLE
from autograder.intake.worksheets import find_groups
from autograder.record.record import Record
from autograder.rules.facts import (
    FOLDER,
    GROUP,
    LEFT,
    LOGIN,
    STAFF,
    STUDENT,
    TEAM,
    Alias,
    Attempt,
    Student,
)
from autograder.rules.names import id_key, words_of


def settle(record: Record, arriving: Sequence[Identity] = ()) -> list[str]:
    """Take people into the record, and return each one's id. It needs `record.writing`."""
    before = [s for s in record.students if s.listed or record.aliases.under(s.id)[1:]]
    matcher = Matcher(_known(record), arriving)
    # Those with a folder of their own choose its name before anyone can take it as a stand-in.
    ids = {each: _store(record, each) for each in sorted(matcher, key=lambda p: p.stand_in)}
    _follow_worksheets(record)
    if _part_namesakes(record, before):
        settle(record)
        return [record.find(ids[matcher.whole(person)])[0].id for person in arriving]
    has_list = any(student.listed for student in record.students)
    twins, people = _moodle_twins(record), {id_: person for person, id_ in ids.items()}
    for person, id_ in ids.items():
        student, doubt = record.students[id_], ""
        rivals: tuple[str, ...] = ()
        if id_ in twins or not student.listed:
            unsure = {ids[rival] for rival in matcher.rivals.get(person, ())}
            if not has_list:  # With one, it could be anyone on it.
                unsure |= {s for s in _ends_of(record, person) if not people[s].work & person.work}
            rivals = tuple(sorted(twins.get(id_) or unsure))
            doubt = _doubt(record, person, student, rivals, has_list)
        record.students.put(replace(student, doubt=doubt, could_be=rivals * bool(doubt)))
    find_groups(record)
    return [ids[matcher.whole(person)] for person in arriving]


def recognise_people(record: Record, arriving: Sequence[Identity]) -> list[str]:
    """As `settle`, but it keeps nothing, and gives "" for anyone whom the record lacks."""
    matcher = Matcher(_known(record), arriving)
    return [next(iter(matcher.whole(person).students), "") for person in arriving]


def questions(record: Record, assignment: str) -> list[str]:
    """A line for each hand-in, and each place in an exam, whose owner is still in doubt."""
    owners = {record.students[attempt.owner] for attempt in record.attempts_at(assignment)}
    owners |= {record.students[seat.student] for seat in record.seats.under(assignment)}
    return sorted(f"{student.label}: {student.doubt}" for student in owners if student.doubt)


def is_linked(record: Record, student: Student) -> bool:
    """Whether the instructor has said who this is."""
    return any(alias.by and alias.system == LOGIN for alias in record.aliases.under(student.id))


def senders(record: Record, attempt: Attempt) -> list[str]:
    """The students who have the id from which an attempt came. Its owner may be another."""
    key = sender_of(attempt).keys[0]
    return [a.student for a in record.aliases.under(key[:2]) if a.assignment == key.assignment]


def identity_of(record: Record, student: Student) -> Identity:
    """All that the record knows of who a student is."""
    keys = [Key(FOLDER, student.folder)] + [key_for(student.email)] * ("@" in student.email)
    for alias in record.aliases.under(student.id):
        is_typed = alias.system == LOGIN and alias.by
        keys.append(
            key_for(alias.key) if is_typed else Key(alias.system, alias.key, alias.assignment)
        )
    theirs = record.attempts.under(("owner", student.id))
    names = student.name, student.first_name, student.last_name
    return Identity(
        list(dict.fromkeys(keys)),
        student.folder,
        *names,
        student.email,
        "" if student.role == STUDENT else student.role,
        student.listed,
        student.stand_in,
        {attempt.assignment for attempt in theirs},
        [student.id],
    )


def _known(record: Record) -> list[Identity]:
    """The record's students, in the order of their first work: of two folders, the older stays."""
    first = {a.owner: a.id for a in sorted(record.attempts, key=lambda attempt: -attempt.id)}
    students = sorted(record.students, key=lambda student: (first.get(student.id, 0), student.id))
    return [identity_of(record, student) for student in students]


def _store(record: Record, person: Identity) -> str:
    if not person.students:
        person.students = [record.add_student(person.folder).id]
    id_, *others = person.students
    for other in others:
        with record.linking(id_, is_typed=False):
            record.merge(other, id_)
    student = record.students[id_]
    had = identity_of(record, student).keys
    if student.folder != person.folder and Key(FOLDER, student.folder) in person.keys:
        student = record.rename_folder(student, _free_folder(record, person.folder, id_))
    for key in person.keys:
        if key not in had and key.system != FOLDER:
            record.aliases.put(Alias(key.system, key.value, id_, key.assignment))
    about = ("name", "first_name", "last_name", "email", "listed", "stand_in")
    changes = {name: getattr(person, name) for name in about}
    is_staff = any(
        key.system == HUB and key.value in (record.note(STAFF) or ()) for key in person.keys
    )
    role = STAFF if is_staff else person.role or STUDENT
    role = student.role if role == LEFT and student.is_back else role
    return record.students.put(replace(student, **changes, role=role)).id


def _free_folder(record: Record, wanted: str, student: str) -> str:
    names = (f"{wanted}-{n}" if n > 1 else wanted for n in count(1))
    holders = ((name, record.students.under(("taken", name.casefold()))) for name in names)
    return next(name for name, found in holders if all(each.id == student for each in found))


def _follow_worksheets(record: Record) -> None:
    """Work that went to a namesake, for want of its worksheet, goes to the one whose it is."""
    for sent in (alias for alias in record.aliases if alias.system == MOODLE):
        rows = record.aliases.under((PARTICIPANT, sent.key))
        right = next((row.student for row in rows if row.assignment == sent.assignment), None)
        if right in (None, sent.student) or record.students[sent.student].role == GROUP:
            continue
        work = [a for a in record.attempts_at(sent.assignment, sent.student) if a.user == sent.key]
        if work and not work[0].members and alike(work[0].name, record.students[right].name):
            _give_sender(record, sent, work, right)


def _part_namesakes(record: Record, before: Sequence[Student]) -> bool:
    """Take back the work that only a name placed, if a list has just shown others of that name.

    `before` has those who could have been given such work. Returns whether there was any.
    """
    then = Counter(words_of(student.name) for student in before if student.listed)
    now = Counter(words_of(student.name) for student in record.students if student.listed)
    found = False
    for student in filter(None, (record.students.get(each.id) for each in before)):
        name = words_of(student.name)
        for sent in record.aliases.under(student.id) if now[name] > max(then[name], 1) else ():
            is_name = sent.system == BRIGHTSPACE or (sent.system == ENTRY and " " in sent.key)
            found |= is_name and student.listed and not sent.by and part_sender(record, sent)
    return found


def _moodle_twins(record: Record) -> dict[str, set[str]]:
    """For each student, those of the same name or first name whom only other worksheets have.

    They may be one student, whose address has changed.
    """
    worksheets, twins = defaultdict(set), defaultdict(set)
    namesakes: dict[frozenset[str], list[str]] = defaultdict(list)
    for alias in (each for each in record.aliases if each.system == PARTICIPANT):
        worksheets[alias.student].add(alias.assignment)
    for student in (record.students[id_] for id_ in worksheets):
        for name in filter(None, {words_of(student.name), words_of(student.first_name)}):
            for other in namesakes[name][:MOST_COMPARED]:
                if worksheets[other].isdisjoint(worksheets[student.id]):
                    twins[other].add(student.id)
                    twins[student.id].add(other)
            namesakes[name].append(student.id)
    return twins


def _ends_of(record: Record, person: Identity) -> set[str]:
    """The students with whose logins this one's entry ends, as `loops-ann` does with `ann`."""
    entries = [key.value for key in person.keys if key.system == ENTRY and "@" not in key.value]
    ends = (entry.removeprefix(prefix) for entry in entries for prefix in prefixes_of(entry))
    found = {each.id for end in ends for each in record.students.under(("key", id_key(end)))}
    return found - {*person.students}


def part_sender(record: Record, sent: Alias) -> bool:
    """Make a new student of a sender, for the matcher to place. Returns whether they have work."""
    work = [a for a in record.attempts.under(("owner", sent.student)) if a.user == sent.key]
    if work:
        sender = sender_of(work[0])
        _give_sender(record, sent, work, record.add_student(sender.folder, name=sender.name).id)
    return bool(work)


def _give_sender(record: Record, sent: Alias, work: list[Attempt], owner: str) -> None:
    record.aliases.remove(sent)
    record.aliases.put(replace(sent, student=owner))
    for attempt in work:
        give_attempt(record, attempt, owner)


def give_attempt(record: Record, attempt: Attempt, owner: str) -> None:
    """Make an attempt another student's, with the marks that it may have."""
    record.attempts.put(replace(attempt, owner=owner))
    for mark in record.marks.under((attempt.assignment, attempt.owner)):
        moved = replace(mark, student=owner)
        record.marks.put(record.marks.get(record.marks.key_of(moved)) or moved)


def _doubt(
    record: Record, person: Identity, student: Student, rivals: Sequence[str], has_list: bool
) -> str:
    """Why it is not known who this is, and what settles it. Empty if it is known."""
    if is_linked(record, student) or student.role == STAFF:
        return ""
    say_who = f"say who it is with `descent term link {student.folder} LOGIN`"
    systems = {key.system for key in person.keys} - {FOLDER}
    if not person.name and systems and systems <= {ANONYMOUS, MOODLE, PARTICIPANT, TEAM}:
        return "anonymous in the LMS; collect it again once names are shown"
    if MOODLE in systems and EMAIL not in systems and (rivals or has_list) and not student.listed:
        say_who = f"give its worksheet with --gradebook, or {say_who}"
    seats = [record.seats.get((key.assignment, student.id)) for key in person.keys]
    if not person.work and not any(seats):
        return ""
    if rivals:
        others = " and ".join(record.students[rival].folder for rival in rivals[:3])
        return f"shares a name with {others}; {say_who}"
    if has_list:
        return f"on no class list; {say_who}"
    for exam in sorted(person.work):
        if record.seats.under(exam) and not record.seats.get((exam, student.id)):
            return f"not on the roster of {exam}; {say_who}"
    return ""
