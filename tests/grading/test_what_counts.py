"""What is an answer, what runs, and what a mark or a pass is for. The work is synthetic."""

from contextlib import closing

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.preprocessors import ComputeChecksums

from autograder.grading.grade_files import grade_files
from autograder.grading.graded_copy import render
from autograder.limits import Limits
from autograder.notebooks.align import align
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.master import Master
from autograder.notebooks.recognise import Recogniser
from autograder.rules.results import Result
from autograder.sandbox.launch import Sandbox
from tests.grading.support import (
    Paper,
    cells_of,
    labelled,
    master_of,
    needs_sandbox,
    notebook_of,
    released,
)

pytestmark = needs_sandbox

REVIEW = None


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    def grade(master, files, previous=None, editable=None, **limits):
        def saved(texts):
            folder = tmp_path_factory.mktemp("work")
            for name, text in texts.items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(text.encode() if type(text) is str else text.bytes())
            return {name: folder / name for name in texts}

        masters = [master if isinstance(master, Master) else master_of(master)]
        paths = saved(files if isinstance(files, dict) else {"hw.ipynb": files})
        assignment = Assignment("hw", masters, Recogniser(masters, {}), {}, saved(editable or {}))
        graded = grade_files(assignment, "", lambda: paths, sandbox, Limits(**limits), previous)
        return Result("hw", "", "", "", graded.notebooks)

    with closing(Sandbox()) as sandbox:
        yield grade


def exercise(test, *given, points=1):
    """Given cells, an answer `x`, and its test."""
    check = labelled("x_check", test, points=points, locked=True)
    return notebook_of(*given, labelled("x", "x = 1", solution=True), check)


def answering(source, text):
    return Paper(released(source)).set("x", text)


BUGGY = "def total(xs):\n    t = 0\n    for x in xs:\n        t += x\n        return t"
MENDED = BUGGY.replace("        return", "    return")
TO_MEND = exercise("assert total([1, 2]) == 3")
TO_MEND.cells[0].source = BUGGY
INDENTS = {
    "mended": (lambda p: p.set("x", MENDED), 1, True),
    "without labels": (lambda p: p.set("x", MENDED).strip(), 1, True),
    "in a copy": (lambda p: p.copy("x", MENDED), 1, True),
    "in a copy of the file": (
        lambda p: {"hw.ipynb": p, "copy.ipynb": Paper(p.notebook).set("x", MENDED)},
        1,
        True,
    ),
    "in one of two attempts": (
        lambda p: {
            "hw.ipynb": p.set("x", f"{BUGGY}\n# Mine"),
            "copy.ipynb": Paper(p.notebook).set("x", f"{MENDED}\n# Mine"),
        },
        REVIEW,
        False,
    ),
    "with tabs": (lambda p: p.set("x", BUGGY.replace("    ", "\t") + " \n"), 0, False),
    "with its indents lost": (lambda p: p.set("x", BUGGY.replace("    ", "")), 0, False),
}


@pytest.mark.parametrize("case", INDENTS)
def test_spacing_is_an_answer_only_if_it_changes_the_program(grade, case):
    edit, *expected = INDENTS[case]
    master = Master("hw", TO_MEND, [cell.source for cell in TO_MEND.cells])
    [found] = grade(master, edit(Paper(TO_MEND))).exercises
    assert [found.points, found.attempted] == expected


LOOP = "seen = []\nfor step in range(2):\n    steps.append(1)\n    seen.append(step)"
FIT = "steps.extend([1, 1])"


@pytest.mark.parametrize(
    ("given", "typed", "is_earlier"),
    [
        (LOOP, f"{LOOP}\nseen[-1]", False),
        (LOOP, f"{LOOP}\nprint(sene)", False),
        (LOOP, f"{LOOP}\n    print(step)", False),
        (LOOP, f"%%time\n{LOOP}", False),
        (LOOP, f"{LOOP}\n    print(step)", True),
        (FIT, f"history = {FIT}", False),
        (f"{FIT}\nlen?", f"{FIT}\nlen?\nsteps", False),
    ],
)
def test_given_code_runs_once_however_its_cell_was_edited(grade, given, typed, is_earlier):
    cells = labelled("start", "steps = []", locked=True), labelled("train", given, locked=True)
    source = exercise("assert len(steps) == x", *cells)
    for claimed, points in ((2, 1), (4, 0)):
        paper = answering(source, f"x = {claimed}").set("train", typed)
        if is_earlier:
            ComputeChecksums().preprocess(paper.notebook, {})
        assert grade(source, paper).exercises[0].points == points


@pytest.mark.parametrize(
    "typed",
    [
        "for epoch in 'ab':\n    steps.append(1)",
        "n = 2\nwhile n:\n    steps.append(1)\n    n -= 1",
        "done = [steps.append(1) for c in 'ab']",
        "def train():\n    steps.extend('ab')\ndone = train()",
        "for _ in 'ab':\n    steps.append(1)\nlen?",
    ],
)
def test_no_other_form_of_a_given_loop_runs_beside_it(grade, typed):
    loop = labelled("train", "for _ in 'ab':\n    steps.append(1)", locked=True)
    source = exercise("assert len(steps) == x", labelled("start", "steps = []", locked=True), loop)
    fetched = ComputeChecksums().preprocess(released(source), {})[0]
    papers = (Paper(fetched).set("x", f"x = {n}").set("train", typed) for n in (2, 4))
    assert [grade(source, paper).exercises[0].points for paper in papers] == [1, 0]


def test_an_edited_step_in_a_test_costs_nothing(grade):
    test = "steps.append({})\nassert len(steps) == x".format
    source = exercise(test(1), labelled("start", "steps = []", locked=True))
    assert grade(source, answering(source, "x = 1").set("x_check", test(2))).exercises[0].points


def fetched(source):
    return Paper(ComputeChecksums().preprocess(released(source), {})[0])


COUNTER = "class M:\n    n = 0\n    def step(self):\n        self.n += one\nx = M()"
ONE_STEP = "x.step()\nassert x.n == 1"
EACH_STEP = "for i in (1, 2):\n    x.step()\n    assert x.n == i"
PRINTED = "print(x.step())\nassert x.n == 1"


@pytest.mark.parametrize(
    ("test", "typed", "added"),
    [
        (EACH_STEP, f"{EACH_STEP}\n    print(i)", "one = 1"),
        (ONE_STEP, f"loss = {ONE_STEP}", "one = len(xs)"),
        (ONE_STEP, f"def show(v):\n    print(v)\n{PRINTED}", "one = 1"),
        (ONE_STEP, f"from errno import EPERM as one\n{PRINTED}", ""),
    ],
)
def test_an_edited_test_runs_once_with_the_student_s_other_additions(grade, test, typed, added):
    source = exercise(test, labelled("setup", "xs = [0]", locked=True))
    paper = fetched(source).set("x", COUNTER).set("x_check", typed)
    assert grade(source, paper.wrap("setup", after=f"\n{added}")).exercises[0].points == 1


FILLED = "data = []\nfor v in (1, 3):\n    data.append(v)"


@pytest.mark.parametrize(
    ("old", "new", "added", "answer", "points"),
    [
        (FILLED, "xs = [1, 3]", "", "sum(data) / 2", REVIEW),
        (FILLED, "xs = [1, 3]", "", "3", 0),
        ("n = 1\ndata = [n]", "xs = [1]", "", "data = data * 2; x = len(data)", REVIEW),
        ("n = 2", "n = 3", "", "n", REVIEW),
        ("n = 4", "n = 3", "", "n", 0),
        ("n = 1", "n = 1", f"\nn = 5\n{FILLED}", "n * sum(data) / 2", 1),
        ("n = 1", "n = 1", f"0\n{FILLED}", "n * sum(data) / 2", REVIEW),
        ("from math import e", "from errno import ENOENT as e", "\ndef f(): ...", "e", 1),
        ("def e(): ...", "from errno import ENOENT as e", "", "e", 1),
    ],
)
def test_a_copy_of_a_locked_cell_from_any_release(grade, old, new, added, answer, points):
    def source(given):
        heading = labelled("task", "## Two", new_markdown_cell, locked=True)
        return exercise("assert x == 2", labelled("setup", given, locked=True), heading)

    paper = fetched(source(old)).set("x", f"x = {answer}").wrap("setup", after=added)
    assert grade(source(new), paper).exercises[0].points == points


@pytest.mark.parametrize("step", ["t = t.fillna(method='ffill')", "t.a.fillna(1, inplace=True)"])
def test_code_for_another_pandas_in_a_locked_cell_is_no_zero(grade, step):
    load = "import pandas as pd\nt = pd.DataFrame({'a': [1, None]})"
    source = exercise("assert x == 2", labelled("load", load, locked=True))
    paper = fetched(source).set("x", "x = sum(t.a)").wrap("load", after=f"\n{step}")
    assert grade(source, paper).exercises[0].points is REVIEW


def test_a_lack_counts_in_any_run_of_the_student_s_code(grade):
    cells = labelled("load", "n = 2", locked=True), labelled("look", "print(n)", locked=True)
    source = exercise("assert x == 1", *cells)
    source.cells[:0] = [source.cells.pop(0), labelled("t", "assert n == 1", points=1, locked=True)]
    paper = fetched(source).set("load", "n = int(open('/content/n').read())").set("x", "x = n")
    assert [e.points for e in grade(source, paper.delete("look")).exercises] == [REVIEW] * 2


SEEDED = "import random\nrandom.seed(0)\nn = random.random()"
COUNTS = "seen = []\nfor i in range(2):\n    seen.append(i)"
STEPS = "xs = [1]\nxs.append(2)\nxs.reverse()"


@pytest.mark.parametrize(
    ("given", "typed", "answer", "points"),
    [
        ("import copy", "import copy\nfrom copy import copy", "copy(1)", 1),
        ("from math import exp", "from math import exp\ndef exp():\n    return 1", "exp()", 1),
        (COUNTS, f"{COUNTS}\n    print(i)\nt = 0\nfor s in seen:\n    t += s", "t", REVIEW),
        (COUNTS, f"{COUNTS}\nt = 0\nfor s in seen:\n    t += s", "t", 1),
        (COUNTS, f"{COUNTS}\n    print(i)\nimport math\nk = 0", "math.exp(k)", 1),
        (SEEDED, SEEDED.replace("\nn", "\nrandom.seed(1)\nn"), "n < 0.5", REVIEW),
        ("xs = [3, 1]", "xs = [3, 1]\nxs.sort()", "xs[0]", REVIEW),
        ("xs = [3, 1]", "xs = [3, 1]\nxs.sort()", "xs[1] + 1", 0),
        ("n = 2", "n = 3\nk = n // 3", "k * n / 2", REVIEW),
        (SEEDED, f"{SEEDED}\nrandom.seed(0)", "random.random() / n", REVIEW),
        (SEEDED, f"{SEEDED}\nprint(n)", "random.random() / n", 0),
        ("n = 2", "n = int(open('/content/n.txt').read())\nn -= 1", "n", REVIEW),
        ("n = 2", "n = 2\nm = open('/content/m.txt').read()", "n", 0),
        (STEPS, "xs = [1]\nxs.append(2)", "xs[0]", REVIEW),
        (STEPS, "xs = [1]\nxs.reverse()\nxs.append(2)", "xs[0]", REVIEW),
    ],
)
def test_an_edited_locked_cell_also_runs_as_it_was_typed(grade, given, typed, answer, points):
    cells = labelled("intro", "print('Hello')", locked=True), labelled("setup", given, locked=True)
    source = exercise("assert x == 1", *cells)
    paper = answering(source, f"x = {answer}").set("setup", typed)
    assert grade(source, paper).exercises[0].points == points
    assert grade(source, paper.delete("intro")).exercises[0].points == points


@pytest.mark.parametrize("kind", ["task", "code", "words"])
def test_an_edited_locked_cell_is_shown_whole_and_is_part_of_a_mark(grade, kind):
    question = {
        "task": labelled("q", "Clean it.", new_markdown_cell, 2, task=True, locked=True),
        "code": labelled("q", "print(xs)", points=2, solution=True),
        "words": labelled("q", "Model.", new_markdown_cell, 2, solution=True),
    }
    source = notebook_of(labelled("load", "xs = [1, 999]", locked=True), question[kind])
    digests = set()
    for edit in ("", "\nxs = xs[:1]", "\nxs = xs[1:]"):
        paper = Paper(released(source)).wrap("load", after=edit)
        result = grade(source, paper if kind == "task" else paper.set("q", "xs"))
        digests.add(result.notebooks[0].answers["q"])
    assert len(digests) == 3
    typed, notebook = paper["load"].source, align(master_of(source), cells_of(paper))
    assert render(notebook.master, notebook.cells, {}, [])["cells"][1]["source"].endswith(typed)
    assert [place.text for place in result.exercises[0].elsewhere] == [typed] * (kind != "task")


@pytest.mark.parametrize("new", [new_markdown_cell, new_code_cell])
def test_code_below_a_blank_is_shown_and_is_part_of_its_mark(grade, new):
    model = "def half(n):\n    ### BEGIN SOLUTION\n    return n // 2\n    ### END SOLUTION"
    source = notebook_of(labelled("q", model, new, 2, solution=True), new_markdown_cell("End."))
    blank = Paper(released(source))
    empty, worked = (grade(source, p) for p in (blank, Paper(blank.notebook).add("9 // 2", "q")))
    assert [[e.text for e in r.exercises[0].elsewhere] for r in (empty, worked)] == [[], ["9 // 2"]]
    assert empty.notebooks[0].answers != worked.notebooks[0].answers


def test_an_answer_may_use_a_name_that_an_earlier_release_gave(grade):
    source = exercise("assert x == 2", labelled("load", "rows = list('ab')", locked=True))
    paper = answering(source, "x = len(data)").set("load", "data = list('ab')")
    ComputeChecksums().preprocess(paper.notebook, {})
    assert grade(source, paper).exercises[0].points == 1


MODEL = "import time\nclass Model:\n    score = 0\n    def fit(self):\n        time.sleep(9)"


@pytest.mark.parametrize(
    ("stopped", "test", "points"),
    [
        ("x.fit()", "assert x.score", REVIEW),
        ("def train():\n    x.fit()\ntrain()", "assert x.score", REVIEW),
        ("Model().fit()", "assert x.score", 0),
        ("x.fit()", "x.fit()", 0),
    ],
)
def test_a_stopped_cell_casts_doubt_on_the_objects_that_it_uses(grade, stopped, test, points):
    source = exercise(test, labelled("setup", MODEL, locked=True))
    paper = answering(source, "x = Model()").add(stopped, "x")
    assert grade(source, paper, cell_seconds=0.9).exercises[0].points == points


@pytest.mark.parametrize(
    ("training", "points"),
    [
        ("for _ in bar(range(3)):\n    x.fit()", REVIEW),
        ("def train():\n    for _ in bar(range(3)):\n        x.fit()\ntrain()", REVIEW),
        ("for _ in bar(range(3)):\n    Model().fit()", 0),
    ],
)
def test_so_does_a_statement_that_lacks_a_library(grade, training, points):
    setup = labelled("setup", f"{MODEL}\n    __call__ = fit", locked=True)
    source = exercise("assert x.score", setup)
    paper = answering(source, "x = Model()").add(f"from absent import bar\n{training}", "x")
    assert grade(source, paper).exercises[0].points == points


@pytest.mark.parametrize(
    ("files", "points"),
    [
        ({"model (1).py": "done = True"}, REVIEW),
        ({"work/model.py": "done = True", "model.py": "done = False"}, REVIEW),
        ({"work/model.py": "done = False", "model.png": "A plot."}, 0),
        ({"model.py": "done = 0", "other.py": "done = True"}, 0),
    ],
)
def test_an_editable_file_under_another_name_is_no_zero(grade, files, points):
    source = exercise("import model\nassert model.done")
    files = files | {"hw.ipynb": answering(source, "x = 1")}
    assert grade(source, files, editable={"model.py": "done = False"}).exercises[0].points == points


@pytest.mark.parametrize(
    ("tests", "has_passed"),
    [
        ([("assert x == 3", 0)], False),
        ([("assert x == 2", 0)], True),
        ([("assert x == 2", 1), ("assert x == 3", 0)], True),
        ([("assert x == 2", 1), ("x", 1), ("x", 1)], True),  # The whole notebook needs review.
        ([("assert x == 3", 1), ("x", 1)], False),
    ],
)
def test_a_pass_is_remembered_only_if_there_was_one(grade, tests, has_passed):
    result = None
    for test, points in [*tests, ("assert x == 3", 1)]:
        source = exercise(test, points=points)
        result = grade(source, answering(source, "x = 2"), result)
    assert result.exercises[0].has_passed == has_passed


def pasting(data):
    return lambda text: new_markdown_cell(text, attachments={"a.png": {"image/png": data}})


def pasted_into(paper, cell, data):
    paper[cell].attachments = {"a.png": {"image/png": data}}
    return paper.wrap(cell, after="\n![](attachment:a.png)")


SHOWN = {
    "a picture": (lambda p, v: p.add("![](attachment:a.png)", "why", pasting(v)), True),
    "a picture in the question": (lambda p, v: pasted_into(p, "ask", v), True),
    "a comment in a test": (lambda p, v: p.wrap("x_check", after=f"\n# It is {v}."), True),
    "a long note": (lambda p, v: p.add("A" * 6000 + v, "why", new_markdown_cell), True),
    "a note at the end": (lambda p, v: p.add(v, new=new_markdown_cell), True),
    "code below it": (lambda p, v: p.add(f"print('{v}')", "why"), True),
    "code far from it": (lambda p, v: p.add(f"print('{v}')"), True),
    "code in a test": (lambda p, v: p.wrap("x_check", after=f"\nprint('{v}')"), True),
    "another notebook": (
        lambda p, v: {"hw.ipynb": p, "notes.ipynb": Paper(notebook_of(new_markdown_cell(v)))},
        True,
    ),
    "a scratch notebook": (
        lambda p, v: {"hw.ipynb": p, "notes.ipynb": Paper(notebook_of(new_code_cell(v)))},
        True,
    ),
    "a name": (lambda p, v: p.add(f"Name: {v}", new=new_markdown_cell), False),
    "another answer": (lambda p, v: p.set("x", f"x = '{v}'"), False),
}


@pytest.mark.parametrize("case", SHOWN)
def test_a_mark_is_for_all_that_the_marker_is_shown(grade, case):
    edit, is_new = SHOWN[case]
    why = labelled("why", "Model.", new_markdown_cell, 2, solution=True)
    source = exercise("assert x", labelled("ask", "Why?", new_markdown_cell, locked=True), why)
    papers = (edit(answering(source, "x = 1").set("why", "See mine."), v) for v in ("red", "tan"))
    first, second = (grade(source, paper).notebooks[0].answers["why"] for paper in papers)
    assert (first != second) == is_new


def test_a_task_s_mark_is_for_the_pictures_in_any_answer(grade):
    task = labelled("task", "Draw.", new_markdown_cell, 2, task=True, locked=True)
    source = notebook_of(labelled("why", "Model.", new_markdown_cell, 2, solution=True), task)
    paper, digests = Paper(released(source)).set("why", "![](attachment:a.png)"), set()
    for data in ("red", "tan"):
        paper["why"].attachments = {"a.png": {"image/png": data}}
        digests.add(grade(source, paper).notebooks[0].answers["task"])
    assert len(digests) == 2


@pytest.mark.parametrize("new", [new_markdown_cell, new_code_cell])
@pytest.mark.parametrize("answer", ["", "print(xs)"])
def test_work_in_an_unlocked_cell_is_part_of_a_mark(grade, new, answer):
    model = "### BEGIN SOLUTION\n1\n### END SOLUTION"
    cells = labelled("load", "xs = [1, 9]", locked=True), new_code_cell("# Working", id="spare")
    cells += (new_code_cell("# More working", id="more"),)
    source, digests = notebook_of(*cells, labelled("q", model, new, 2, solution=True)), set()
    for working in ("xs.remove(1)", "xs.remove(9)"):
        paper = Paper(released(source)).set("spare", working)
        result = grade(source, paper.set("q", answer) if answer else paper)
        digests.add(result.notebooks[0].answers["q"])
    assert len(digests) == 2


@pytest.mark.parametrize("name", ["model.py", "n.txt", "preds.csv"])
def test_a_mark_on_a_test_is_for_the_file_that_it_reads(grade, name):
    source = notebook_of(labelled("t", "import model\nopen('preds.csv')", points=1, locked=True))
    paper = Paper(released(source))
    if name == "n.txt":
        paper = answering(source := exercise("assert x"), "x = open('n.txt').read()")
    first, second = (grade(source, {"hw.ipynb": paper, name: text}) for text in "12")
    assert first.notebooks[0].answers != second.notebooks[0].answers


def test_comments_in_a_test_are_shown_with_a_blank(grade):
    source = exercise("assert x", labelled("why", "Model.", new_markdown_cell, 2, solution=True))
    paper = fetched(source).wrap("x_check", after="\n# The rate is too high.")
    [place] = grade(source, paper).exercises[0].elsewhere
    assert place.text == "# The rate is too high."


@pytest.mark.parametrize("where", ["file", "cell"])
def test_a_mark_on_blank_code_is_for_the_notes_beside_it(grade, where):
    source = exercise("assert x == 3")
    source.cells[0].source = "### BEGIN SOLUTION\nx = 3\n### END SOLUTION"

    def digest(note):
        files = {"hw.ipynb": fetched(source), "working.txt": note}
        work = files if where == "file" else fetched(source).add(note, "x", new_markdown_cell)
        return grade(source, work).notebooks[0].answers["x"]

    assert digest("About 4.") == digest("About 4.") != digest("It is 3.")
