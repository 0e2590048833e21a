"""What a student typed into a locked code cell. It is their code, and runs where they put it."""

import ast
import re
from dataclasses import dataclass

from autograder.notebooks.cells import Cell
from autograder.notebooks.master import Role, Slot
from autograder.notebooks.names import lines_of, names_in, statements, without_magics

IMPORT, SUBJECT = re.compile(r"(import|from) "), re.compile(r"^\w+(?=[.[(])")
LOOP = ast.For | ast.While
CELL_MAGIC = re.compile(r"\A\s*%%.*")
ByCode = dict[str, list[ast.stmt]]
"""A cell's top-level statements, under a text that is equal for equal code."""


@dataclass(frozen=True)
class LockedEdit:
    """The student's code, to be run on either side of the assignment's own cell.

    The cutting is a guess, so nothing may rest on it alone: see `own_version`.
    """

    above: str = ""
    below: str = ""
    alters: bool = False
    """Their version may leave other values behind than the assignment's own cell gives."""


def own_version(slot: Slot, cell: Cell | None) -> Cell | None:
    """A given cell of code whole, if the student has edited it. An earlier release's is no edit."""
    if not (
        cell and cell.text and cell.kind == "code" and slot.is_code and slot.role is Role.LOCKED
    ):
        return None
    return (
        None if cell.reads_as(slot.released) or cell.is_as_released else Cell("code", cell.source)
    )


def edit_of(slot: Slot, cell: Cell | None) -> LockedEdit:
    """What the student added to a given cell or a test, or what an earlier release had more."""
    if slot.role not in (Role.LOCKED, Role.TEST) or not slot.is_code:
        return LockedEdit()
    if not cell or cell.kind != "code" or cell.source == slot.released.source:
        return LockedEdit()
    if cell.is_as_released and (slot.role is Role.TEST or slot.is_picture):
        return LockedEdit()
    if slot.role is Role.LOCKED:
        return _additions(cell.source, slot.released.source)
    if _is_all_given(cell.source, f"{slot.released.source}\n{slot.source}"):
        return LockedEdit()
    given, typed = _statements(slot.released.source), _statements(cell.source)
    tests = [s for code in typed if code in given and not IMPORT.match(code) for s in typed[code]]
    alone = [s for s in tests if len(statements(lines_of(cell.source, s))) == 1]  # On its lines.
    above, below = _around(cell.source, alone, "")
    return LockedEdit(above, below, alters=bool(_overwriting(_statements(below), given)))


def _additions(source: str, released: str) -> LockedEdit:
    """A step of training must not run twice, so no version of the given code is among them."""
    if not names_in(released).is_python:
        return LockedEdit(alters=True)
    source = CELL_MAGIC.sub("", source)
    given, typed = _statements(CELL_MAGIC.sub("", released)), _statements(source)
    gone = [code for code in given if code not in typed and not IMPORT.match(code)]
    subjects = {name for code in gone for name in SUBJECT.findall(code)}
    rivals = _overwriting(typed, given)
    loops = {code for code in typed.keys() - given.keys() if isinstance(typed[code][0], LOOP)}
    if sum(isinstance(given[code][0], LOOP) for code in gone) > len(loops & rivals):
        rivals |= loops
    for code in typed.keys() - given.keys() if gone else ():
        names = names_in(code)  # It may be `fit(9)` or `history = fit(5)`, in place of `fit(5)`.
        if not names.functions and (not names.bound or names.used & subjects):
            rivals.add(code)
    versions = (given.keys() | rivals) - {"None"}  # That stands for any magic.
    cut = [s for code in typed if code in versions and not IMPORT.match(code) for s in typed[code]]
    rest = iter(_in_order(typed))
    is_kept = all(code in rest for code in _in_order(given) if not IMPORT.match(code))
    return LockedEdit(*_around(source, cut, released), alters=bool(rivals) or not is_kept)


def _in_order(cell: ByCode) -> list[str]:
    places = ((s.lineno, s.col_offset, code) for code in cell for s in cell[code])
    return [code for *_, code in sorted(places)]


def _overwriting(typed: ByCode, given: ByCode) -> set[str]:
    """The added code that assigns to one of the cell's values, or starts with one: `xs.pop()`."""
    values = set[str]().union(*(names_in(code).bound for code in given if not IMPORT.match(code)))
    added = (code for code in typed if len(typed[code]) > len(given.get(code, ())))
    return {code for code in added if values & {*names_in(code).bound, *SUBJECT.findall(code)}}


def _statements(source: str) -> ByCode:
    found: ByCode = {}
    for statement in statements(source) or statements(without_magics(source)):
        found.setdefault(ast.unparse(statement), []).append(statement)
    return found


def _is_all_given(source: str, given: str) -> bool:
    lines = {line.rstrip() for line in given.split("\n")}
    return all(
        line.rstrip() in lines or line.lstrip().startswith("#") or not line.strip()
        for line in source.split("\n")
    )


def _around(source: str, cut: list[ast.stmt], given: str) -> tuple[str, str]:
    """What stands above the first of these statements, and the rest without them."""
    lines, taken = source.split("\n"), set[int]()
    for statement in cut:
        end = statement.end_lineno or 0
        taken.update(range(end - lines_of(source, statement).count("\n") - 1, end))
    first = min(taken, default=len(lines))
    rest = [line for number, line in enumerate(lines) if number > first and number not in taken]
    parts = ("\n".join(part).strip("\n") for part in (lines[:first], rest))
    above, below = ("" if _is_all_given(part, given) else part for part in parts)
    return above, below
