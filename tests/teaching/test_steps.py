"""The page's steps, called without a browser."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from autograder.classroom import open_record
from autograder.rendering.render import render
from autograder.teaching.jobs import Job
from autograder.teaching.server import SHARED
from autograder.teaching.steps import STEPS
from autograder.teaching.view import ClassView
from tests.lms.synthetic import NOTEBOOK, A, canvas_rows, notebook, zipped
from tests.marking.conftest import enter, new_course
from tests.marking.synthetic_class import WRITTEN, edit_source

pytestmark = pytest.mark.slow

PEOPLE = [(1, "Test, Ada", "ada"), (2, "Test, Ben", "ben")]


def take(step, *files, **fields):
    job = Job(STEPS[step], "Ana", {"assignment": A} | fields, {}, files=list(map(Path, files)))
    with open_record() as record:
        job.step.run(record, job)


def shown():
    with open_record() as record:
        return ClassView(record)


@pytest.fixture(scope="module")
def marked_class(tmp_path_factory):
    new_course(root := tmp_path_factory.mktemp("steps") / "course")
    with pytest.MonkeyPatch.context() as patch:
        teacher = enter(root, patch)
        work = dict.fromkeys(["ada.ipynb", "stranger.ipynb"], notebook(solved=True))
        teacher.collect(work, *teacher.sheet(canvas_rows(PEOPLE)))
        teacher.run("grade")
        for student in teacher.attempts():
            teacher.mark(student, WRITTEN, 0)
    return root


@pytest.fixture
def teacher(marked_class, tmp_path, monkeypatch):
    """An instructor whose class is marked, with one name that is unsure."""
    return enter(shutil.copytree(marked_class, tmp_path / "course"), monkeypatch)


def test_settling_an_unsure_name_withdraws_the_returned_files(teacher):
    take("return")
    assert shown().works[A].returns and shown().unsure
    take("link", student="stranger", login="stranger")
    assert not shown().unsure and shown().works[A].next == "return"


def test_a_new_maximum_withdraws_the_returned_files_though_no_score_moves(teacher):
    take("return")
    before = teacher.scores()
    assert shown().works[A].returns
    edit_source('"points": 3', '"points": 6')
    teacher.run("grade")
    assert teacher.scores() == before and shown().works[A].next == "return"


def test_a_gradebook_that_is_undone_in_a_terminal_does_not_come_back(teacher):
    teacher.sheet(canvas_rows([*PEOPLE, (3, "Test, Cy", "cy")]), "wrong.csv")
    take("return", "wrong.csv")
    assert "Test, Cy" in [student.name for student in shown().roll]
    teacher.run("collect", A, "--undo", "wrong.csv")
    take("return")
    assert "Test, Cy" not in [student.name for student in shown().roll]


def test_a_review_with_nothing_to_score_leads_to_the_students_page(teacher):
    with open_record() as record, record.writing():
        [attempt] = record.attempts_at(A, record.find("ada")[0].id)
        record.attempts.put(replace(attempt, time_fault="its time is in doubt"))
    values = SHARED | {"view": shown(), "query": {"name": A}, "xsrf": "", "jobs": []}
    for page in ("class", "assignment"):
        rest = {"page": page, "fault": None, "is_busy": False}
        html = render("autograder.teaching", f"{page}.html", **values, **rest)
        assert f'href="student?id={attempt.owner}">Review<' in html and '#needs">Mark<' in html


def test_a_ruling_names_one_of_two_notebooks_that_share_an_id(tmp_path, monkeypatch):
    new_course(tmp_path / "course")
    teacher = enter(tmp_path / "course", monkeypatch)
    Path("submitted", "ada", A).mkdir(parents=True)
    for folder in (Path("source", A), Path("release", A)):
        shutil.copy(folder / NOTEBOOK, folder / "second.ipynb")
    for name in (NOTEBOOK, "second.ipynb"):
        Path("submitted", "ada", A, name).write_bytes(notebook(solved=True))
    teacher.run("grade")
    _, second = [key for key, name in shown().works[A].exercises.items() if name == WRITTEN]
    for kind, points in (("everyone", [None, 3]), ("", [None, None])):
        take("rule", exercise=second, kind=kind)
        [grade] = shown().works[A].handed_in
        assert [e.points for e in grade.exercises if e.exercise.cell == WRITTEN] == points


@pytest.mark.parametrize("name", [f"testada_1_51_{NOTEBOOK}", "hw_3_2_final.ipynb"])
def test_work_that_is_dropped_on_a_students_page_is_theirs_by_any_name(teacher, tmp_path, name):
    before = teacher.attempts()
    (tmp_path / name).write_bytes(notebook())
    with open_record() as record:
        (ben,) = record.find("ben")
    take("collect", tmp_path / name, student=ben.id)
    after = teacher.attempts()
    assert len(after.pop(ben.folder)) == len(before.pop(ben.folder, ())) + 1 and after == before


def test_a_students_zip_with_folders_in_it_is_no_class(teacher, tmp_path):
    before = teacher.attempts()
    for login in ("ada", "ben"):
        files = {NOTEBOOK: notebook(), "utils/own.py": login.encode(), "data/table.csv": b"1"}
        (tmp_path / f"{login}.zip").write_bytes(zipped(files))
    take("collect", *tmp_path.glob("*.zip"))
    assert sum(map(len, teacher.attempts().values())) == sum(map(len, before.values())) + 2
    assert not {"utils", "data"} & {*teacher.attempts()}
