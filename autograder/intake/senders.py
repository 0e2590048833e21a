"""Who sent each hand-in, and which work has nothing but a shared name to place it."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from autograder.intake.downloads.plain import hides_a_number
from autograder.intake.identity import (
    EMAIL,
    ENTRY,
    HAND_IN,
    PARTICIPANT,
    ROW,
    Identity,
    Key,
    blind_name,
    of_senders,
    sender_of,
)
from autograder.intake.matching import alike, spellings
from autograder.intake.placing import digest_of, unpack
from autograder.intake.uploads import BRIGHTSPACE, CANVAS, HUB, MOODLE, PLAIN, Upload
from autograder.record.record import Record
from autograder.rules.facts import FOLDER, GROUP, LOGIN, Alias, Attempt
from autograder.rules.names import id_key

SENT = (ENTRY, HAND_IN, BRIGHTSPACE, CANVAS, MOODLE)
"""The systems whose keys can come with no login, and so be placed by a name alone."""
Loose = dict[Attempt, Identity]


def senders_in(record: Record, uploads: Sequence[Upload], assignment: str) -> list[Identity]:
    """Each upload's sender. An entry that could be several students' stands only for its files."""
    shared, found = _shared_names(record), of_senders(uploads, assignment)
    for i, upload in enumerate(uploads):
        is_entry, user = found[i].keys[0].system == ENTRY, upload.user
        if is_entry and (_is_shared(record, shared, user) or hides_a_number(user, assignment)):
            new = Attempt(assignment, "", user=user, digest=digest_of(unpack(upload)[0]))
            sent = record.attempts.under((assignment, upload.lms, user, upload.name))
            owners = [record.students[a.owner].folder for a in sent if a.digest == new.digest]
            if upload.lms == PLAIN and not upload.entry:  # The instructor gave its owner's folder.
                owners = [user]
            keys = [Key(FOLDER, folder) for folder in owners[:1]]
            found[i] = Identity(keys, user, stand_in=True) if keys else _of_hand_in(new)
    return found


def aliases_of(record: Record, attempt: Attempt) -> list[Alias]:
    """The id from which an attempt came, for each student who has it. Its owner may be another."""
    for key in (_of_hand_in(attempt).keys[0], sender_of(attempt).keys[0]):
        if found := [a for a in record.aliases.under(key[:2]) if a.assignment == key.assignment]:
            break
    return found


def loose_work(record: Record, rows: Sequence[Identity], reopened: Container[str] = ()) -> Loose:
    """The attempts whose senders are matched afresh each time, oldest first, with those senders.

    They are those under a shared name that the instructor has not placed, those that a Moodle
    worksheet gives to another student, and all that the `reopened` students sent. The `rows` are
    about to be matched, and may show a name to be shared.
    """
    shared, loose = _shared_names(record) | _twice(p.name for p in rows if p.listed), {}
    assignments = {attempt.assignment for attempt in record.attempts}
    blinds = {each: blind_name(record.attempts.under(each)) for each in assignments}
    for attempt in sorted(record.attempts, key=lambda each: each.id):
        owner, name = record.students[attempt.owner], attempt.name or attempt.user
        ids = record.aliases.under((PARTICIPANT, attempt.user)) if attempt.lms == MOODLE else ()
        others = (record.students[a.student] for a in ids if a.assignment == attempt.assignment)
        must = owner.id in reopened or any(s.id != owner.id and alike(name, s.name) for s in others)
        if not (must or shared & spellings(_bare(name))) or attempt.members or owner.role == GROUP:
            continue
        held = (alias for alias in aliases_of(record, attempt) if alias.student == owner.id)
        is_row = record.aliases.get((ROW, attempt.user, owner.id, "#"))
        if any(must or (alias.system in SENT and not (alias.by or is_row)) for alias in held):
            is_name, blind = _is_shared(record, shared, attempt.user), blinds[attempt.assignment]
            sender = _of_hand_in(attempt) if is_name else sender_of(attempt, blind)
            loose[attempt] = replace(sender, stand_in=True)  # It gives no one else a new folder.
    return loose


def _shared_names(record: Record) -> set[str]:
    """The spellings of names that several students have. A mere entry makes no namesake."""
    ids = (a for a in record.aliases if not a.by and a.system not in (FOLDER, ENTRY, HAND_IN))
    known = {alias.student for alias in ids}
    return _twice(each.name for each in record.students if each.listed or each.id in known)


def _twice(names: Iterable[str]) -> set[str]:
    counts = Counter(spelling for name in names for spelling in spellings(name))
    return {spelling for spelling in counts if counts[spelling] > 1}


def _is_shared(record: Record, shared: set[str], entry: str) -> bool:
    """Whether an entry has one of the `shared` names, and is no one's login."""
    found = record.aliases.under(("mailbox", id_key(entry)))
    is_login = any(alias.system in (LOGIN, EMAIL, HUB) and not alias.by for alias in found)
    return not (is_login or shared.isdisjoint(spellings(_bare(entry))))


def _of_hand_in(attempt: Attempt) -> Identity:
    key = Key(HAND_IN, f"{attempt.user} {attempt.digest}", attempt.assignment)
    return replace(sender_of(attempt), keys=[key], name=_bare(attempt.user), stand_in=True)


def _bare(entry: str) -> str:
    """An entry without the "(1)" that a browser adds to the second file of one name."""
    return re.sub(r"\s*\(\d+\)$", "", entry)
