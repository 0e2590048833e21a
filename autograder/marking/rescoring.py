"""The rubric in force: the items of source/, with what markers have changed or added since.

A mark names its items, so every score follows a change to them.
"""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, replace

from autograder.errors import Refusal
from autograder.notebooks.rubric import RubricItem, read_rubric
from autograder.record.changes import moved_grades
from autograder.record.grades import rubric_of
from autograder.record.record import Record
from autograder.reports.outline import Outlines
from autograder.rules.marks import Item, Question, deducts

ALIKE = 60
"""Out of 100. Wording that is at least this close to an item's is that item, reworded."""
COPIED = 90
"""The same, for an item that a marker added. Nothing says that source/ is meant to have it."""


def follow_rubrics(record: Record, assignments: Iterable[str]) -> list[str]:
    """Take over the changes to rubrics that have been opened, and say whose grades they moved."""
    lines = []
    for name in sorted(filter(record.items.under, assignments)):
        if _changes_in_source(record, name):
            with moved_grades(record, [name]) as moved:
                take_up_rubrics(record, name)
            lines += moved
    return lines


def take_up_rubrics(record: Record, assignment: str) -> None:
    """Store an assignment's rubrics as source/ now has them."""
    if _changes_in_source(record, assignment):
        with record.writing():
            for question, items in _changes_in_source(record, assignment).items():
                change = f"the new rubric of {question.cell} in source/{assignment}"
                _store(record, question, items, change)


def edit_rubric(
    record: Record, question: Question, most: float, wanted: list[tuple[int | None, RubricItem]]
) -> int:
    """Make these the items, each under its id or as a new one, and count the students rescored."""
    before, after = items_of(record, question), []
    left = {item.id: item for item in before}
    last = max([0, *(item.position for item in before)])
    for id_, new in wanted:
        item = left.pop(id_ or 0, Item(*question, 0, 0, most, "", position=last + 1))
        item = replace(item, criterion=new.criterion, for_student=new.for_student)
        if is_reweighted := new.points != item.worth(most):
            item = replace(item, points=new.points, out_of=most, meant_for=0)
        if not new.criterion or (is_reweighted and abs(new.points) > most):
            raise Refusal(f"An item needs words, and points from -{most:g} to {most:g}.")
        after.append(item)
    if any(item.in_source or item.id in _in_use(record, question) for item in left.values()):
        raise Refusal("This item is in source/ or has been given. Make it worth 0 instead.")
    _store(record, question, after, "this")
    markings = ((mark.student, mark.marking(most)) for mark in record.marks.under(question))
    return len(
        {student for student, m in markings if m.score(before, most) != m.score(after, most)}
    )


def items_of(record: Record, question: Question) -> Sequence[Item]:
    """A question's items, in the order in which they are shown."""
    return rubric_of(record, question.assignment).items.get(question, [])


def following_source(
    question: Question,
    items: Sequence[Item],
    source: Sequence[RubricItem],
    max_points: float,
    in_use: Collection[int],
) -> list[Item]:
    """The items, with whatever has changed in source/ since it was last read. A new one has id 0.

    An item or a whole rubric that has gone from there stays while anyone has it, so that a slip in
    editing a notebook costs nobody points. When only the question's points change, its items change
    in proportion, unless those in source/ are changed to add up, to have a top level of those
    points, or all by the same factor as the question: before, at once or afterwards.
    """
    if in_use and not source:
        return list(items)
    known = [item.in_source for item in items if item.in_source]
    is_reweighted = sorted(was["points"] for was in known) != sorted(i.points for i in source)
    is_uneven = any(is_reweighted or item.is_uneven for item in items)
    if known != list(map(asdict, source)):
        items = _merged(question, items, source, max_points, in_use)
    if is_uneven and math.isclose(sum(max(item.points, 0) for item in source), max_points):
        # Where all were scaled with the question, a marker's own item keeps its share too.
        if all(math.isclose(i.meant_for, max_points) for i in items if i.in_source and i.points):
            items = [i if i.in_source else replace(i, points=i.worth(max_points)) for i in items]
        return [replace(item, out_of=max_points, meant_for=0, is_uneven=False) for item in items]
    # Items that source/ has rewritten for these points are not scaled to them again.
    given = [item for item in items if item.in_source and item.points]
    top = max(given, key=lambda item: abs(item.points), default=None)
    is_top_level = top and top.meant_for and abs(top.points) == max_points
    if is_top_level or all(math.isclose(i.meant_for or i.out_of, max_points) for i in given):
        items = [replace(i, out_of=max_points, meant_for=0) if i in given else i for i in items]
    return [replace(item, is_uneven=is_uneven and not is_top_level) for item in items]


def _merged(
    question: Question,
    items: Sequence[Item],
    source: Sequence[RubricItem],
    max_points: float,
    in_use: Collection[int],
) -> list[Item]:
    matches, found = _matches(source, items), []
    for item in items:
        if item.id in matches:
            was, now = item.as_written, asdict(source[matches[item.id]])
            changes = {name: value for name, value in now.items() if was[name] != value}
            if "points" in changes:
                share = now["points"] / was["points"] if was["points"] else 0
                meant_for = share * (item.meant_for or item.out_of)
                changes |= {"out_of": max_points, "meant_for": meant_for}
            place = matches[item.id] - len(source)  # Below zero, to come before the markers' own.
            found.append(replace(item, **changes, in_source=now, position=place))
        elif not item.in_source:
            found.append(item)
        elif item.id in in_use:
            found.append(replace(item, in_source=None, left_source=item.in_source, position=0))
    for number, new in enumerate(map(asdict, source)):
        if number not in matches.values():
            place = number - len(source)
            found.append(
                Item(*question, 0, **new, out_of=max_points, position=place, in_source=new)
            )
    return sorted(found, key=lambda item: item.position)


def _matches(source: Sequence[RubricItem], items: Sequence[Item]) -> dict[int, int]:
    """For each stored item's id, its place in `source`: by its wording, or else by its place."""
    from rapidfuzz import fuzz

    matches: dict[int, int] = {}

    def pair_off(likeness: Callable[[Item, int], float]) -> None:
        pairs = [(likeness(item, n), item.id, n) for item in items for n in range(len(source))]
        for score, item_id, number in sorted(pairs, key=lambda pair: -pair[0]):
            if score >= ALIKE and item_id not in matches and number not in matches.values():
                matches[item_id] = number

    def wording(item: Item, number: int) -> float:
        was, now = item.as_written, source[number]
        same_words = bool(now.for_student) and now.for_student == was["for_student"]
        score = max(
            fuzz.ratio(was["criterion"].casefold(), now.criterion.casefold()), 90 * same_words
        )
        return score * bool(item.in_source or (score >= COPIED and item.points * now.points >= 0))

    pair_off(wording)
    if sum(bool(item.in_source) for item in items) == len(source):
        pair_off(lambda item, number: 100 * (item.position == number - len(source)))
    return matches


def _changes_in_source(record: Record, assignment: str) -> dict[Question, list[Item]]:
    changes = {}
    source = Outlines(record, assignment, with_solutions=True).of()
    for (notebook, cell), prompt in source.questions.items():
        if cell and prompt.points is not None:
            question = Question(assignment, notebook, cell)
            written = read_rubric(prompt.answer_source, is_code=not prompt.written).items
            items, in_use = items_of(record, question), _in_use(record, question)
            after = following_source(question, items, written, prompt.points, in_use)
            if after != items:
                changes[question] = after
    return changes


def _store(record: Record, question: Question, items: list[Item], change: str) -> None:
    before = items_of(record, question)
    is_used = any(mark.given is not None for mark in record.marks.under(question))
    if is_used and deducts(before) != deducts(items):
        start = "full marks" if deducts(before) else "zero"
        raise Refusal(
            f"The answers so far were marked from {start}, and {change} would change that. "
            "A rubric starts from full marks only if it has deductions and nothing else."
        )
    for item in before:
        record.items.remove(item)
    for item in items:
        record.items.put(replace(item, id=item.id or record.next_id("item")))


def _in_use(record: Record, question: Question) -> set[int]:
    return {item for mark in record.marks.under(question) for item in mark.given or ()}
