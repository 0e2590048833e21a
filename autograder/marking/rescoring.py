"""The rubric in force: the items of source/, with what markers have changed or added since.

A mark names its items, so every score follows a change to them.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, replace
from itertools import product

from autograder.errors import Refusal
from autograder.notebooks.rubric import RubricItem, read_rubric
from autograder.record.changes import moved_grades
from autograder.record.grades import rubric_of
from autograder.record.record import Record
from autograder.reports.outline import Outlines
from autograder.rules.marks import Item, Question, deducts, rescaled

ALIKE = 60
"""Out of 100. Wording that is at least this close to an item's is that item, reworded."""
COPIED = 90
"""The same, for an item that a marker added. Nothing says that source/ is meant to have it."""
TOTAL, TOP_LEVEL = "total", "top level"


def follow_rubrics(record: Record, assignments: Iterable[str]) -> list[str]:
    """Take over the changes to rubrics that have been opened, and say whose grades they moved."""
    opened = sorted(filter(record.items.under, assignments))
    with moved_grades(record, opened) as moved:
        for name in opened:
            take_up_rubrics(record, name)
    return moved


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
            item = replace(item, points=new.points, out_of=most)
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


def check_signs(
    before: Sequence[Item], after: Sequence[Item], given: Collection[int], change: str
) -> None:
    """Refuse a change that would turn round the meaning of marks that have these items."""
    if deducts(before) != deducts(after):
        start = "full marks" if deducts(before) else "zero"
        raise Refusal(
            f"The answers so far were marked from {start}, and {change} would change that. "
            "A rubric starts from full marks only if it has deductions and nothing else."
        )
    for old, new in product(before, after):
        if old.id == new.id and old.id in given and old.points * new.points < 0:
            raise Refusal(
                f"“{old.criterion}” has been given, and {change} would change its sign. "
                "Make it worth 0 in its old words, and add a new item."
            )


def following_source(
    question: Question,
    items: Sequence[Item],
    source: Sequence[RubricItem],
    most: float,
    in_use: Collection[int],
) -> list[Item]:
    """The items, with whatever has changed in source/ since it was last read. A new one has id 0.

    An item or a whole rubric that has gone from there stays while anyone has it, so that a slip in
    editing a notebook costs nobody points. The items of source/ have one scale, which becomes the
    question's points, `most`, only once they are rewritten for those.
    """
    if in_use and not source:
        return list(items)
    known, worths = [i for i in items if i.in_source], {i.id: i.worth(most) for i in items}
    scale = next((item.scale for item in known if item.scale != most), most)
    was = sorted(filter(None, (item.as_written["points"] for item in known)))
    now = sorted(filter(None, (item.points for item in source)))
    if [item.in_source for item in known] != list(map(asdict, source)):
        items = _merged(question, items, source, scale, in_use)
    if not known or not (drafts := known[0].drafts + (was,) * (was != now)):
        return list(items)
    fit, old_fit = _fit(now, most), _fit(now, scale)
    is_kept = now in drafts or (old_fit and old_fit == _fit(drafts[0], scale) and fit != TOTAL)
    if scale == most:
        return [replace(i, drafts=() if is_kept or fit == TOTAL else drafts) for i in items]
    multiplied = ([round(rescaled(p, scale, most), 2) for p in draft] for draft in drafts)
    is_multiplied = [round(p, 2) for p in now] in multiplied
    is_unclear = not (fit or is_multiplied)
    if is_kept or (is_unclear and all(i.worth(most) in (0, worths.get(i.id)) for i in items)):
        return [replace(item, drafts=drafts) for item in items]
    if is_unclear and in_use:
        raise Refusal(
            f"The rubric of {question.cell} in source/{question.assignment} was for {scale:g} "
            f"points, and the question has {most:g}. Which are its new points for? Make them add "
            f"up to {most:g}, or multiply the old ones by {most:g}/{scale:g} and run this first."
        )
    # A marker's own item keeps its share, unless points were only added or taken away.
    is_added_to = fit == TOTAL and not is_multiplied and {*drafts[0]} & {*now}
    moved = items if is_added_to else [i for i in items if i.in_source]
    return [replace(i, out_of=most, scale=most, drafts=()) if i in moved else i for i in items]


def _fit(points: Sequence[float], most: float) -> str:
    """How these items give a question's full points, if they do."""
    if math.isclose(sum(max(each, 0) for each in points), most):
        return TOTAL
    return TOP_LEVEL if max(map(abs, points), default=0) == most else ""


def _merged(
    question: Question,
    items: Sequence[Item],
    source: Sequence[RubricItem],
    scale: float,
    in_use: Collection[int],
) -> list[Item]:
    matches, found = _matches(source, items, in_use), []
    for number, now in enumerate(map(asdict, source)):
        item = matches.get(number) or Item(*question, 0, **now, out_of=scale)
        changes = {name: value for name, value in now.items() if item.as_written[name] != value}
        changes |= {"out_of": scale} if "points" in changes else {}
        place = number - len(source)  # Below zero, to come before the markers' own.
        found.append(replace(item, **changes, in_source=now, position=place, scale=scale))
    for item in (item for item in items if item not in matches.values()):
        if not item.in_source:
            found.append(item)
        elif item.id in in_use:
            found.append(replace(item, in_source=None, left_source=item.in_source, position=0))
    return sorted(found, key=lambda item: item.position)


def _matches(
    source: Sequence[RubricItem], items: Sequence[Item], in_use: Collection[int]
) -> dict[int, Item]:
    """For each place in `source`, the stored item with its words, or else the one most like it.

    Like wording or the same place is enough, and the same points weigh half as much. An item's
    words and points change together only if no other pairing has half the weight.
    """
    from rapidfuzz import fuzz

    points, pairs = [item.as_written["points"] for item in items if item.in_source], []
    is_as_long, has_same_points = len(points) == len(source), points == [i.points for i in source]
    for item, (number, now) in product(items, enumerate(source)):
        was, in_place = item.as_written, is_as_long and item.position == number - len(source)
        same_words = bool(now.for_student) and now.for_student == was["for_student"]
        like = max(fuzz.ratio(was["criterion"].lower(), now.criterion.lower()), 90 * same_words)
        weight = (like >= ALIKE) + in_place + (was["points"] == now.points) / 2
        if item.in_source or (like >= COPIED and item.points * now.points >= 0):
            pairs.append((like == 100, weight, like, number, item))
    pairs.sort(key=lambda pair: pair[:3], reverse=True)
    matches = {}
    while pairs and pairs[0][1] >= 1:
        is_same, weight, like, number, item = pairs.pop(0)
        rivals = [pair for pair in pairs if pair[3] == number or pair[4] is item]
        # Equal points may be chance, if others have changed and other words are more like its own.
        is_likest = has_same_points or all(pair[2] <= like for pair in rivals)
        is_harmless = is_same or (is_likest and item.as_written["points"] == source[number].points)
        if is_harmless or all(pair[1] < weight / 2 for pair in rivals):
            matches[number], pairs = item, [pair for pair in pairs if pair not in rivals]
        elif in_use:
            raise Refusal(
                f"Which item of {item.cell} in source/{item.assignment} was “{item.criterion}”? "
                "Change only the rubric's words, run this again, and then change the rest."
            )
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
    if any(mark.given is not None for mark in record.marks.under(question)):
        check_signs(before, items, _in_use(record, question), change)
    for item in before:
        record.items.remove(item)
    for item in items:
        record.items.put(replace(item, id=item.id or record.next_id("item")))


def _in_use(record: Record, question: Question) -> set[int]:
    return {item for mark in record.marks.under(question) for item in mark.given or ()}
