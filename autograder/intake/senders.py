"""Who sent each hand-in, and which work has nothing but a shared name to place it."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace

from autograder.intake.downloads.plain import hides_a_number
from autograder.intake.identity import (
    EMAIL,
    ENTRY,
    HAND_IN,
    NUMBER,
    PARTICIPANT,
    Identity,
    Key,
    of_senders,
    sender_of,
)
from autograder.intake.matching import alike, spellings
from autograder.intake.placing import digest_of, unpack
from autograder.intake.uploads import BRIGHTSPACE, HUB, MOODLE, PLAIN, Upload
from autograder.record.record import Record
from autograder.rules.facts import FOLDER, GROUP, LOGIN, Alias, Attempt
from autograder.rules.names import id_key

NO_ROW_HAS = (ENTRY, HAND_IN, BRIGHTSPACE, MOODLE)
"""The systems whose keys come only with work, and so may have been placed by a name alone."""


class Namesakes:
    """The names that several students have. Work that has only a name makes no namesake."""

    def __init__(self, record: Record) -> None:
        self._record, holders = record, defaultdict(set)
        for student in record.students:
            ids = {a.system for a in record.aliases.under(student.id) if not a.by}
            if student.listed or ids - {FOLDER, ENTRY, HAND_IN}:
                for spelling in spellings(student.name):
                    holders[spelling].add(student.id)
        self._shared = {spelling for spelling in holders if len(holders[spelling]) > 1}

    def share(self, name: str) -> bool:
        return not self._shared.isdisjoint(spellings(_bare(name)))

    def is_only_a_name(self, entry: str) -> bool:
        """Whether an entry is named after several students, and is no one's login."""
        found = self._record.aliases.under(("mailbox", id_key(entry))) if self.share(entry) else ()
        is_login = any(each.system in (LOGIN, EMAIL, HUB) and not each.by for each in found)
        return self.share(entry) and not is_login


def senders_in(record: Record, uploads: Sequence[Upload], assignment: str) -> list[Identity]:
    """Each upload's sender. An entry that could be several students' stands only for its files."""
    namesakes, found = Namesakes(record), of_senders(uploads, assignment)
    for i, upload in enumerate(uploads):
        user = upload.user
        if namesakes.is_only_a_name(user) or hides_a_number(user, assignment):
            new = Attempt(assignment, "", user=user, digest=digest_of(unpack(upload)[0]))
            sent = record.attempts.under((assignment, upload.lms, user, upload.name))
            owners = [record.students[a.owner].folder for a in sent if a.digest == new.digest]
            owners = [user] if upload.lms == PLAIN and not upload.entry else owners
            keys = [Key(FOLDER, folder) for folder in owners[:1]]
            found[i] = Identity(keys, user, stand_in=True) if keys else _of_hand_in(new)
    return found


def aliases_of(record: Record, attempt: Attempt) -> list[Alias]:
    """The id from which an attempt came, for each student who has it. Its owner may be another."""
    for key in (_of_hand_in(attempt).keys[0], sender_of(attempt).keys[0]):
        if found := [a for a in record.aliases.under(key[:2]) if a.assignment == key.assignment]:
            break
    return found


def loose_work(record: Record, reopened: Container[str] = ()) -> dict[Attempt, Identity]:
    """The attempts whose senders are matched afresh each time, oldest first, with those senders.

    They are those under a shared name that the instructor has not placed, those that a Moodle
    worksheet gives to another student, and all that the `reopened` students sent.
    """
    namesakes, loose = Namesakes(record), {}
    for attempt in sorted(record.attempts, key=lambda each: each.id):
        owner, name = record.students[attempt.owner], attempt.name or attempt.user
        rows = record.aliases.under((PARTICIPANT, attempt.user)) if attempt.lms == MOODLE else ()
        others = (record.students[a.student] for a in rows if a.assignment == attempt.assignment)
        must = owner.id in reopened or any(s.id != owner.id and alike(name, s.name) for s in others)
        if not (must or namesakes.share(name)) or attempt.members or owner.role == GROUP:
            continue
        held = (alias for alias in aliases_of(record, attempt) if alias.student == owner.id)
        if any(must or (alias.system in NO_ROW_HAS and not alias.by) for alias in held):
            is_name = namesakes.is_only_a_name(attempt.user)
            loose[attempt] = sender = _of_hand_in(attempt) if is_name else sender_of(attempt)
            sender.stand_in = True  # It gives no one else a new folder.
            for alias in record.aliases.under(owner.id) if attempt.lms != MOODLE else ():
                if alias.system in (ENTRY, NUMBER) and alias.assignment == attempt.assignment:
                    sender.keys.append(Key(alias.system, alias.key, alias.assignment))
    return loose


def traces_of(attempt: Attempt, sender: Identity) -> set[Key]:
    """The keys that a sender may have given to the student who has their work."""
    return {*sender.keys, *sender_of(attempt).keys, Key(FOLDER, sender.folder)}


def _of_hand_in(attempt: Attempt) -> Identity:
    key = Key(HAND_IN, f"{attempt.user} {attempt.digest}", attempt.assignment)
    return replace(sender_of(attempt), keys=[key], name=_bare(attempt.user), stand_in=True)


def _bare(entry: str) -> str:
    """An entry without the "(1)" that a browser adds to the second file of one name."""
    return re.sub(r"\s*\(\d+\)$", "", entry)
