"""Where each attempt's files are. No student's file is ever deleted or overwritten.

The latest attempt is where nbgrader expects it, and the others are in `.history` beside that. A
move is stored with the change that calls for it, and made afterwards, so a kill loses nothing.
"""

import os
import shutil
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from autograder.course_folder import Course
from autograder.files import TIMESTAMP, digest_of, files_in, signature_of, too_large
from autograder.record.store import Store, Table

HISTORY = ".history"


@dataclass(frozen=True)
class Place:
    """One attempt's folders, from the course's root, and what was last seen in them."""

    attempt: int
    folder: str
    graded: str
    """The folder of its graded copy."""
    signature: str = ""
    digest: str = ""
    timestamp: str = ""
    """The text of its timestamp.txt."""
    is_missing: bool = False


@dataclass(frozen=True)
class Move:
    number: int
    source: str
    target: str


def result_beside(graded: str) -> str:
    """The result's file. It is outside the graded copy, which nbgrader deletes to grade again."""
    above, name = os.path.split(graded)
    return os.path.join(above, f".{name}.json")


def history_beside(folder: str) -> str:
    """The folder that holds the attempts before the one in `folder`."""
    above, name = os.path.split(folder)
    return os.path.join(above, HISTORY, name)


def own_digest(files: dict[str, Path]) -> str:
    """A digest of an attempt's files, to which the time that it came makes no difference."""
    try:
        own = {name: path for name, path in files.items() if name != TIMESTAMP}
        if not too_large(own):
            return digest_of(own)
        sizes = sorted((name, path.stat().st_size) for name, path in own.items())
        return f"too large:{zlib.crc32(ascii(sizes).encode())}"
    except OSError:
        return "unreadable"


class Places(Table[Place]):
    def __init__(self, store: Store, course: Course) -> None:
        super().__init__(store, Place, "attempt", lambda place: [place.folder])
        self.moves, self._course = Table(store, Move, "number"), course

    def as_found(self, place: Place) -> Place:
        """The place, with what its folder holds now."""
        folder = self._course.root / place.folder
        try:
            files = files_in(folder, self._course.ignore)
            if (signature := signature_of(files)) == place.signature and not place.is_missing:
                return place
            text = files[TIMESTAMP].read_text("utf-8-sig", "replace") if TIMESTAMP in files else ""
        except OSError:
            if not folder.is_dir():
                return replace(place, is_missing=True)
            return replace(place, signature="", digest="unreadable", is_missing=False)
        digest, timestamp = own_digest(files), text[:200].strip()
        return Place(place.attempt, place.folder, place.graded, signature, digest, timestamp)

    def receive(self, attempt: int, files: Mapping[tuple[str, ...], bytes]) -> None:
        """Write a new attempt's files, where they wait until the transaction ends."""
        place = Place(attempt, *self._aside(".incoming", attempt))
        folder = self._course.root / place.folder
        shutil.rmtree(folder, ignore_errors=True)  # What a killed run left, and never recorded.
        folder.mkdir(parents=True)
        for parts, data in files.items():
            folder.joinpath(*parts[:-1]).mkdir(parents=True, exist_ok=True)
            folder.joinpath(*parts).write_bytes(data)
        self.put(self.as_found(place))

    def arrange(self, hand_ins: Mapping[tuple[str, str], Sequence[int]], gone: list[int]) -> None:
        """Plan the moves. `hand_ins` has the attempts, oldest first, by folder and assignment."""
        first, last = [], []
        for attempt in gone:
            first += self._relocate(attempt, *self._aside(".undone", attempt))
            self.remove(self[attempt])
        for work, (*earlier, latest) in hand_ins.items():
            front = [self._course.relative_path(s, *work) for s in ("submitted", "autograded")]
            past, graded_past = map(history_beside, front)
            for attempt in earlier:
                above, name = os.path.split(self[attempt].folder)
                if above != past:
                    name = next(
                        n for n in map("attempt-{}".format, count(1)) if self._free(past, n)
                    )
                targets = os.path.join(past, name), os.path.join(graded_past, name)
                first += self._relocate(attempt, *targets)
            # By way of a stop of its own, since another may be yet to leave the folder.
            stop = self._aside(".incoming", latest)
            if (self[latest].folder, self[latest].graded) != tuple(front):
                first += self._relocate(latest, *stop)
                last += self._relocate(latest, *front)
        for number, move in enumerate([*first, ("", ""), *last] if first or last else ()):
            self.moves.put(Move(number, *move))

    def make_moves(self) -> None:
        """Make the planned moves up to the next pause. Making them again changes nothing."""
        root = self._course.root
        for move in sorted(self.moves, key=lambda move: move.number):
            self.moves.remove(move)
            if not move.source:
                return
            source, target = root / move.source, root / move.target
            if source.exists():
                if target.is_dir() and target.is_relative_to(self._course.folder("autograded")):
                    shutil.rmtree(target)  # The graded copy of work that is no longer there.
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
                with suppress(OSError):
                    os.removedirs(source.parent)

    def _relocate(self, attempt: int, folder: str, graded: str) -> list[tuple[str, str]]:
        was = self[attempt]
        self.put(replace(was, folder=folder, graded=graded))
        moves = [(was.folder, folder), (was.graded, graded)]
        moves.append((result_beside(was.graded), result_beside(graded)))
        return [(source, target) for source, target in moves if source != target]

    def _free(self, above: str, name: str) -> bool:
        folder = os.path.join(above, name)
        return not (self.under(folder) or (self._course.root / folder).exists())

    def _aside(self, name: str, attempt: int) -> tuple[str, str]:
        tops = (self._course.folder(step) / name for step in ("submitted", "autograded"))
        folder, graded = (os.path.relpath(top / str(attempt), self._course.root) for top in tops)
        return folder, graded
