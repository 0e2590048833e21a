"""The one matcher of people. It reads and writes nothing.

Each kind of evidence is tried in turn, the surest first. Identities that share a piece of it become
one, unless something tells them apart, or one of them could as well be someone else.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from autograder.intake.identity import (
    ANONYMOUS,
    BRIGHTSPACE_ROW,
    EMAIL,
    ENTRY,
    NUMBER,
    PAPER,
    PARTICIPANT,
    Identity,
)
from autograder.intake.uploads import BLACKBOARD, BRIGHTSPACE, CANVAS, HUB, MOODLE, NUMBERED
from autograder.rules.facts import FOLDER, GROUP, LOGIN
from autograder.rules.names import id_key, words_in

ONE_EACH = {CANVAS, BRIGHTSPACE, MOODLE, PARTICIPANT, ANONYMOUS, HUB, PAPER}
"""No one has two keys in one of these systems, or two for one assignment."""
SELDOM_TWO = {LOGIN, EMAIL, NUMBER}
"""A difference in these outweighs a name, but not an id."""
HANDLES = {*SELDOM_TWO, ENTRY, FOLDER, HUB, CANVAS}
"""A key of these may stand in any column of another file, or name an entry."""
MOST_COMPARED = 30
"""More people than this who share a name are all in doubt, and are not compared in pairs."""


class Evidence(NamedTuple):
    """One way in which two identities can be seen to be the same."""

    pieces: Callable[[Identity], Iterable[Hashable]]
    needs_like_names: bool = False
    is_weak: bool = False


@cache
def spellings(name: str) -> set[str]:
    """A name run together from each of its words on. "Ito, Ana" and "itoana" share one."""
    words = words_in(name[:200])
    return {"".join(words[i:] + words[:i]) for i in range(len(words))}


def alike(first: str, second: str) -> bool:
    """Whether two names share a word, or one of them is not known."""
    ours, theirs = sorted((words_in(first), words_in(second)), key=len)
    if len(ours) == 1:  # Canvas runs a name's words together.
        return any(ours[0].startswith(word) or ours[0].endswith(word) for word in theirs)
    return not ours or not set(ours).isdisjoint(theirs)


def _exact_names(person: Identity) -> Iterator[Hashable]:
    yield from (key for key in person.keys if key.system == ANONYMOUS)
    yield from (key.value for key in person.keys if key.system in (ENTRY, FOLDER, HUB))


def _folders_made_by_hand(person: Identity) -> list[str]:
    """A folder that is all that is known of someone, or the one that an LMS's sender would get."""
    systems = {key.system for key in person.keys}
    is_wanted = not (person.stand_in or (FOLDER, person.folder, "") in person.keys)
    return [person.folder] * (systems == {FOLDER} or (is_wanted and bool(systems & {*NUMBERED})))


def _handles(person: Identity) -> set[str]:
    found = {id_key(key.value) for key in person.keys if key.system in HANDLES}
    login, _, rest = person.name.partition(" ")  # Some schools put it before the name.
    return found | {id_key(login)} if rest and not login.isalpha() and login.isalnum() else found


def _logins(person: Identity) -> list[str]:
    return [handle for handle in _handles(person) if not handle.isdecimal()]


def _participant_numbers(person: Identity) -> list[Hashable]:
    return [key[1:] for key in person.keys if key.system in (MOODLE, PARTICIPANT)]


def _mailboxes(person: Identity) -> set[str]:
    return {id_key(handle.partition("@")[0]) for handle in _handles(person)}


def _names(person: Identity) -> set[str]:
    found = {*spellings(person.name)}
    for key in person.keys:
        if key.system in (ENTRY, FOLDER) and not person.name and _looks_like_a_name(key.value):
            found |= spellings(key.value)
    return found


def _logins_before_names(person: Identity) -> set[tuple[str, str]]:
    """What "wchen Wei Chen" shares with the Wei Chen whose login that is."""
    first, _, rest = person.name.partition(" ")
    pairs = [(key.value, person.name) for key in person.keys if key.system == LOGIN]
    return {(login, s) for login, name in [*pairs, (id_key(first), rest)] for s in spellings(name)}


def _looks_like_a_name(text: str) -> bool:
    words = words_in(text)
    return "@" not in text and "".join(words).isalpha() and (len(words) > 1 or not text.isascii())


EVIDENCE = (
    Evidence(_exact_names),
    Evidence(_folders_made_by_hand),
    Evidence(_logins),
    Evidence(_participant_numbers, needs_like_names=True, is_weak=True),
    Evidence(_handles, needs_like_names=True),  # A number alone may be another system's.
    Evidence(_mailboxes, needs_like_names=True, is_weak=True),
    Evidence(_names, is_weak=True),
    Evidence(_logins_before_names, is_weak=True),
)


class Matcher:
    """A class's identities, of which those that are surely one person have been joined."""

    def __init__(self, known: Iterable[Identity], arriving: Iterable[Identity]) -> None:
        self._alive = dict.fromkeys(known)
        self._joined: dict[Identity, Identity] = {}
        holders = {key: person for person in self._alive for key in person.keys}
        for person in arriving:
            self._alive[person] = None
            if person.keys and person.keys[0].system != NUMBER:
                holder = holders.setdefault(person.keys[0], person)
                if holder is not person:
                    self._join(holder, person)
        self.rivals: dict[Identity, set[Identity]] = defaultdict(set)
        """For each identity that is in doubt, the others that it could be."""
        while sum(map(self._weigh, EVIDENCE)):
            self.rivals.clear()

    def __iter__(self) -> Iterator[Identity]:
        return iter(self._alive)

    def whole(self, person: Identity) -> Identity:
        """The identity that this one has become part of, which may be itself."""
        while person in self._joined:
            person = self._joined[person]
        return person

    def _weigh(self, evidence: Evidence) -> int:
        """Join those whom this evidence shows to be one, and return how many joins there were."""
        sharers = defaultdict(list)
        for person in self._alive:
            for piece in evidence.pieces(person):
                sharers[piece].append(person)
        before = len(self._alive)
        for people in (each for each in sharers.values() if len(each) > 1):
            people = list(dict.fromkeys(map(self.whole, people)))
            compared = people[: MOST_COMPARED // 2] + people[-MOST_COMPARED // 2 :]
            fits = {p: {p, *(o for o in compared if _could_be(p, o, evidence))} for p in people}
            for person in (each for each in people if each in self._alive):
                others = [other for other in compared if other in fits[person] - {person}]
                if len(people) <= MOST_COMPARED and all(fits[o] == fits[person] for o in others):
                    for other in dict.fromkeys(others):
                        self._join(person, other)
                elif others:
                    self.rivals[person].update(others)
        return before - len(self._alive)

    def _join(self, kept: Identity, other: Identity) -> None:
        del self._alive[other]
        self._joined[other] = kept
        best = max(kept, other, key=_claim_to_the_folder)
        kept.students = sorted(kept.students + other.students, key=lambda s: s not in best.students)
        kept.folder, kept.stand_in = best.folder, best.stand_in
        named = max(other, kept, key=lambda p: (bool(p.name), p.listed, " " in p.name))
        kept.name, kept.first_name, kept.last_name = named.name, named.first_name, named.last_name
        kept.keys = list(dict.fromkeys(kept.keys + other.keys))
        kept.email, kept.role = other.email or kept.email, other.role or kept.role
        kept.listed, kept.work = kept.listed or other.listed, kept.work | other.work


def _claim_to_the_folder(person: Identity) -> tuple[bool, ...]:
    """A hub hands feedback back by the name of the folder, so its login comes first."""
    is_login = (HUB, person.folder, "") in person.keys
    return is_login, not person.stand_in, bool(person.students), bool(person.work)


def _could_be(one: Identity, other: Identity, evidence: Evidence) -> bool:
    """Whether nothing tells two identities apart."""
    are_alike = alike(one.name, other.name)
    if evidence.needs_like_names and not are_alike:
        return False
    if GROUP in (one.role, other.role) and (one.listed or other.listed):
        return False
    if evidence.pieces is _logins_before_names:  # The first word of "Wei Chen" is no login.
        firsts = {(LOGIN, id_key(each.name.partition(" ")[0])) for each in (one, other)}
        if firsts.isdisjoint(key[:2] for key in one.keys + other.keys):
            return False
    has_ids = any(key.system not in (ENTRY, FOLDER) for key in one.keys + other.keys)
    if one.work & other.work and not has_ids and evidence.pieces is not _exact_names:
        return False  # `ana` and `Ana` both handed it in.
    is_weak = evidence.is_weak or not are_alike or _are_two_rows(one, other)
    ours, theirs = (_by_system(each, is_weak) for each in (one, other))
    return all(ours[system] & theirs[system] for system in ours.keys() & theirs.keys())


def _are_two_rows(*people: Identity) -> bool:
    """Whether one LMS lists both, with no id in common. A folder may have the other's login."""
    rows = [{key.system for key in each.keys if each.listed} for each in people]
    ids = [{k.value for k in each.keys if k.system not in (ENTRY, FOLDER)} for each in people]
    return bool(rows[0] & rows[1] & {BRIGHTSPACE_ROW, BLACKBOARD}) and ids[0].isdisjoint(ids[1])


def _by_system(person: Identity, is_weak: bool) -> dict[tuple[str, str], set[str]]:
    found = defaultdict(set)
    for key in person.keys:
        if key.system in ONE_EACH or (is_weak and key.system in SELDOM_TWO):
            found[key.system, key.assignment * (key.system in ONE_EACH)].add(key.value)
    return found
