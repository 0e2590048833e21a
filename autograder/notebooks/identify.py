"""Telling which of a student's cells stands for which cell of the master.

Three ordered lists of matchers do it, the surest first. Editors lose metadata and students copy
it, so a cell's labels are believed only as far as its content allows.
"""

import ast
import re
from difflib import SequenceMatcher
from urllib.parse import unquote

from autograder.notebooks.cells import Cell
from autograder.notebooks.master import Master, Role, Slot
from autograder.notebooks.matching import Matching, unfenced
from autograder.notebooks.names import MAGIC, names_in, statements

ALIKE = 0.75
"""The share of words in common from which a cell with no labels counts as an edited given cell."""
TOKEN = re.compile(r"\w+|\S")


def identify(master: Master, cells: list[Cell]) -> Matching:
    """Each matcher gets only what those before it have left."""
    matching = Matching(master, cells)
    _make_claims(matching)
    for find_given in GIVEN_MATCHERS:
        for slot in master.slots:
            if slot not in matching.found and (cell := find_given(matching, slot)):
                _settle(matching, slot, cell)
    for find_answer in ANSWER_MATCHERS:
        for slot in master.answers:
            if not matching.is_answered(slot) and (found := find_answer(matching, slot)):
                matching.take(slot, found)
    return matching


# Which slots does a cell claim to be?


def stub_of_a_function(master: Master, cell: Cell) -> list[Slot]:
    """An untouched stub is that of its function, whatever cell it was pasted into."""
    return [s for s in master.answers if s.functions and cell.text and s.is_untouched(cell)]


def label_of_an_answer(master: Master, cell: Cell) -> list[Slot]:
    """Unless the cell, or a copy of it, was used to write a different answer."""
    defined = names_in(cell.source).functions & master.functions if cell.kind == "code" else set()
    return [
        slot
        for slot in _labelled_as(master, cell)
        if slot.role is Role.ANSWER
        if not (slot.functions and defined) or defined & slot.functions
    ]


def same_text(master: Master, cell: Cell) -> list[Slot]:
    return master.having("text", cell.text)


def label_of_a_given_cell(master: Master, cell: Cell) -> list[Slot]:
    return [slot for slot in _labelled_as(master, cell) if slot.role is not Role.ANSWER]


CLAIMS = (stub_of_a_function, label_of_an_answer, same_text, label_of_a_given_cell)


# Which cell is the one that a slot was given as?


def closest_claimant(matching: Matching, slot: Slot) -> Cell | None:
    """For an answer, only its stub will do. That marks its place until the answer is found."""
    if slot.role is Role.ANSWER:
        return next(filter(slot.is_untouched, matching.claims[slot]), None)
    return max(matching.claims[slot], key=lambda cell: _likeness(slot, cell), default=None)


def edited_and_unlabelled(matching: Matching, slot: Slot) -> Cell | None:
    """A loose cell that reads much like the given one, and holds no answer."""
    if slot.role is Role.ANSWER or matching.claims[slot]:
        return None
    tested = frozenset[str]().union(*(answer.tested for answer in matching.master.answers))
    alike = [
        cell
        for cell in matching.loose()
        if cell.kind == slot.released.kind and _likeness(slot, cell) >= ALIKE
        if not (slot.is_code and names_in(cell.source).bound & tested)
    ]
    return max(alike, key=lambda cell: _likeness(slot, cell), default=None)


GIVEN_MATCHERS = (closest_claimant, edited_and_unlabelled)


# Which cells hold an answer?


def defines_its_function(matching: Matching, slot: Slot) -> list[Cell]:
    """As on Run All, the last definition above the test counts."""
    own = matching.attempts(slot)
    others = matching.loose()
    if slot.functions & matching.master.reused:  # Another exercise's function has this name too.
        others = [] if own else matching.gap(slot)
    candidates = {*own, *(cell for cell in others if cell.kind == "code")}
    defining = [c for c in candidates if names_in(unfenced(c)).functions & slot.functions]
    return _last_above_the_test(matching, slot, defining)


def carries_its_label(matching: Matching, slot: Slot) -> list[Cell]:
    """Every filled-in copy of a written answer is part of it."""
    own = matching.attempts(slot)
    return _last_above_the_test(matching, slot, own) if slot.is_code else own


def prose_in_its_place(matching: Matching, slot: Slot) -> list[Cell]:
    """Prose that was typed into a code cell is either a comment or not Python."""
    gap = [] if slot.is_code else matching.gap(slot)
    return [cell for cell in gap if cell.text and (cell.kind != "code" or _is_prose(cell.source))]


def binds_its_names_in_its_place(matching: Matching, slot: Slot) -> list[Cell]:
    binding = [cell for cell in matching.gap(slot) if names_in(unfenced(cell)).bound & slot.tested]
    return [cell for cell in binding if cell.kind == "code"][-1:] or binding[-1:]


def binds_its_names_below_the_test(matching: Matching, slot: Slot) -> list[Cell]:
    wanted = slot.tested - matching.master.reused
    below = matching.loose(matching.end_of(slot))
    return [cell for cell in below if names_in(unfenced(cell)).bound & wanted][:1]


def any_code_in_its_place(matching: Matching, slot: Slot) -> list[Cell]:
    """For an answer that no test names, such as a plot, or one whose own cell has gone."""
    by_name = slot.functions or (slot.tested and slot in matching.found)
    gap = matching.gap(slot) if slot.is_code and not by_name else []
    return [cell for cell in gap if cell.kind == "code" and cell.text][-1:]


ANSWER_MATCHERS = (
    defines_its_function,
    carries_its_label,
    prose_in_its_place,
    binds_its_names_in_its_place,
    binds_its_names_below_the_test,
    any_code_in_its_place,
)


def _make_claims(matching: Matching) -> None:
    """Where several slots fit, as stubs often do: the labelled one, or else the next in order."""
    master, reached = matching.master, 0
    for cell in matching.cells:
        if fitting := next(filter(None, (claim(master, cell) for claim in CLAIMS)), None):
            labelled = [slot for slot in _labelled_as(master, cell) if slot in fitting]
            ahead = [slot for slot in fitting if master.slots.index(slot) >= reached]
            slot = (labelled or ahead or fitting)[0]
            matching.claims[slot].append(cell)
            reached = master.slots.index(slot) + 1


def _settle(matching: Matching, slot: Slot, cell: Cell) -> None:
    """Drop the copies that add nothing, and give what was typed into a question its own cell."""
    matching.found[slot] = cell
    # A copy of given code may be there to reset its data.
    resets = slot.is_code and slot.role in (Role.LOCKED, Role.FREE) and not slot.is_picture
    for copy in () if resets else matching.claims[slot]:
        idle = slot.is_untouched(copy) or copy.reads_as(cell)
        if copy is not cell and idle:
            matching.cells.remove(copy)
    if slot.role is Role.LOCKED and not slot.is_code and not cell.is_as_released:
        text = _new_text(slot.released.source.strip(), cell.source).strip()
        pasted = {name: data for name, data in cell.attachments.items() if name in unquote(text)}
        added = Cell(cell.kind, text, attachments=pasted)
        if added.text and cell.text != slot.released.text:
            matching.cells.insert(matching.cells.index(cell) + 1, added)


def _labelled_as(master: Master, cell: Cell) -> list[Slot]:
    return master.having("grade_id", cell.grade_id) or master.having("id", cell.id or None)


def _last_above_the_test(matching: Matching, slot: Slot, cells: list[Cell]) -> list[Cell]:
    """The last of these cells above the answer's test, or else the first below it."""
    cells = sorted(cells, key=matching.cells.index)
    end = matching.end_of(slot) if len(cells) > 1 else 0
    return [cell for cell in cells if matching.cells.index(cell) < end][-1:] or cells[:1]


def _likeness(slot: Slot, cell: Cell) -> float:
    given = slot.released.text
    if cell.text.startswith(given) and given:
        return 2 if cell.reads_as(slot.released) else 1
    words = SequenceMatcher(None, TOKEN.findall(given), TOKEN.findall(cell.text[: 2 * len(given)]))
    return words.ratio() if words.quick_ratio() >= ALIKE else 0


def _new_text(given: str, edited: str) -> str:
    if given in edited:
        return edited.replace(given, "\n", 1)
    old = {line.strip() for line in given.split("\n")}
    return "\n".join(line for line in edited.split("\n") if line.strip() not in old)


def _is_prose(source: str) -> bool:
    if not names_in(source).is_python:
        return not names_in(source).functions
    plain = all(
        isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant) for s in statements(source)
    )
    return plain and not MAGIC.search(source)
