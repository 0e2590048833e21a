"""Each matcher decides some case: the case holds with it, and fails with it taken out."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.notebooks import identify
from autograder.notebooks.align import align
from tests.grading.support import (
    FIRST,
    SECOND,
    THIRD,
    Paper,
    cells_of,
    define,
    labelled,
    master_of,
    notebook_of,
    released,
    three_points,
)

TEST, TASK = f"{SECOND}_check", f"{SECOND}_task"
RIGHT, WRONG = define(SECOND), define(SECOND, "return 0")
STUB = define(SECOND, "# YOUR CODE HERE\n    raise NotImplementedError()")
QUESTION = "## Write `total_updates`"


def answer(name, source, **options):
    return labelled(name, source, solution=True, **options)


def graded_by(name, source):
    return labelled(name, source, points=1, locked=True)


def function_f(value):
    return f"def f():\n    ### BEGIN SOLUTION\n    return {value}\n    ### END SOLUTION"


PICTURE = labelled("picture", "import math\nshown = draw()", locked=True)
PICTURE.metadata.tags = ["picture"]
SOURCE = notebook_of(
    *three_points().cells[:-3],
    labelled("given", "rows = [1, 2]", locked=True),
    answer("x", "x = 1"),
    graded_by("x_check", "assert x == 1"),
    answer("f1", function_f(1)),
    graded_by("f1_check", "assert f() == 1"),
    answer("f2", function_f(2)),
    graded_by("f2_check", "assert f() == 2"),
    answer("plot", "plot()", points=1),
    PICTURE,
    new_code_cell("rate = 0.1", id="free"),
    *three_points().cells[-3:],
)
MASTER, BLANK = master_of(SOURCE), released(SOURCE)
F = "def f():\n    return {}".format


def text(paper, source, after):
    return paper.add(source, after, new_markdown_cell)


# For each matcher: an edit of the blank paper, a slot, and the text that should be found for it.
CASES = {
    "stub_of_a_function": [
        (lambda p: p.delete(SECOND).add(RIGHT, "setup").add(f"{STUB}  # ?", TASK), SECOND, RIGHT),
        (lambda p: p.set(FIRST, f"{STUB}  # ?").add(RIGHT, "setup").delete(SECOND), SECOND, RIGHT),
    ],
    "label_of_an_answer": [
        (lambda p: p.set("x", "y = 2").move("x", "title"), "x", "y = 2"),
        (lambda p: p.set("why", "Because.").move("why", "title"), "why", "Because."),
        (lambda p: p.set(SECOND, "def total(): pass"), SECOND, "def total(): pass"),
    ],
    "same_text": [
        (lambda p: p.convert("setup", "markdown").strip(), "setup", "import math"),
        (lambda p: p.set(TASK, "That is all.").set("closing", QUESTION), TASK, QUESTION),
    ],
    "label_of_a_given_cell": [
        (lambda p: p.set(TEST, "1 + 1"), TEST, "1 + 1"),
        (lambda p: (p.set(TASK, "Gone")[TASK].update(metadata={}), p)[1], TASK, "Gone"),
    ],
    "closest_claimant": [
        (lambda p: p, SECOND, STUB),
        (lambda p: p.set("why", ""), "why", ""),
        (lambda p: p.set(TASK, "Gone"), TASK, "Gone"),
        (lambda p: p.copy(TASK, "Write `total_updates`!").set(TASK, "A"), TASK, "A"),
    ],
    "edited_and_unlabelled": [
        (lambda p: p.wrap("setup", after="\nimport os").strip(), "setup", "import math\nimport os"),
        (lambda p: p.set(TASK, "# Write `total_updates`").strip(), TASK, "# Write `total_updates`"),
    ],
    "defines_its_function": [
        (lambda p: p.add(RIGHT, "setup"), SECOND, RIGHT),
        (lambda p: p.set(SECOND, WRONG).add(RIGHT, SECOND), SECOND, RIGHT),
        (lambda p: p.set(SECOND, RIGHT).copy(SECOND, "print(1)"), SECOND, RIGHT),
        (lambda p: p.set(FIRST, RIGHT), SECOND, RIGHT),
        (lambda p: p.set("f2", F(2)).copy("f2", "f()").add(F(3), "f2"), "f2", F(2)),
    ],
    "carries_its_label": [
        (lambda p: p.set("why", "One.").copy("why", "Two."), "why", "One.\n\nTwo."),
        (lambda p: p.copy("x", "x = 2").copy("x", "x = 1").copy("x", "x = 3", None), "x", "x = 2"),
        (lambda p: p.copy("x", "x = 2").copy("x", "x = 1").convert("copy-24", "raw"), "x", "x = 1"),
    ],
    "prose_in_its_place": [
        (lambda p: text(p, "Because.", "why"), "why", "Because."),
        (lambda p: p.add("# Because.", "why").add("x = 2", "why"), "why", "# Because."),
        (lambda p: p.add("It is so.").add("%who"), "why", "It is so."),
        (lambda p: p.wrap("why_task", after="\nBecause."), "why", "Because."),
    ],
    "binds_its_names_in_its_place": [
        (lambda p: p.add("x = 2", "x").add("x = 1", "x"), "x", "x = 2"),
        (lambda p: text(p, "x = 2", "x").add("x = 1", "x"), "x", "x = 1"),
        (lambda p: text(p, f"```python\n{RIGHT}\n```", SECOND), SECOND, RIGHT),
    ],
    "binds_its_names_below_the_test": [
        (lambda p: p.add("x = 1").add("x = 2"), "x", "x = 1"),
        (lambda p: text(p, RIGHT, THIRD), SECOND, RIGHT),
    ],
    "any_code_in_its_place": [
        (lambda p: p.add("draw(2)", "plot").add("draw(1)", "plot"), "plot", "draw(2)"),
        (lambda p: p.add("y = 1", "x").delete("x"), "x", "y = 1"),
    ],
}
LISTS = ("CLAIMS", "GIVEN_MATCHERS", "ANSWER_MATCHERS")

# What no matcher may take: the slot keeps its stub, or stays missing.
LEFT_ALONE = [
    (lambda p: p.add("y = 1", "x"), "x"),
    (lambda p: p.add("y = 1", SECOND).delete(SECOND), SECOND),
    (lambda p: p.add(F(2)), "f1"),
    (lambda p: p.add(F(1), "f1"), "f2"),
    (lambda p: text(p, "A note.", "title"), "why"),
    (lambda p: text(p, RIGHT, "title"), SECOND),
    (lambda p: p.wrap("given", after="\nx = 1").strip(), "given"),
    (lambda p: text(p.delete(TASK), "Something quite different", FIRST), TASK),
]


def found(edit, name):
    matching = identify.identify(MASTER, cells_of(edit(Paper(BLANK))))
    slot = next(slot for slot in MASTER.slots if slot.released.id == name)
    return slot, matching.found.get(slot)


def test_every_matcher_has_a_table():
    assert [m.__name__ for name in LISTS for m in getattr(identify, name)] == list(CASES)


@pytest.mark.parametrize(
    ("matcher", "number"), [(m, n) for m, cases in CASES.items() for n in range(len(cases))]
)
def test_it_places_its_cases_and_is_needed_for_them(matcher, number, monkeypatch):
    edit, name, expected = CASES[matcher][number]
    assert found(edit, name)[1].source == expected
    for listed in LISTS:
        others = [m for m in getattr(identify, listed) if m.__name__ != matcher]
        monkeypatch.setattr(identify, listed, others)
    assert getattr(found(edit, name)[1], "source", None) != expected


@pytest.mark.parametrize(("edit", "name"), LEFT_ALONE)
def test_other_cells_are_left_alone(edit, name):
    slot, cell = found(edit, name)
    assert cell is None or slot.is_untouched(cell)


def code_run(edit):
    cells = align(MASTER, cells_of(edit(Paper(BLANK)))).cells
    return [cell.code for cell in cells if cell.code]


GIVEN_TEST = MASTER.slots[7].source
IMPORT = "from utils.checks import check"

# An edit, and code that then runs in this order with nothing between.
ORDERS = {
    "a cell above everything": (
        lambda p: p.add("a", "title").delete("title"),
        ["a", "import math"],
    ),
    "a deleted cell goes above the cells that stood below it": (
        lambda p: p.add("a", "setup").delete("setup"),
        ["import math", "a"],
    ),
    "but not past an exercise": (
        lambda p: p.add("a", TASK).delete(SECOND, TEST),
        ["a", STUB, GIVEN_TEST],
    ),
    "a helper moves with its answer": (
        lambda p: p.set(SECOND, RIGHT).move(SECOND).add("a", "closing"),
        ["a", RIGHT],
    ),
    "cells below a retyped answer stay where they were": (
        lambda p: p.add("a", "given").add(RIGHT, "given").delete(SECOND),
        ["rows = [1, 2]", "a"],
    ),
    "a stub does not displace an answer": (
        lambda p: p.wrap("setup", after=f"\n{RIGHT}"),
        [MASTER.slots[4].source, GIVEN_TEST],
    ),
    "an edited free cell is the student's": (lambda p: p.set("free", "a").add("b"), ["a", "b"]),
    "a picture is not drawn": (lambda p: p.add("a", "plot").add("b", "picture"), ["a", "b"]),
    "unless its imports are used": (lambda p: p.add("math", "picture"), ["import math", "math"]),
    "or its results": (lambda p: p.add("shown", "picture"), [PICTURE.source, "shown"]),
    "of an altered locked cell, only the additions run, around the assignment's": (
        lambda p: p.set("given", "a = 1\nrows = [3]\nb = 2"),
        ["a = 1", "rows = [1, 2]", "b = 2"],
    ),
    "code around a test": (
        lambda p: p.wrap(TEST, "%who\na\n", "\nb"),
        [f"%who\na\n{IMPORT}", GIVEN_TEST, "b"],
    ),
    "a comment is no code": (lambda p: p.wrap(TEST, "# Note\n"), [STUB, GIVEN_TEST]),
    "an import that has moved": (
        lambda p: p.add("from utils.sharpness import a"),
        ["from utils.curvature import a"],
    ),
}


@pytest.mark.parametrize("case", ORDERS)
def test_code_runs_in_the_order_that_the_student_meant(case):
    edit, expected = ORDERS[case]
    code = code_run(edit)
    assert any(code[start : start + len(expected)] == expected for start in range(len(code))), code


USES_HELPER = define(SECOND, "return helper()")

# An edit, and the code after which the second exercise's test gets another turn, if any.
RETESTS = {
    "a helper": (lambda p: p.set(SECOND, USES_HELPER).add("helper = int"), "helper = int"),
    "a helper's helper": (
        lambda p: p.set(SECOND, f"helper = lambda: k\n{USES_HELPER}").add("k = 1"),
        "k = 1",
    ),
    "the last correction": (lambda p: p.set(SECOND, WRONG).add(WRONG).add(RIGHT), RIGHT),
    "a correction by assignment": (
        lambda p: p.set(SECOND, WRONG).add(f"{SECOND} = max"),
        f"{SECOND} = max",
    ),
    "a helper in a later answer": (
        lambda p: p.set(SECOND, USES_HELPER).set("x", "helper = int"),
        "helper = int",
    ),
    "a correction in a later answer": (
        lambda p: p.set(SECOND, WRONG).set(THIRD, f"{RIGHT}\n{define(THIRD)}"),
        f"{RIGHT}\n{define(THIRD)}",
    ),
    "not a variable that is set again": (
        lambda p: p.set(SECOND, f"helper = int\n{USES_HELPER}").add("helper = float"),
        None,
    ),
    "nor a later answer's own helper": (
        lambda p: p.set(SECOND, f"def helper(): 1\n{USES_HELPER}").set("x", "def helper(): 2"),
        None,
    ),
    "nor a name that two exercises define": (
        lambda p: p.set(SECOND, define(SECOND, "return f()")).add(F(1), "f1").add(F(3)),
        None,
    ),
}


@pytest.mark.parametrize("case", RETESTS)
def test_a_test_runs_again_after_what_it_needs(case):
    edit, expected = RETESTS[case]
    cells = align(MASTER, cells_of(edit(Paper(BLANK)))).cells
    after = [c.code for c in cells for test in c.retests if test.slot.released.id == TEST]
    assert after == [expected] * bool(expected)
