"""Telling which notebook of the course a file is a copy of, whatever it is now called."""

from collections.abc import Iterable
from pathlib import Path

from autograder.notebooks.cells import Cell
from autograder.notebooks.digests import cells_of
from autograder.notebooks.master import Master, Role
from autograder.notebooks.names import DEFINITION

Marks = frozenset[tuple[str, str]]


def marks_of(cells: Iterable[Cell]) -> Marks:
    """What can survive of a notebook: its cells' ids, their text, and its functions' names."""
    marks = set()
    for cell in cells:
        marks |= {("text", cell.text), ("id", cell.grade_id or ""), ("id", cell.id or "")}
        marks |= {("def", "".join(groups)) for groups in DEFINITION.findall(cell.source)}
    return frozenset(mark for mark in marks if mark[1])


def marks_of_files(paths: Iterable[Path], label: str) -> dict[str, Marks]:
    """The marks of other notebooks of the course, each under "the lesson 03_..." or the like."""
    return {f"{label} {path.stem}": marks_of(cells_of(path)) for path in sorted(paths)}


class Recogniser:
    """Knows the notebooks that are wanted, and those that get handed in by mistake."""

    def __init__(self, masters: list[Master], others: dict[str, Marks]) -> None:
        self.others = others
        self._marks = {m: marks_of(slot.released for slot in m.slots) for m in masters}
        self._telling = {master: _telling_marks(master) for master in masters}

    def recognise(self, cells: list[Cell], name: str) -> Master | str | None:
        """A master, the label of some other notebook, or None. The name settles near ties."""
        marks = marks_of(cells)
        # A notebook of nothing but answers is known by its functions. A lesson has those too, but
        # then matches itself far better.
        scores = {
            master: (len(marks & own), master.name.casefold() in name.casefold(), len(master.name))
            for master, own in self._marks.items()
            if marks & self._telling[master] or 2 * len(marks & own) > len(own)
        }
        best = max(scores, key=lambda master: scores[master], default=None)
        others = {label: len(marks & other) for label, other in self.others.items()}
        rival = max(others, key=lambda label: others[label], default=None)
        score, is_named, _ = scores[best] if best else (0, False, 0)
        # Against a near twin, such as last week's with other tests, the name counts for a little.
        if rival and others[rival] > max(score * (1.25 if is_named else 1), len(marks) // 4):
            return rival
        return best


def _telling_marks(master: Master) -> Marks:
    """Not the title's id or the usual imports, which any assignment may have."""
    exercises = [s for s in master.slots if s.role is Role.ANSWER or s.points is not None]
    stubs = {("text", slot.released.text) for slot in master.answers if not slot.functions}
    return marks_of(slot.released for slot in exercises) - stubs
