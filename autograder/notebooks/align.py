"""Rebuilding a notebook from the master's cells and the student's own. A pure function."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import takewhile

from autograder.notebooks.cells import Cell
from autograder.notebooks.doubts import Doubt, doubts_about
from autograder.notebooks.identify import identify
from autograder.notebooks.locked_edits import edit_of, is_version
from autograder.notebooks.master import Master, Role, Slot
from autograder.notebooks.matching import Matching
from autograder.notebooks.moved_imports import migrate_imports
from autograder.notebooks.names import lines_of, names_in, only_defines, statements, without_magics
from autograder.notebooks.repair_code import repair_code

PLACEHOLDER = re.compile(r".* = \(?((None|\.\.\.|0|0\.0|\[]|\{}|''|\w+\.nan)(, )?)+\)?")


@dataclass(eq=False)
class AlignedCell:
    """A cell of the rebuilt notebook."""

    slot: Slot | None
    """The master's cell that it stands for, or None if the student added it."""
    cell: Cell | None
    """The student's own text. None where the master's stands."""
    code: str = ""
    """What to run, which may be nothing."""
    retests: list["AlignedCell"] = field(default_factory=list)
    """Tests above that needed something which this cell defines."""
    typed_in: Slot | None = None
    """For the student's code from a locked cell, or given code from a stub: that cell."""
    alters: bool = False
    """Whether it is the student's code from a locked cell, and may change that cell's values."""
    is_only_shown: bool = False
    """Whether it is the student's whole version of the given cell above, which does not run."""

    @property
    def source(self) -> str:
        return self.cell.source if self.cell else self.slot.source if self.slot else ""


@dataclass
class AlignedNotebook:
    """The master's cells in the master's order, with the student's in and between them."""

    master: Master
    cells: list[AlignedCell]
    answers: dict[Slot, str]
    """What the student wrote for each answer that they attempted."""
    repairs: list[str]
    doubts: dict[Slot, Doubt]
    passed_checks: frozenset[str]
    """The checks that the saved outputs show as passed."""
    other_ways: list[list[AlignedCell]]
    """The cells with less of their edits, as typed, and with the student's whole versions."""
    copies: dict[Slot, Cell]
    """The student's copy of each of the master's cells that they have."""

    def ran_cleanly(self, test: Slot) -> bool | None:
        """As `Cell.ran_cleanly`, for the student's copy. An edited test proves no pass."""
        cell = self.copies.get(test)
        is_as_given = cell and (cell.reads_as(test.released) or cell.is_as_released)
        return cell.ran_cleanly if cell and (is_as_given or not cell.ran_cleanly) else None


def align(master: Master, cells: list[Cell]) -> AlignedNotebook:
    """Put the student's work where it belongs."""
    passed = frozenset[str]().union(*(cell.passed_checks for cell in cells))
    mended, repairs = repair_code(master, cells)
    matching = identify(master, mended)
    before, after = _extra_cells(matching)
    placed = [AlignedCell(None, cell) for cell in after[None]]
    for slot in master.slots:
        if slot.role is Role.ANSWER and (given := _left_in_stub(slot, matching)):
            placed.append(AlignedCell(None, Cell("code", given), typed_in=slot))
        placed += [AlignedCell(None, cell) for cell in before[slot]]
        # The assignment's own cell has the last word on its values.
        placed += sorted(_cells_for(slot, matching), key=lambda item: not item.alters)
        placed += [AlignedCell(None, cell) for cell in after[slot]]
    _choose_code(master, placed)
    _plan_retests(master, placed)
    repairs = _repairs(matching, placed) + repairs
    answers = _answers(master, placed)
    versions = {s: cell for s, cell in matching.found.items() if is_version(s, cell)}
    ways = _other_ways(placed, _as_typed(matching, cells, placed), versions)
    doubts = doubts_about(matching)
    for index, item in reversed(list(enumerate(placed, start=1))):
        if item.slot and (whole := versions.get(item.slot)) and not whole.is_as_released:
            placed.insert(index, AlignedCell(None, whole, typed_in=item.slot, is_only_shown=True))
    return AlignedNotebook(master, placed, answers, repairs, doubts, passed, ways, matching.found)


def _other_ways(
    placed: list[AlignedCell], typed: list[AlignedCell], versions: dict[Slot, Cell]
) -> list[list[AlignedCell]]:
    fetched = {slot: cell for slot, cell in versions.items() if slot.role is Role.LOCKED}
    own = {slot: cell for slot, cell in fetched.items() if not cell.is_as_released}
    ways = [_without_steps(placed, Role.TEST), _without_steps(placed, Role.TEST, Role.LOCKED)]
    pairs = (own, placed), (own, typed), (fetched, placed)
    return [*ways, typed, *(_with_versions(whole, cells) for whole, cells in pairs if whole)]


def _without_steps(cells: list[AlignedCell], *roles: Role) -> list[AlignedCell]:
    """The cells, with only the imports and functions of what was typed into these kinds."""
    return [
        replace(item, code=_definitions(item.code), alters=False)
        if item.typed_in and item.typed_in.role in roles
        else item
        for item in cells
    ]


def _definitions(code: str) -> str:
    if names_in(code).is_python and only_defines(code):
        return code
    source = without_magics(code)
    parts = (lines_of(source, statement) for statement in statements(source))
    return "\n".join(part for part in parts if only_defines(part) or names_in(part).functions)


def _as_typed(
    matching: Matching, cells: list[Cell], placed: list[AlignedCell]
) -> list[AlignedCell]:
    given = {cell: _cells_for(slot, matching) for slot, cell in matching.found.items()}
    typed = [item for cell in cells for item in given.get(cell) or [AlignedCell(None, cell)]]
    _choose_code(matching.master, typed)
    return [item for item in typed if not _escapes(item.slot, placed, typed)]


def _with_versions(own: dict[Slot, Cell], cells: list[AlignedCell]) -> list[AlignedCell]:
    """The cells, with the student's version of each edited locked one in place of the master's."""
    whole: dict[Slot | None, AlignedCell] = {
        slot: AlignedCell(None, cell, migrate_imports(cell.source), typed_in=slot, alters=True)
        for slot, cell in own.items()
    }
    return [whole.get(item.slot, item) for item in cells if item.typed_in not in own]


def _escapes(test: Slot | None, placed: list[AlignedCell], typed: list[AlignedCell]) -> bool:
    """Whether a test, as typed, would run without its function or a locked cell above it."""
    if not (test and test.points and test.role is Role.TEST):
        return False
    due, above = ([*takewhile(lambda c: c.slot is not test, cells)] for cells in (placed, typed))
    locked = {c.slot for c in due if c.slot and c.slot.role is Role.LOCKED and c.code}
    answer = {c.source for c in due if c.slot and c.slot is test.answer and c.slot.functions}
    return not (locked <= {c.slot for c in above} and answer <= {c.source for c in above})


def _cells_for(slot: Slot, matching: Matching) -> list[AlignedCell]:
    """The student's text where it is theirs to write, or else the master's with their code."""
    own = matching.found.get(slot)
    if slot.role is Role.ANSWER:
        return [AlignedCell(slot, own if matching.is_answered(slot) else None)]
    if slot.role is Role.FREE:
        edited = own and own.source != slot.source and own.kind == slot.released.kind
        return [AlignedCell(slot, own if edited else None)]
    edit = edit_of(slot, own)
    above, below = (
        [AlignedCell(None, Cell("code", source), typed_in=slot, alters=edit.alters)] * bool(source)
        for source in (edit.above, edit.below)
    )
    return [*above, AlignedCell(slot, None), *below]


def _left_in_stub(slot: Slot, matching: Matching) -> str:
    """The given code of an untouched stub, if the answer is in another cell and lacks that code."""
    has_stub = any(cell.text and slot.is_untouched(cell) for cell in matching.claims[slot])
    if not (has_stub and slot.is_code and matching.is_answered(slot)):
        return ""
    answer = matching.found[slot].source
    own = [cell for cell in matching.cells if cell.kind == "code" and not slot.is_untouched(cell)]
    defined = set[str]().union(*(names_in(cell.source).functions for cell in own))
    return "\n".join(part for part in _given_parts(slot, defined) if part not in answer)


def _given_parts(stub: Slot, defined: set[str]) -> list[str]:
    """A stub's statements, less its `raise` and the functions and placeholders now `defined`."""
    source, parts = without_magics(stub.source), []
    for statement in (s for s in statements(source) if not isinstance(s, ast.Raise)):
        names = names_in(part := lines_of(source, statement))
        is_empty = PLACEHOLDER.fullmatch(ast.unparse(statement))
        if not defined & (names.bound & stub.tested if is_empty else names.functions):
            parts.append(part)
    return parts


def _answers(master: Master, placed: list[AlignedCell]) -> dict[Slot, str]:
    """An answer is its own cell, unless another defines it: later, or in place of a stub."""
    answers: dict[Slot, str] = {}
    for slot in master.answers:
        index = next(index for index, item in enumerate(placed) if item.slot is slot)
        wanted = slot.tested - master.reused
        if placed[index].cell:
            typed = [p for p in placed[index:] if p.typed_in and p.typed_in.answer is slot][:1]
            holders = [placed[index], *(p for p in typed if names_in(p.code).functions & wanted)]
        else:
            own = (p for p in placed if p.cell and (slot.functions or p.typed_in))
            holders = [p for p in own if names_in(p.code).bound & wanted]
        answers |= {slot: holders[-1].source} if holders else {}
    return answers


def _extra_cells(
    matching: Matching,
) -> tuple[dict[Slot, list[Cell]], dict[Slot | None, list[Cell]]]:
    """Added cells stay with the answer just below them, or else with the cell above them."""
    slots = matching.master.slots
    slot_of = {cell: slot for slot, cell in matching.found.items()}
    before: dict[Slot, list[Cell]] = defaultdict(list)
    after: dict[Slot | None, list[Cell]] = defaultdict(list)
    above: Slot | None = None
    waiting: list[Cell] = []
    for cell in [*matching.cells, None]:
        slot = slot_of.get(cell) if cell else None
        if cell and not slot:
            waiting += [cell] if cell.text else []
            continue
        if slot and slot.role is Role.ANSWER:
            before[slot] = waiting
        elif waiting:
            # A given cell that was deleted goes back above them: they may need what it defines.
            for lost in slots[slots.index(above) + 1 if above else 0 :]:
                if lost in matching.found or lost.role in (Role.ANSWER, Role.TEST):
                    break
                above = lost
            after[above] += waiting
        waiting = []
        moved_up = slot in matching.retyped and above and slots.index(slot) < slots.index(above)
        above = above if moved_up else slot
    return before, after


def _choose_code(master: Master, placed: list[AlignedCell]) -> None:
    written = [names_in(p.source) for p in placed if p.cell and p.cell.kind == "code"]
    used = frozenset[str]().union(*(names.used for names in written))
    defined: set[str] = set()
    for item in placed:
        slot = item.slot
        if item.cell:
            item.code = migrate_imports(item.source) if item.cell.kind == "code" else ""
            defined |= names_in(item.code).bound
        elif slot and slot.is_picture:
            item.code = _needed_of_picture(slot.source, used)
        elif slot and slot.is_code:
            displaces = slot.tested & names_in(slot.source).bound & defined - master.reused
            item.code = "\n".join(_given_parts(slot, defined)) if displaces else slot.source


def _needed_of_picture(source: str, used: frozenset[str]) -> str:
    """Drawing is slow, so it is left out unless the student's code uses what the cell defines."""
    imports = [s for s in statements(source) if isinstance(s, ast.Import | ast.ImportFrom)]
    lines = "\n".join(lines_of(source, statement) for statement in imports)
    needed = names_in(source).bound & used
    return source if needed - names_in(lines).bound else lines if needed else ""


def _plan_retests(master: Master, placed: list[AlignedCell]) -> None:
    """Give a test a second turn after the last cell below it that supplies something it needs.

    In Jupyter the student ran that cell first, or ran the test again afterwards.
    """
    code = [(item, names_in(item.code)) for item in placed if item.code]
    needs_of: dict[str, set[str]] = defaultdict(set)
    for item, names in code:
        for name in names.bound if item.cell else ():
            needs_of[name] |= names.used

    bound: set[str] = set()
    for index, (test, tested) in enumerate(code):
        bound |= tested.bound
        if not test.slot or test.slot.role is not Role.TEST:
            continue
        needed = set(tested.used - tested.bound)
        while more := set().union(*(needs_of[name] for name in needed)) - needed:
            needed |= more
        needed -= master.reused
        answer = test.slot.answer.tested if test.slot.answer else frozenset()
        for item, names in reversed(code[index + 1 :]):
            new = names.functions | (names.bound - bound) | (names.bound & answer)
            supplied = needed & new if item.cell else set()
            if item.slot:  # A later exercise may use the same names for its own purposes.
                own = item.slot.functions
                supplied = (supplied - bound - tested.used) | (supplied & master.functions - own)
            if supplied:
                item.retests.append(test)
                break


def _repairs(matching: Matching, placed: list[AlignedCell]) -> list[str]:
    master, found = matching.master, matching.found
    labelled = [slot for slot in master.slots if slot.released.grade_id]
    locked = [slot for slot in labelled if slot.role in (Role.TEST, Role.LOCKED)]
    deleted = [slot for slot in labelled if slot not in found]
    edited = {s for s in locked if s in found and not found[s].reads_as(s.released)}
    edited -= {slot for slot in edited if found[slot].is_as_released}  # An earlier release's.
    typed_in = edited & {item.typed_in for item in placed}
    copied = {slot for slot, claimants in matching.claims.items() if len(claimants) > 1}
    converted = matching.converted | {
        slot for slot in locked if slot in found and found[slot].kind != slot.released.kind
    }
    unlabelled = {slot for slot in labelled if slot in found and not found[slot].grade_id}
    stripped = bool(unlabelled) and len(unlabelled) == len(labelled) - len(deleted)
    retyped = set() if stripped else matching.retyped | (unlabelled & set(master.answers))
    order = [matching.cells.index(found[s]) for s in labelled if s in found and s not in retyped]

    repairs = []
    if stripped:
        repairs.append("The cells had lost their labels, and were recognised by what they hold.")
    if order != sorted(order):
        repairs.append("Cells were put back in the assignment's order.")
    for sentence, slots in (
        ("Missing cells were put back", deleted),
        ("Locked cells differed from the assignment's, and were restored", edited - typed_in),
        ("Code typed into locked cells was run, beside the assignment's own", typed_in),
        ("Cells were given their right type again", converted),
        ("Cells had been copied, and the last that was filled in counts", copied),
        ("Answers were found outside their own cells", retyped),
    ):
        if names := [slot.released.grade_id or "" for slot in labelled if slot in slots]:
            more = f" and {len(names) - 5} more" if len(names) > 6 else ""
            repairs.append(f"{sentence}: {', '.join(names[:5] if more else names)}{more}.")
    return repairs
