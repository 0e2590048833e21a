"""Settling who is who, once, in the record. What is unsure stays a question until answered."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count, product, starmap

from autograder.intake.downloads.plain import prefixes_of
from autograder.intake.identity import (
    ANONYMOUS,
    EMAIL,
    ENTRY,
    HAND_IN,
    NUMBER,
    PARTICIPANT,
    ROW,
    Identity,
    Key,
    key_for,
    sender_of,
)
from autograder.intake.matching import MOST_COMPARED, Matcher
from autograder.intake.names import folder_name, names_of
from autograder.intake.senders import Loose, loose_work
from autograder.intake.uploads import BLACKBOARD, CANVAS, HUB, MOODLE, PLAIN
from autograder.intake.worksheets import find_groups
from autograder.record.record import Record
from autograder.rules.facts import (
    FOLDER,
    GRADESCOPE,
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
from autograder.term import rename_grantee

SECOND_IDS = {PLAIN: ENTRY, GRADESCOPE: NUMBER, CANVAS: ANONYMOUS}
"""By LMS: the system of an id that comes with a hand-in, and that its attempt does not keep."""


def settle(
    record: Record, arriving: Sequence[Identity] = (), reopened: Container[str] = ()
) -> list[str]:
    """Take people into the record, and return each one's id. It needs `record.writing`.

    The senders of the `reopened` students' work stay one only if something still shows it.
    """
    ids = _match(record, arriving, before := loose_work(record, arriving, reopened))
    loose = loose_work(record, ())
    was, now = ({(a.id, each[a].keys[0]) for a in each} for each in (before, loose))
    if now - was:  # These people brought a namesake, or showed a name to be a login.
        ids = _match(record, arriving, loose)
    find_groups(record)
    return ids


def _match(record: Record, arriving: Sequence[Identity], loose: Loose) -> list[str]:
    known, arriving = _known(record), [replace(person) for person in arriving]
    taken = _take_apart(known, loose)
    matcher = Matcher(known.values(), [*loose.values(), *arriving])
    moving = [a for a in loose if matcher.whole(loose[a]) is not matcher.whole(known[a.owner])]
    for attempt in moving:
        _disown(record, attempt.owner, matcher.whole(known[attempt.owner]), taken[attempt])
        if not (sender := matcher.whole(loose[attempt])).students:
            sender.stand_in = False
    # Those with a folder of their own choose its name before anyone can take it as a stand-in.
    ids = {each: _store(record, each) for each in sorted(matcher, key=lambda p: p.stand_in)}
    for attempt in moving:
        give_attempt(record, record.attempts[attempt.id], ids[matcher.whole(loose[attempt])])
    people = {id_: person for person, id_ in ids.items()}
    has_list, twins = any(person.listed for person in ids), _twins(people)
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
    return [ids[matcher.whole(person)] for person in arriving]


def recognise_people(record: Record, arriving: Sequence[Identity]) -> list[str]:
    """As `settle`, but it keeps nothing, and gives "" for anyone whom the record lacks."""
    matcher = Matcher(_known(record).values(), arriving)
    return [next(iter(matcher.whole(person).students), "") for person in arriving]


def questions(record: Record, assignment: str) -> list[str]:
    """A line for each hand-in, and each place in an exam, whose owner is still in doubt."""
    owners = {record.students[attempt.owner] for attempt in record.attempts_at(assignment)}
    owners |= {record.students[seat.student] for seat in record.seats.under(assignment)}
    return sorted(f"{student.label}: {student.doubt}" for student in owners if student.doubt)


def is_linked(record: Record, student: Student) -> bool:
    """Whether the instructor has said who this is."""
    return any(alias.by and alias.system == LOGIN for alias in record.aliases.under(student.id))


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


def _known(record: Record) -> dict[str, Identity]:
    """The record's students, in the order of their first work: of two folders, the older stays."""
    first = {a.owner: a.id for a in sorted(record.attempts, key=lambda attempt: -attempt.id)}
    students = sorted(record.students, key=lambda student: (first.get(student.id, 0), student.id))
    return {student.id: identity_of(record, student) for student in students}


def _take_apart(known: dict[str, Identity], loose: Loose) -> dict[Attempt, list[Key]]:
    """Give senders back the keys that their work gave to a student, and return those keys.

    A student who would be left with nothing stays one of the senders.
    """
    taken, heirs = {}, dict[str, Identity]()
    for attempt, sender in loose.items():
        person, sent = known[attempt.owner], [*sender.keys, *sender_of(attempt).keys]
        second = SECOND_IDS.get(attempt.lms)
        own = [k for k in person.keys if (k.system, k.assignment) == (second, attempt.assignment)]
        own += {Key(FOLDER, sender.folder)}.intersection(person.keys)
        sender.keys, taken[attempt] = sender.keys + own, sent + own
        person.keys = [key for key in person.keys if key not in taken[attempt]]
        if attempt.owner not in heirs or Key(FOLDER, person.folder) in own:
            heirs[attempt.owner] = sender
    for id_, heir in heirs.items():
        if not known[id_].listed and all(key.system == FOLDER for key in known[id_].keys):
            known[id_] = replace(known[id_], keys=known[id_].keys + heir.keys, **names_of(heir))
    return taken


def _disown(record: Record, student: str, person: Identity, taken: list[Key]) -> None:
    """Take from a student the ids and the folder's name that came with another's work."""
    lost = set(taken).difference(person.keys)
    login = next((k.value for s in (HUB, LOGIN, EMAIL) for k in person.keys if k.system == s), "")
    if Key(FOLDER, person.folder) in lost:
        person.folder = _free_folder(record, folder_name(login or person.name), student)
        record.students.put(replace(record.students[student], folder=person.folder))
    for system, key, assignment in lost:
        record.aliases.remove(Alias(system, key, student, assignment))
        if system == FOLDER:  # A login finds them even if this transaction is not kept.
            rename_grantee(record.course.root, key, login or person.folder)


def _store(record: Record, person: Identity) -> str:
    id_, *others = person.students or [_free_folder(record, person.folder)]
    if not person.students:
        record.students.put(Student(id_, id_))
    for other in others:
        with record.linking(id_, is_typed=False):
            record.merge(other, id_)
    student = record.students[id_]
    had = identity_of(record, student).keys
    if person.students and student.folder != person.folder:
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


def _free_folder(record: Record, wanted: str, student: str = "") -> str:
    """A folder's name that no other student has, has had, or has given to an entry."""

    def is_free(name: str) -> bool:
        aliases = (a for system in (FOLDER, ENTRY) for a in record.aliases.under((system, name)))
        holders = {each.id for each in record.students.under(("taken", name.casefold()))}
        return holders | {alias.student for alias in aliases} <= {student}

    return next(filter(is_free, (f"{wanted}-{n}" if n > 1 else wanted for n in count(1))))


def _twins(people: Mapping[str, Identity]) -> dict[str, set[str]]:
    """For each student, those of the same name or first name whom nothing shows to be another.

    They may be one student, whose address in Moodle or username in Blackboard has changed.
    In Blackboard, a first name counts only if one took the other's place in a section's gradebook.
    """
    twins, rows = defaultdict(set), defaultdict(set)
    for id_, person in people.items():
        for key in (each for each in person.keys if each.system == ROW):
            rows[key.assignment].add(id_)

    @cache
    def is_one_section(*files: str) -> bool:
        first, second = (rows.get(file, set()) for file in files)
        return 2 * len(first & second) >= max(len(first), len(second), 1)

    namesakes: dict[object, list[tuple[str, set[str]]]] = defaultdict(list)
    for id_, person in people.items():
        systems = {key.system for key in person.keys}
        files = {key.assignment for key in person.keys if key.system in (PARTICIPANT, ROW)}
        is_moodle, whole = PARTICIPANT in systems, words_of(person.name)
        names = {whole, words_of(person.first_name)}
        for name in filter(None, names) if is_moodle or BLACKBOARD in systems else ():
            # Blackboard gives earlier work the new username, and may keep the old account's row.
            marks = set() if person.listed and name == whole and person.role == LEFT else files
            if not is_moodle:
                marks = marks | systems & {NUMBER, HUB} | (set() if person.listed else person.work)
            others = namesakes[name, person.listed, is_moodle]
            for other, theirs in (o for o in others[:MOST_COMPARED] if marks.isdisjoint(o[1])):
                is_enough = is_moodle or whole == words_of(people[other].name)
                if is_enough or any(starmap(is_one_section, product(marks, theirs))):
                    twins[other].add(id_)
                    twins[id_].add(other)
            others.append((id_, marks))
    return twins


def _ends_of(record: Record, person: Identity) -> set[str]:
    """The students with whose logins this one's entry ends, as `loops-ann` does with `ann`."""
    entries = [key.value for key in person.keys if key.system == ENTRY and "@" not in key.value]
    ends = (entry.removeprefix(prefix) for entry in entries for prefix in prefixes_of(entry))
    found = {each.id for end in ends for each in record.students.under(("key", id_key(end)))}
    return found - {*person.students}


def give_attempt(record: Record, attempt: Attempt, owner: str) -> None:
    """Make an attempt another student's, with its marks. A copy of one would go out of date."""
    record.attempts.put(replace(attempt, owner=owner))
    for mark in record.marks.under(whose := (attempt.assignment, attempt.owner)):
        if mark.attempt == attempt.id or not record.attempts.under(whose):
            record.marks.remove(mark)
            record.marks.put(replace(mark, student=owner))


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
    if systems == {HAND_IN}:
        return f"its name could be more than one student's; {say_who}"
    if has_list:
        return f"on no class list; {say_who}"
    for exam in sorted(person.work):
        if record.seats.under(exam) and not record.seats.get((exam, student.id)):
            return f"not on the roster of {exam}; {say_who}"
    return ""
