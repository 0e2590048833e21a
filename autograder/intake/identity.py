"""What a download, a gradebook's row or the record says of who someone is."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

from autograder.intake.names import folder_name, split_name
from autograder.intake.roster import short_id
from autograder.intake.sheet import Person
from autograder.intake.uploads import BLACKBOARD, BRIGHTSPACE, CANVAS, HUB, MOODLE, NUMBERED, Upload
from autograder.rules.facts import LEFT, LOGIN, Attempt
from autograder.rules.names import id_key

EMAIL, NUMBER, ENTRY = "email", "number", "entry"
"""Systems of keys, as each LMS is too. An entry is a name in a plain zip, as it was written."""
PARTICIPANT, BRIGHTSPACE_ROW = "Moodle worksheet", "Brightspace gradebook"
ROW_SYSTEMS = {MOODLE: PARTICIPANT, BRIGHTSPACE: BRIGHTSPACE_ROW}
"""For an LMS whose gradebook and downloads have different ids: the system of the gradebook's."""
ANONYMOUS, PAPER, HAND_IN = "anonymous", "paper", "hand-in"
ROW = "row"
"""The system of the keys that show a Canvas id to be a row's, or Blackboard's to share a file."""


class Key(NamedTuple):
    """An id in some system, and the one assignment for which it holds, if it does not last."""

    system: str
    value: str
    assignment: str = ""


@dataclass(eq=False)
class Identity:
    """All that is known of one person, or group, from one source or several."""

    keys: list[Key]
    """The first is the one by which its source will know them next time."""
    folder: str
    name: str = ""
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    role: str = ""
    """The person's role, or "" if the source does not say."""
    listed: bool = False
    stand_in: bool = False
    """Whether `folder` is only for want of a name that their work has given."""
    work: set[str] = field(default_factory=set)
    """The assignments that they have handed in."""
    students: list[str] = field(default_factory=list)
    """The ids under which the record has them."""


def key_for(identifier: str) -> Key:
    """The key for an address, a number or a login that does not say which it is."""
    value = id_key(identifier)
    return Key(EMAIL if "@" in value else NUMBER if value.isdecimal() else LOGIN, value)


def of_senders(uploads: Sequence[Upload], assignment: str) -> list[Identity]:
    """The identity of each upload's sender."""
    blind = blind_name(uploads)
    return _without_shared_ids([_of_sender(upload, assignment, blind) for upload in uploads])


def blind_name(work: Iterable[Upload | Attempt]) -> str:
    """The word that Moodle would have in place of each name, were this work marked blind."""
    senders = {each.user: each.name for each in work if each.lms == MOODLE}
    names = set(senders.values())
    return min(names) if len(names) == 1 < len(senders) and " " not in min(names) else "Participant"


def sender_of(attempt: Attempt, blind: str = "") -> Identity:
    """Who sent an attempt, as its download had them. `blind` is the assignment's `blind_name`."""
    upload = Upload(attempt.lms, attempt.user, attempt.name, "")
    return _of_sender(upload, attempt.assignment, blind)


def of_rows(people: Sequence[Person], assignment: str = "", listed: bool = True) -> list[Identity]:
    """The identity of each row. `assignment` is that of a Moodle worksheet, if it is known."""
    scope = assignment or f"#{min((person.user for person in people), default=0)}"
    found, file = _without_shared_ids([_of_row(person, scope, listed) for person in people]), ""
    if any(person.lms == BLACKBOARD and not person.number for person in people):
        file = sha256(repr(sorted(person.user for person in people)).encode()).hexdigest()[:8]
    for person, each in zip(people, found):
        if file or person.lms == CANVAS:
            each.keys.append(Key(ROW, each.keys[0].value, f"#{file}"))
    return found


def _without_shared_ids(found: list[Identity]) -> list[Identity]:
    """An id that two people in one file have tells nothing."""
    holders = {(key.value, each.keys[0]) for each in found for key in each.keys[1:]}
    shared = {value for value, n in Counter(value for value, _ in holders).items() if n > 1}
    for each in found if shared else ():
        each.keys[1:] = [key for key in each.keys[1:] if key.value not in shared]
        each.email = "" if id_key(each.email) in shared else each.email
    return found


def _of_sender(upload: Upload, assignment: str, blind: str) -> Identity:
    lms, user, name = upload.lms, upload.user, upload.name
    folder = folder_name(f"{name[:40]}-{user}" if lms in NUMBERED else user)
    is_anonymous = lms == CANVAS and user.startswith("anon_")
    if is_anonymous:
        keys = [Key(ANONYMOUS, user, assignment)]
    elif lms == MOODLE and name == blind:
        keys, name, is_anonymous = [Key(lms, user, assignment)], "", True
    elif lms in NUMBERED:
        keys = [Key(lms, user, assignment if lms == MOODLE else "")]
    elif lms == BLACKBOARD:
        keys = [Key(lms, id_key(user)), Key(LOGIN, id_key(user))]
    else:
        keys = [Key(HUB if lms == HUB else ENTRY, user)]
        # These are for one assignment, which keeps them apart from the ids that a list gives.
        ids = {EMAIL: id_key(user) * ("@" in user), NUMBER: id_key(upload.school_id)}
        ids[ENTRY] = upload.entry * (upload.entry != user)
        keys += [Key(system, value, assignment) for system, value in ids.items() if value]
        name = name or (user if " " in user else "")
    first, last = split_name(name)
    return Identity(keys, folder, name, first, last, stand_in=is_anonymous, work={assignment})


def _of_row(person: Person, scope: str, listed: bool) -> Identity:
    system = ROW_SYSTEMS.get(person.lms, person.lms)
    ids = {system: person.user, LOGIN: person.login, EMAIL: person.email, NUMBER: person.number}
    keys = [Key(s, id_key(value), scope * (s == PARTICIPANT)) for s, value in ids.items() if value]
    name, email = person.name, person.email
    first, last = person.first_and_last
    role = LEFT if person.left else ""
    is_blind = person.lms == MOODLE and not (name or keys[1:])
    has_ids = person.login or email or person.lms_id
    folder = (
        short_id(person) if has_ids else folder_name(f"{name[:40] or person.label}-{person.user}")
    )
    return Identity(keys, folder, name, first, last, email, role, listed and not is_blind, True)
