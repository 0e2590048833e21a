"""What a student typed into a locked code cell.

The assignment's own cell always runs, and alone sets its values. Around it runs only what cannot be
a version of it. The student's whole version runs apart, where it can earn a review but no points.
"""

import ast
import builtins
import re
from dataclasses import dataclass

from autograder.notebooks.cells import Cell
from autograder.notebooks.master import Role, Slot
from autograder.notebooks.names import (
    lines_of,
    may_bind,
    names_in,
    needed_by,
    only_defines,
    statements,
    values_in,
    without_magics,
)

IMPORT, SUBJECT = re.compile(r"(import|from) "), re.compile(r"^\w+(?=[.[(])")
CELL_MAGIC, COMMENT = re.compile(r"\A\s*%%.*"), re.compile(r"#.*\S")
ByCode = dict[str, list[ast.stmt]]
"""A cell's top-level statements, under a text that is equal for equal code."""


@dataclass(frozen=True)
class LockedEdit:
    """The student's code, to be run on either side of the assignment's own cell."""

    above: str = ""
    below: str = ""
    alters: bool = False
    """For a test: the code below it changes one of its values."""


def is_version(slot: Slot, cell: Cell) -> bool:
    """Whether a copy of locked code is edited or an earlier release's, or a test has comments."""
    if not (cell.text and cell.kind == "code" and slot.is_code) or cell.reads_as(slot.released):
        return False
    if cell.is_as_released:
        is_other = cell.structure != slot.released.structure
        return slot.role is Role.LOCKED and is_other and not slot.is_picture
    comments = set(COMMENT.findall(cell.source)) - set(COMMENT.findall(slot.released.source))
    return slot.role is Role.LOCKED or (slot.role is Role.TEST and bool(comments))


def left_out(slot: Slot, cell: Cell, running: list[str]) -> set[str]:
    """The names, other than the given cell's own, that code cut from a copy sets or may change."""
    if not names_in(cell.source).is_python:
        return set(may_bind(cell.source)).difference(*(names_in(code).bound for code in running))
    edit, typed = edit_of(slot, cell), _statements(cell.source)
    for part in (slot.released.source, edit.above, edit.below):
        for code, run in _statements(part).items():
            typed[code] = typed.get(code, [])[len(run) :]
    cut = "\n".join(code for code in typed if typed[code])
    changed = needed_by(cut, [cell.source]) & values_in([cell.source])
    return (changed | names_in(cut).bound) - names_in(slot.released.source).bound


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
    """If a given statement is gone, any other may be in its place, so only definitions are kept."""
    source = CELL_MAGIC.sub("", source)
    given, typed = _statements(CELL_MAGIC.sub("", released)), _statements(source)
    steps = {code for code in given if not IMPORT.match(code)}
    if not names_in(released).is_python or (steps and not typed):
        return LockedEdit()
    versions = steps | _overwriting(typed, given)
    if not steps <= typed.keys():
        for code, names in zip(typed, map(names_in, typed)):
            is_constant = names.bound and names.used <= vars(builtins).keys()
            versions |= set() if is_constant or only_defines(code) else {code}
    cut = [statement for code in typed if code in versions for statement in typed[code]]
    above, below = _around(source, cut, released)
    above, below = (above, below) if cut else ("", above)
    # An import that their copy lacks may be a correction of one that it has, so it comes last.
    missing = [code for code in given if code not in typed and code not in steps]
    return LockedEdit(above, below and "\n".join([below, *missing]))


def _overwriting(typed: ByCode, given: ByCode) -> set[str]:
    """The added code that assigns to one of the cell's values, or starts with one: `xs.pop()`."""
    values = set[str]().union(*(names_in(code).bound for code in given if not IMPORT.match(code)))
    added = (code for code in typed if len(typed[code]) > len(given.get(code, ())))
    return {code for code in added if values & {*names_in(code).bound, *SUBJECT.findall(code)}}


def _statements(source: str) -> ByCode:
    found: ByCode = {}
    for statement in statements(source) or statements(without_magics(source)):
        code = ast.unparse(statement)  # A magic comes out as None.
        key = lines_of(source, statement) if code == "None" else code
        found.setdefault(key, []).append(statement)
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
