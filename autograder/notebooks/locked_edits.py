"""What a student typed into a locked code cell. It is their code, and runs where they put it."""

import ast
import re
from dataclasses import dataclass

from autograder.notebooks.cells import Cell
from autograder.notebooks.master import Role, Slot
from autograder.notebooks.names import lines_of, names_in, statements, without_magics

IMPORT, SUBJECT = re.compile(r"(import|from) "), re.compile(r"^\w+(?=[.[])")
ByCode = dict[str, list[ast.stmt]]
"""A cell's top-level statements, under a text that is equal for equal code."""


@dataclass(frozen=True)
class LockedEdit:
    """The student's code, to be run on either side of the assignment's own cell."""

    above: str = ""
    below: str = ""
    stands_in: bool = False
    """`above` holds all of the given code too, which then needs to run only if `above` fails."""
    alters: bool = False
    """It may leave other values behind than the assignment's own cell gives."""


def edit_of(slot: Slot, cell: Cell | None) -> LockedEdit:
    """The student's edit. It is empty if the cell has only lost lines or gained comments."""
    if slot.role not in (Role.LOCKED, Role.TEST) or not slot.is_code:
        return LockedEdit()
    if not cell or cell.kind != "code" or cell.source == slot.released.source:
        return LockedEdit()
    if _is_all_given(cell.source, f"{slot.released.source}\n{slot.source}"):
        return LockedEdit()
    if cell.is_as_released:  # An earlier release's, whose imports the answers may count on.
        return LockedEdit(above="" if slot.role is Role.TEST or slot.is_picture else cell.source)
    given, typed = _statements(slot.released.source), _statements(cell.source)
    if slot.role is Role.TEST:
        above, below = _around_the_test(cell.source, typed, given)
        return LockedEdit(above, below, alters=_overwrites(_statements(below), given))
    gone = given.keys() - typed.keys()
    alters = not all(map(IMPORT.match, gone)) or _overwrites(typed, given)
    return LockedEdit(above=cell.source, stands_in=not (gone or alters), alters=alters)


def _overwrites(typed: ByCode, given: ByCode) -> bool:
    """Whether added code assigns to one of the cell's values, or starts with one: `xs.pop()`."""
    values = set[str]().union(*(names_in(code).bound for code in given if not IMPORT.match(code)))
    added = (code for code in typed if len(typed[code]) > len(given.get(code, ())))
    return any(values & {*names_in(code).bound, *SUBJECT.findall(code)} for code in added)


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


def _around_the_test(source: str, typed: ByCode, given: ByCode) -> list[str]:
    """The test itself is cut out, because the assignment's own runs in its place."""
    lines = source.split("\n")
    tests = [
        statement
        for code in typed.keys() & given.keys()
        for statement in typed[code]
        if not IMPORT.match(code)
        if len(statements(lines_of(source, statement))) == 1  # It has its lines to itself.
    ]
    spans = sorted((s.end_lineno or 0, lines_of(source, s).count("\n") + 1) for s in tests)
    for end, length in reversed(spans):
        del lines[end - length : end]
    cut = spans[0][0] - spans[0][1] if spans else len(lines)
    parts = ("\n".join(part).strip("\n") for part in (lines[:cut], lines[cut:]))
    return ["" if _is_all_given(part, "") else part for part in parts]
