"""Code that works in a student's kernel gets its points, or needs review. It is all synthetic."""

import json
import sys
from importlib.metadata import version

import pytest
from nbformat.v4 import new_code_cell, new_output
from nbgrader.preprocessors import ComputeChecksums
from traitlets.config import Config

from autograder.limits import Limits
from tests.exams.support import ExamRoom
from tests.grading.support import (
    EXERCISES,
    FIRST,
    SECOND,
    Classroom,
    Paper,
    define,
    labelled,
    needs_sandbox,
    notebook_of,
    three_points,
)

pytestmark = [needs_sandbox, pytest.mark.slow]

RIGHT, BODY = define(SECOND), EXERCISES[SECOND][1]
WRONG = define(SECOND, "return 0")
NUMPY = "import numpy as np\n"

# Each stands above the definition, with no outputs saved.
AS_IN_A_KERNEL = {
    "the shell": "import IPython\nIPython.get_ipython().run_line_magic('precision', '3')",
    "the kernel": "get_ipython().kernel.shell",
    "a display handle": "display('a', display_id=True).update('b')",
    "clearing": "from IPython.display import clear_output\nclear_output(wait=True)",
    "a widget": "import ipywidgets\nwith ipywidgets.Output():\n    print(1)",
    "its own process": "import psutil\npsutil.Process().memory_info()",
    "a task": "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, 1))\nassert await task",
    "another cell's number": "Out[77]",
    "a locale": "import locale\nlocale.setlocale(locale.LC_ALL, 'xx_XX.UTF-8')",
    "a file of its own": "import glob\nfound = glob.glob('data/*.csv')\nfirst = found[0]",
}
# Each is called by the answer.
INSIDE = {
    "copy": "import shutil\nopen('a', 'w')\ndef used():\n    shutil.copy('a', 'b')",
    "copy a tree": "import os, shutil, tempfile\nos.makedirs('a/b')\n"
    "def used():\n    shutil.copytree('a', tempfile.mkdtemp() + '/c')",
    "parallel": "from joblib import Parallel, delayed\n"
    "def used():\n    assert Parallel(-1)(delayed(abs)(-n) for n in [1, 2]) == [1, 2]",
}
DOUBTFUL = {
    "renamed in its cell": (f"{RIGHT.replace(SECOND, SECOND + '_fixed')}", f"{SECOND}_fixed"),
    "mended beside it": (f"{WRONG}\n{RIGHT.replace(SECOND, 'new_' + SECOND)}", f"new_{SECOND}"),
    "old NumPy": (NUMPY + define(SECOND, f"np.trapz([1, 1]); {BODY}"), "another version"),
    "an array's ptp": (NUMPY + define(SECOND, f"np.ones(1).ptp(); {BODY}"), "another version"),
    "one-element array": (NUMPY + define(SECOND, f"float(np.ones(1)); {BODY}"), "another version"),
}
# Each works on Colab, and is inside the answer.
ON_COLAB = {
    "position": "pd.Series({'a': 1})[0]",
    "one-element Series": "float(pd.Series([1]))",
    "wider value": "s = pd.Series([1]); s.loc[0] = 1.5",
    "through values": "pd.Series([1]).values[0] = 2",
    "grouping column": "pd.DataFrame({'a': [1], 'b': 2}).groupby('a').apply(lambda t: t['a'])",
    "ignored errors": "pd.to_numeric(pd.Series(['a']), errors='ignore')",
    "filled forward": "pd.Series([1]).fillna(method='ffill')",
    "new shape": "np.reshape([1], newshape=1)",
    "chained": "t = pd.DataFrame({'a': [0]}); t['a'][0] = n; n = int(t.a[0])",
    "filled in place": "t = pd.DataFrame({'a': [np.nan]}); t.a.fillna(n, inplace=True)\n"
    "    n = int(t.a.sum())",
    "whole number": "n.is_integer()",
    "empty array": "bool(np.ones(0))",
    "bound": "def first[T: (int, float)](x: T): ...",
    "field of two lines": "print(f'{n +\n        1}')",
}
# Each is inside the answer too, and fails anywhere.
SLIPS = {
    "shapes": "np.ones((2, 3)) @ np.ones(2)",
    "broadcast": "np.ones(2) + np.ones(3)",
    "axis": "np.mean([1], axis=1)",
    "in place": "w = np.arange(2); w -= 0.5",
    "key": "{}['m']",
    "list": "[n].shape",
    "no result": "np.round(print())",
    "float range": "range(n / 2)",
    "unpacking": "a, b = [n]",
    "own keyword": f"{SECOND}(rows=n)",
    "own error": "raise ValueError('too few')",
    "overflow": "10.0 ** 999",
    "bracket": "print((n)",
}
OWN = notebook_of(
    labelled("loop", "total = sum([1, 2])", solution=True),
    labelled("loop_check", "assert 'for' not in _i and In[-2] == _i", points=1, locked=True),
    labelled("free", "assert total == 3", points=0, locked=True),
    labelled(
        "fit",
        "from sklearn.dummy import DummyRegressor\n"
        "from sklearn.model_selection import cross_val_score\n"
        "scores = [cross_val_score(DummyRegressor(), [[0]] * 9, range(9), cv=2, n_jobs=n)\n"
        "          for n in (-1, 2)]",
        solution=True,
    ),
    labelled("fit_check", "assert len(scores[1]) == 2", points=1, locked=True),
    labelled("program", "import os\ncode = os.system('true')", solution=True),
    labelled("program_check", "assert code == 0", points=1, locked=True),
    labelled("half", "def half(n):\n    return n / 2", solution=True),
    labelled(
        "half_check",
        "assert half(4) == 2\n### BEGIN HIDDEN TESTS\n"
        "assert half(7777) == 3888.5, (\n    f'Odd numbers have halves too, not {half(7777)}.'\n)\n"
        "assert half(-555) < 0, 'Try -555.'\n### END HIDDEN TESTS",
        points=1,
        locked=True,
    ),
)

SOLUTION = "### BEGIN SOLUTION\n{0}{1}\n{0}### END SOLUTION"
USUAL = notebook_of(
    labelled("data", "xs = [3, 1, 2]", locked=True),
    labelled(
        "root",
        "import math\ndef root(x):\n    " + SOLUTION.format("    ", "return math.sqrt(x)"),
        solution=True,
    ),
    labelled(
        "twice",
        "TWO = 2\ndef twice(x):\n    " + SOLUTION.format("    ", "return TWO * x"),
        solution=True,
    ),
    labelled(
        "t1",
        "assert root(4) == 2\n### BEGIN HIDDEN TESTS\nassert root(81) == 9\n### END HIDDEN TESTS",
        points=1,
        locked=True,
    ),
    labelled("t2", "import numpy as np\nnp.mean([twice(2) == 4, twice(3) == 6])", points=1),
    labelled("total", "total = None\n" + SOLUTION.format("", "total = sum(xs)"), solution=True),
    labelled("t3", "assert total == 6", points=1, locked=True),
)
GIVEN_IN_A_STUB = notebook_of(
    labelled("setup", "import math", locked=True),
    labelled("top", "xs = [3, 1]\ntop = None\n" + SOLUTION.format("", "top = 3"), solution=True),
    labelled("t1", "assert top == max(xs)", points=1, locked=True),
    labelled("add", "def add(v):\n    " + SOLUTION.format("    ", "return sum(v)"), solution=True),
    labelled("t2", "assert add(xs) == 4", points=1, locked=True),
)
WITH_AN_EXAMPLE = notebook_of(
    labelled("step", SOLUTION.format("", "step = 2"), solution=True),
    new_code_cell("rate = 1  # Or choose your own.", id="example"),
    labelled("goal", "goal = 2", locked=True),
    labelled("t1", "assert rate * step == goal", points=1, locked=True),
)
# Each is a cell that Run All leaves harmless, and the cell that it follows.
SCRATCH = {
    "at the top": ("xs, top = [5], 4", None),
    "above the stub": ("xs = [5]", "setup"),
    "with the answer's name": ("xs, top = [5], 4", "setup"),
    "at the end": ("xs = [5]", "t2"),
    "changes the data": ("xs.append(9)\ntop = 0", "t2"),
}
TRIM = "rows = rows[1:]\nprint('The rows:', rows)"
ONCE_ONLY = notebook_of(
    labelled("load", "rows = [0, 1, 2, 3]", locked=True),
    labelled("trim", TRIM, locked=True),
    labelled("size", "n = 3", locked=True),
    labelled("mean", SOLUTION.format("", "mean = sum(rows) / n"), solution=True),
    labelled("t0", "assert rows\ngoal = 2", points=0, locked=True),
    labelled("t1", "assert mean == goal", points=1, locked=True),
)
BY_SIZE, HALF = "mean = n / 3", "\ndef half(x):\n    return x / 2"
LOCKED_EDITS = {
    "prints less": (lambda p: p.set("trim", "rows = rows[1:]\nprint(rows)"), 1),
    "mistypes a print": (lambda p: p.wrap("trim", after="\nprint(rwos)"), 1),
    "fetched a typo": (lambda p: with_checksums(p.set("trim", TRIM.replace("The", "Teh"))), 1),
    "trims more": (lambda p: p.set("trim", "rows = rows[3:]"), 1),
    "tries another size": (lambda p: p.set("size", "n = 30"), 1),
    "needs its own size": (lambda p: p.set("size", "n = 6").set("mean", BY_SIZE), None),
    "and saved the pass": (
        lambda p: was_run(p.set("size", "n = 6").set("mean", BY_SIZE), "t1"),
        None,
    ),
    "adds its own size": (lambda p: p.set("size", "n = 3\nn = 6").set("mean", BY_SIZE), None),
    "beside a helper": (
        lambda p: p.set("size", f"n = 4{HALF}").set("mean", "mean = half(n)"),
        None,
    ),
    "writes into the rows": (
        lambda p: p.wrap("load", after="\nrows[1] = 2").set("mean", "mean = rows[0]"),
        None,
    ),
    "moves a later test's goal": (
        lambda p: p.set("t0", "assert rows\ngoal = 1").set("mean", BY_SIZE),
        None,
    ),
    "tries another goal": (lambda p: p.set("t0", "assert rows\ngoal = 1\nmean = 1"), 1),
    "adds a helper": (
        lambda p: p.wrap("trim", after=HALF).set("mean", "mean = half(rows[2] + 1)"),
        1,
    ),
    "adds a value": (lambda p: p.wrap("trim", after="\nk = rows[1]").set("mean", "mean = k"), 1),
    "adds to a size": (lambda p: p.set("size", f"n = 9{HALF}").set("mean", "mean = half(4)"), 1),
    "looks at the rows": (lambda p: p.wrap("trim", after="\nrows.count(1)"), 1),
    "is wrong anyway": (lambda p: p.set("size", "n = 30").set("mean", "mean = n"), 0),
    "fetched another size": (
        lambda p: with_checksums(p.set("size", "n = 6")).set("mean", "mean = n / 3"),
        None,
    ),
}
MUST_CALL = notebook_of(
    labelled("helper", "def double(x):\n    return 2 * x", locked=True),
    labelled("four", "def four():\n    " + SOLUTION.format("    ", "double(2)"), solution=True),
    labelled(
        "t1",
        "del double\ntry:\n    four()\nexcept NameError:\n    pass\nelse:\n    assert False",
        points=1,
        locked=True,
    ),
)
NEWER_PYTHON = 1 if sys.version_info >= (3, 12) else None
SQUARE_ROOT = "def root(x):\n    return math.sqrt(x)"


def rooted(paper, body, above=""):
    return paper.set("root", f"import math\n{above}\ndef root(x):\n    {body}")


def with_checksums(paper):
    return Paper(ComputeChecksums().preprocess(paper.notebook, {})[0])


def was_run(paper, cell):
    paper[cell].execution_count = 1
    return paper


# Each takes a solved paper and a blank one, and has the points of the three tests.
IN_PLAIN_NBGRADER = {
    "answered below the stub": (lambda p, b: b.add(SQUARE_ROOT, "root"), [1, 0, 0]),
    "a value above its stub": (
        lambda p, b: rooted(b, "return x**0.5", "total = sum(xs)"),
        [1, 0, 1],
    ),
    "two answers in one cell": (
        lambda p, b: rooted(b, "return x**0.5\ndef twice(x):\n    return TWO * x"),
        [1, 1, 0],
    ),
    "data reset by a copy": (
        lambda p, b: p.add("xs = [3, 1, 2]", "data").add("xs.pop()", "data"),
        [1, 1, 1],
    ),
    "an answer at the end with other data": (
        lambda p, b: b.set("total", "total = sum(xs)").add(f"xs = [9]\n{SQUARE_ROOT}"),
        [1, 0, 1],
    ),
    "data changed below the test that was moved up": (
        lambda p, b: p.add("xs = []", "t2").move("total", "data").move("t3", "total"),
        [1, 1, 1],
    ),
    "a library above a blank": (lambda p, b: rooted(b, "import no_such"), [None, 0, 0]),
    "passed when it was saved": (lambda p, b: was_run(rooted(p, "return 0"), "t1"), [None, 1, 1]),
    "passed only what it saw": (lambda p, b: was_run(rooted(p, "return 2"), "t1"), [0, 1, 1]),
    "passed its own edit": (
        lambda p, b: was_run(rooted(p, "return 0").set("t1", "# assert root(4) == 2"), "t1"),
        [0, 1, 1],
    ),
    "helper ran there": (
        lambda p, b: was_run(
            rooted(p, "return half(x)").copy("data", "[].add(1)\nhalf = math.sqrt"), "copy-7"
        ),
        [None, 1, 1],
    ),
    "helper for another NumPy": (
        lambda p, b: rooted(p, "return x**half").add("import numpy\nnumpy.Half\nhalf = .5", "data"),
        [None, 1, 1],
    ),
    "run out of order": (
        lambda p, b: p.set("total", "total = six").add("six = sum(xs)"),
        [1, 1, None],
    ),
    "never defined": (lambda p, b: p.set("total", "total = six"), [1, 1, 0]),
    "another Python's f-string": (
        lambda p, b: rooted(p, "return x**0.5", 'print(f"{"a" +}")'),
        [None, 1, 1],
    ),
    "a helper beside such an f-string": (
        lambda p, b: rooted(p, "return x**half").add('half = .5\nf"{"a" +}"', "data"),
        [None, 1, 1],
    ),
    "quotes in an f-string": (
        lambda p, b: rooted(p, "return x**0.5", r'print(f"{"\n".join("ab")}")'),
        [NEWER_PYTHON, 1, 1],
    ),
    "a type parameter": (
        lambda p, b: p.set("root", "def root[T](x: T):\n    return x**0.5"),
        [NEWER_PYTHON, 1, 1],
    ),
    "a type alias": (
        lambda p, b: p.set("root", "def root(x: V):\n    return x**0.5").add(
            "type V = int", "data"
        ),
        [NEWER_PYTHON, 1, 1],
    ),
    "brackets for parentheses": (
        lambda p, b: p.set("root", "def root[x]\n    return 2"),
        [0, 1, 1],
    ),
    "a missing key": (lambda p, b: rooted(p, "return {1: x}[0]"), [0, 1, 1]),
    "a position in a Series": (
        lambda p, b: rooted(p, "return pd.Series({'a': x})[0] ** 0.5", "import pandas as pd"),
        [1 if version("pandas") < "3" else None, 1, 1],
    ),
    "a chained assignment": (
        lambda p, b: rooted(
            p,
            "t = pd.DataFrame({'a': [0.0]}); t['a'][0] = x**0.5; return t.a[0]",
            "import warnings, pandas as pd\nwarnings.simplefilter('ignore')",
        ),
        [1 if version("pandas") < "3" else None, 1, 1],
    ),
    "a utils of their own": (
        lambda p, b: {
            "usual.ipynb": rooted(p, "return utils.root(x)", "import utils"),
            "utils.py": "from math import sqrt as root",
        },
        [None, 1, 1],
    ),
    "a missing key in a module": (
        lambda p, b: {
            "usual.ipynb": p.set("root", "from mine import root"),
            "mine.py": "def root(x):\n    return {}[x]",
        },
        [0, 1, 1],
    ),
    "a position in a module": (
        lambda p, b: {
            "usual.ipynb": p.set("root", "from mine import root"),
            "mine.py": "import pandas\ndef root(x):\n    return pandas.Series({'a': x})[0] ** 0.5",
        },
        [1 if version("pandas") < "3" else None, 1, 1],
    ),
    "a noisy module": (
        lambda p, b: {
            "usual.ipynb": p.set("root", "from mine import root"),
            "mine.py": "import sys\ndef root(x):\n    print(x, file=sys.stderr)\n    return x**0.5",
        },
        [None, 1, 1],
    ),
    "half right by NumPy": (
        lambda p, b: p.set("twice", "def twice(x):\n    return x * x"),
        [1, None, 1],
    ),
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("code"), seconds=30)
    solved, _ = room.assign(three_points())
    for student, code in AS_IN_A_KERNEL.items():
        room.submit(student, solved().wrap(SECOND, f"{code}\n"))
    for student, code in INSIDE.items():
        room.submit(student, solved().set(SECOND, f"{code}\n{define(SECOND, f'used(); {BODY}')}"))
    for student, (code, _) in DOUBTFUL.items():
        room.submit(student, solved().set(SECOND, code))
    for student, code in (ON_COLAB | SLIPS).items():
        answer = define(SECOND, f"{code}\n    {BODY}")
        room.submit(student, solved().set(SECOND, f"{NUMPY}import pandas as pd\n{answer}"))
    failed_there = solved().set(SECOND, DOUBTFUL["old NumPy"][0])
    failed_there[f"{SECOND}_check"].outputs = [new_output("error", ename="CheckFailed")]
    room.submit("failed there too", failed_there)
    chained = define(FIRST, f"t = pd.DataFrame({{'a': [0]}}); t['a'][0] = 1; {EXERCISES[FIRST][1]}")
    paper = solved().set(FIRST, f"import pandas as pd\n{chained}").set(SECOND, WRONG)
    room.submit("chained elsewhere", paper)
    room.submit("own test", solved().set(SECOND, f"{WRONG}\ndef test_{SECOND}(): ..."))

    own, blank = room.assign(OWN, "own")
    room.submit("right", own(), "own")
    room.submit("loops", blank().set("loop", "total = sum(n for n in [1, 2])"), "own")
    room.submit("lists files", blank().add("files = !ls"), "own")
    for student, body in {"rounds": "n // 2", "unsigned": "abs(n) / 2"}.items():
        room.submit(student, blank().set("half", f"def half(n):\n    return {body}"), "own")
    solved, blank = room.assign(USUAL, "usual")
    for student, (edit, _) in IN_PLAIN_NBGRADER.items():
        room.submit(student, edit(solved(), blank()), "usual")
    _, blank = room.assign(GIVEN_IN_A_STUB, "given")
    for student, (code, above) in SCRATCH.items():
        scratch = blank().set("add", "def add(v):\n    return sum(v)").add(code, above)
        scratch.cells[:0] = [] if above else [scratch.cells.pop()]
        room.submit(student, scratch, "given")
    solved, _ = room.assign(WITH_AN_EXAMPLE, "example")
    room.submit("tidy", solved().set("step", "rate, step = 2, 1").delete("example"), "example")
    room.submit("own goal", solved().set("step", "step = goal = 5").delete("goal"), "example")
    room.submit("late goal", solved().set("step", "step = goal = 5").move("goal"), "example")
    solved, _ = room.assign(ONCE_ONLY, "once")
    for student, (edit, _) in LOCKED_EDITS.items():
        room.submit(student, edit(with_checksums(solved())), "once")
    solved, _ = room.assign(MUST_CALL, "calls")
    room.submit("deleted", solved().delete("four"), "calls")
    room.submit("below", solved().set("four", "def four():\n    return 4").move("four"), "calls")
    typed = solved().delete("four").wrap("helper", after="\ndef four():\n    return 4")
    room.submit("in a locked cell", typed, "calls")
    one, _ = room.assign(USUAL, "parts", "one")
    _, two = room.assign(three_points(), "parts", "two")
    room.submit("both in one", {"one.ipynb": one().add(RIGHT)}, "parts")
    (room.root / "source/parts/notes.txt").write_text("Write here.")
    for student, notes in {"took notes": "It sets how far.", "left them": "Write here."}.items():
        room.submit(student, {"two.ipynb": two().set(SECOND, RIGHT), "notes.txt": notes}, "parts")
    room.submit("only one", {"one.ipynb": one()}, "parts")
    room.said = room.grade().stdout
    return room


def own_points(room, student):
    return [exercise.points for exercise in room.result(student, "own").exercises[:4]]


@pytest.mark.parametrize("student", AS_IN_A_KERNEL | INSIDE)
def test_it_costs_nothing(room, student):
    assert room.points(student) == [1, 1, 1], room.result(student)


@pytest.mark.parametrize("student", DOUBTFUL)
def test_a_zero_would_be_a_guess(room, student):
    assert room.points(student) == [1, None, 1]
    assert DOUBTFUL[student][1] in room.exercise(student, SECOND).review


@pytest.mark.parametrize("student", ON_COLAB)
def test_what_works_on_colab_is_no_zero(room, student):
    assert room.points(student) in ([1, 1, 1], [1, None, 1]), room.result(student)


@pytest.mark.parametrize("student", SLIPS)
def test_an_ordinary_slip_is_a_zero(room, student):
    assert room.points(student) == [1, 0, 1], room.result(student)


def test_a_plain_failure_is_still_a_zero(room):
    assert room.points("failed there too") == room.points("own test") == [1, 0, 1]
    assert room.points("chained elsewhere") == [1, 0, 1]
    assert own_points(room, "lists files") == [1, 0, 0, 0]


@pytest.mark.parametrize("student", IN_PLAIN_NBGRADER)
def test_an_assignment_of_plain_asserts(room, student):
    result = room.result(student, "usual")
    assert [exercise.points for exercise in result.exercises] == IN_PLAIN_NBGRADER[student][1]


@pytest.mark.parametrize("student", SCRATCH)
def test_a_scratch_cell_that_is_taken_for_an_answer_spoils_no_other(room, student):
    assert [exercise.points for exercise in room.result(student, "given").exercises] == [0, 1]


@pytest.mark.parametrize(("student", "points"), [("tidy", 1), ("own goal", 0), ("late goal", 0)])
def test_only_a_cell_that_is_not_locked_may_be_left_out(room, student, points):
    assert room.result(student, "example").exercises[0].points == points


@pytest.mark.parametrize("student", LOCKED_EDITS)
def test_an_edit_of_a_locked_cell_costs_no_points_and_a_changed_value_earns_none(room, student):
    assert room.result(student, "once").exercises[-1].points == LOCKED_EDITS[student][1]


def test_a_pass_by_a_changed_value_is_no_pass_of_the_check_as_it_was_handed_out(room):
    exercise = room.result("and saved the pass", "once").exercises[-1]
    assert exercise.review == "t1 does better with the student's changes to locked cells: size."
    assert not exercise.has_passed


@pytest.mark.parametrize("student", ["deleted", "below", "in a locked cell"])
def test_no_test_is_passed_by_the_absence_of_its_function(room, student):
    assert room.result(student, "calls").exercises[0].points == 0


def test_a_missing_notebook_needs_review_if_another_has_its_answers(room):
    assert room.result("both in one", "parts").review == "one.ipynb has answers to two."
    assert [e.points for e in room.result("only one", "parts").exercises] == [1] * 3 + [0] * 3 + [
        None
    ]


def test_a_written_answer_may_be_in_an_edited_copy_of_a_given_file(room):
    edited, left = (room.result(s, "parts").exercises[-1] for s in ("took notes", "left them"))
    assert ([place.text for place in edited.elsewhere], left.elsewhere) == (
        ["It sets how far."],
        [],
    )


def test_a_test_that_the_solution_fails_gives_no_zero_until_the_solution_is_mended(tmp_path):
    room, source = Classroom(tmp_path), Paper(three_points())
    solved, _ = room.assign(source.set(SECOND, WRONG).notebook)
    room.submit("ann", solved())
    assert f"Its own solution fails {SECOND}" in room.grade().stdout
    assert room.points("ann") == [1, None, 1]
    room.assign(source.set(SECOND, RIGHT).notebook)
    room.grade()
    assert room.points("ann") == [1, 0, 1]


def test_a_copy_that_differs_only_in_its_saved_run_is_graded_again(tmp_path):
    room = Classroom(tmp_path)
    solved, _ = room.assign(three_points(asserts=True))
    paper = solved().set(SECOND, WRONG)
    for copy, points in ((paper.bytes(), 0), (was_run(paper, f"{SECOND}_check"), None)):
        room.submit("ann", {"hw.ipynb": copy})
        room.grade()
        assert room.points("ann") == [1, points, 1]


def test_a_test_can_read_the_history(room):
    assert own_points(room, "right")[:3] == [1, 0, 1]
    assert own_points(room, "loops") == [0, 0, 0, 0]


def test_a_solution_that_cannot_run_confined_holds_up_only_its_own_exercise(room):
    assert own_points(room, "right")[3] is None
    [warning] = [line for line in room.said.splitlines() if "Its own solution" in line]
    assert "fails program" in warning and "answers that fail need review" in warning


def test_a_hidden_asserts_message_is_shown_without_its_inputs(room):
    rounds, unsigned = (room.result(s, "own").exercises[4] for s in ("rounds", "unsigned"))
    assert rounds.message.endswith("Odd numbers have halves too, not ….")
    assert unsigned.message == "✗ half fails a test that you have not seen."


@pytest.mark.parametrize("section", ["Execute", "ExecutePreprocessor"])
def test_nbgraders_timeout_is_honoured(section):
    assert Limits.configured(Config({section: {"timeout": 300}})).cell_seconds == 300
    assert Limits.configured(Config({section: {"timeout": -1}})).cell_seconds == 3600


def test_an_exam_answer_that_may_have_worked_needs_review(tmp_path):
    room, name = ExamRoom(tmp_path), "mend_the_loop"
    room.configure("c.Execute.timeout = 3")
    students = ["slow", "numpy", "ran", "renamed", "other", "wrong"]
    room.new("\n".join(students), "--questions", "2", "--include", name)

    def starting_with(student, line):
        key = room.key(student)[name].source
        return room.paper(student).set(name, f"{key}\nold = {name}\ndef {name}(*a):\n    {line}")

    ran = starting_with("ran", "np.reshape([1], newshape=1)")
    ran[f"{name}_check"].execution_count = 3
    papers = {
        "slow": starting_with("slow", "sum(range(10**10)); return old(*a)"),
        "numpy": starting_with("numpy", "float(np.ones(1)); return old(*a)"),
        "ran": ran,
        "wrong": starting_with("wrong", "1 / 0"),
    }
    for student, new in (("renamed", f"{name}_fixed"), ("other", "mine")):
        mended = room.key(student)[name].source.replace(name, new)
        papers[student] = Paper(room.paper(student).notebook).wrap(name, after=f"\n{mended}")
    for student, paper in papers.items():
        room.submit(student, paper, "quiz")
    rows = json.loads(room.grade("quiz", "--json").stdout)
    points = {row["student"]: row["points"] for row in rows if row["exercise"] == name}
    assert points == dict.fromkeys(students) | {"wrong": 0}
