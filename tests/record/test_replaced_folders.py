"""Folders of submitted/ that are deleted, swapped, restored or renamed by hand."""

import json
import shutil
from pathlib import Path

import pytest

from autograder.classroom import open_record
from tests.lms.synthetic import NOTEBOOK, A, canvas_rows, moodle_rows, notebook
from tests.record.conftest import sent
from tests.record.test_moved_work import mark_all

B = "04_next"


def swap(one, other):
    for old, new in ((one, "x"), (other, one), ("x", other)):
        Path(old).rename(new)


@pytest.mark.parametrize("what", ["student", "assignment"])
def test_a_rename_does_not_revive_a_deleted_attempt(strict, what):
    strict.hand_in({sent("ana", "08-09-00"): 3})  # Say, the wrong file, three days late.
    shutil.rmtree(f"submitted/ana/{A}")
    strict.hand_in({"ana.ipynb": 18})  # What she had emailed.
    assert list(strict.scores().values()) == ["18"]
    if what == "student":
        Path("submitted/ana").rename("submitted/ito")
    else:
        for above in ("source", "submitted/ana"):
            Path(above, A).rename(Path(above, B))
    strict.grade_by_number()
    assert list(strict.scores().values()) == ["18"]


def test_work_moved_from_a_withdrawn_assignment_leaves_the_others_due_date(strict):
    strict.add_assignment(B)
    strict.hand_in({sent("ana", "05-09-00"): 9})
    strict.run("term", "due", B, "2026-10-08", "17:00")
    strict.hand_in({sent("ben", "08-09-00"): 18}, B)
    shutil.rmtree(f"source/{A}")
    Path("submitted/ana", A).rename(Path("submitted/ana", B))
    strict.grade_by_number()
    assert strict.scores() == {"ana": "9", "ben": "18"}


def test_a_withdrawn_assignment_gives_nothing_to_one_with_work(strict):
    strict.add_assignment(B)
    rows = canvas_rows([(11, "Ito, Ana", "aito"), (12, "Chen, Wei", "wchen")])
    rows[4][6] = "EX"
    strict.collect({"aito.ipynb": b"9"}, *strict.sheet(rows))
    strict.hand_in({sent("wchen", "08-09-00"): 18}, B)
    shutil.rmtree(f"source/{A}")
    Path("submitted/aito", A).rename(Path("submitted/aito", B))
    strict.grade_by_number()
    assert strict.totals() == {"aito": "50", "wchen": "100"}


def test_a_renamed_assignment_takes_nothing_until_all_its_folders_have_followed(strict):
    strict.hand_in({"ana.ipynb": 9, "ben.ipynb": 9})
    mark_all(strict, 12)
    Path("source", A).rename(Path("source", B))
    assert "is gone" in strict.collect({"cy.ipynb": b"3"}, assignment=B, fails=True)
    Path("submitted/ana", A).rename(Path("submitted/ana", B))
    assert "ben still has" in strict.run("term", fails=True)
    Path("submitted/ben", A).rename(Path("submitted/ben", B))
    strict.hand_in({"cy.ipynb": 3}, B)
    assert strict.scores()["cy"] == "3"
    with open_record() as record:
        assert [mark.assignment for mark in record.marks] == [B, B]


def test_a_new_name_keeps_the_extensions_that_it_has_already(strict):
    strict.add_assignment(B)
    strict.hand_in({sent("ana", "06-09-00"): 9, sent("ben", "08-09-00"): 18})
    strict.run("term", "extend", A, "ana", "1 day")
    strict.run("term", "extend", B, "ben", "3 days")
    shutil.rmtree(f"source/{A}")
    for folder in Path("submitted").glob(f"*/{A}"):
        folder.rename(folder.with_name(B))
    strict.grade_by_number()
    assert strict.scores() == {"ana": "9", "ben": "18"}


@pytest.mark.parametrize("command_between", [False, True])
def test_the_attempt_on_time_is_put_back_in_front(strict, command_between):
    strict.hand_in({f"itoana_11_51_{NOTEBOOK}": 15})
    strict.hand_in({f"itoana_LATE_11_52_{NOTEBOOK}": 9})
    assert strict.scores() == {"itoana-11": "15"}
    shutil.rmtree(front := Path("submitted/itoana-11", A))
    if command_between:
        strict.run("term")
    Path("submitted/itoana-11/.history", A, "attempt-1").rename(front)
    strict.grade_by_number()
    assert strict.scores() == {"itoana-11": "15"}


def test_submitted_is_restored_from_a_backup_and_the_newer_zip_collected_again(strict):
    strict.hand_in({sent("ana", "04-09-00"): 9})
    shutil.copytree("submitted", "backup")
    newer = {sent("ana", "04-09-00"): 9, sent("ana", "05-09-00"): 18}
    strict.hand_in(newer)
    shutil.rmtree("submitted")
    shutil.copytree("backup", "submitted")
    strict.collect({n: str(s).encode() for n, s in newer.items()})
    strict.grade_by_number()
    assert strict.scores() == {"ana": "18"}


def test_a_swap_that_would_lose_an_earlier_attempt_is_refused(strict):
    strict.hand_in({sent("ana", "05-09-00"): 15, sent("ana", "07-09-00"): 9})
    strict.hand_in({sent("ben", "05-10-00"): 12})
    assert strict.scores() == {"ana": "15", "ben": "12"}
    swap("submitted/ana", "submitted/ben")
    assert "Put the folders back" in strict.run("term", fails=True)
    swap("submitted/ana", "submitted/ben")
    assert strict.scores() == {"ana": "15", "ben": "12"}


def test_work_is_moved_to_a_student_whose_own_was_removed(strict):
    strict.hand_in({f"itoana_LATE_11_51_{NOTEBOOK}": 1})
    strict.hand_in({"guest.ipynb": 9})
    mark_all(strict, 12)
    shutil.rmtree(f"submitted/itoana-11/{A}")
    strict.run("term")
    Path("submitted/guest", A).rename(Path("submitted/itoana-11", A))
    strict.grade_by_number()
    assert strict.scores()["itoana-11"] == "12"


def test_a_folder_that_is_renamed_after_jupyter_saved_its_notebook_is_one_student(strict):
    strict.collect({f"itoana_LATE_11_51_{NOTEBOOK}": notebook(solved=True)})
    strict.run("grade")
    before = strict.exported("--autograded-only")["itoana-11"]
    path = Path("submitted/itoana-11", A, NOTEBOOK)
    path.write_text(json.dumps(json.loads(path.read_bytes()), indent=3))
    Path("submitted/itoana-11").rename("submitted/ana")
    assert strict.exported("--autograded-only") == {"ana": before | {"student": "ana"}}
    assert before["late_penalty"] == "2"


def test_in_the_first_week_work_is_moved_to_a_listed_student_by_their_mailbox(strict):
    rows = moodle_rows([(11, "Ana Ito", "aito"), (12, "Wei Chen", "wchen")], absent=[12])
    strict.collect({f"Ana Ito_11_assignsubmission_file/{NOTEBOOK}": b"9"}, *strict.sheet(rows))
    strict.grade_by_number()
    (ana,) = strict.submitted()
    Path("submitted/wchen").mkdir()
    Path("submitted", ana, A).rename(Path("submitted/wchen", A))
    assert "submitted/wchen@example.edu" in strict.run("term", fails=True)
    Path("submitted/wchen").rename("submitted/wchen@example.edu")
    assert strict.filled(rows, 4) == ["", "18"]


def test_work_goes_to_the_classs_own_copy_only_all_at_once(strict):
    strict.hand_in({f"itoana_LATE_11_51_{NOTEBOOK}": 9, f"chenwei_12_52_{NOTEBOOK}": 9})
    mark_all(strict, 15)
    before = strict.totals()
    strict.add_assignment(copy := f"{A}_class")
    first, second = Path("submitted").glob(f"*/{A}")
    first.rename(first.with_name(copy))
    assert "rename the others too" in strict.run("term", fails=True)
    second.rename(second.with_name(copy))
    strict.grade_by_number()
    assert strict.totals() == before


def test_the_latest_attempt_and_an_earlier_one_that_are_swapped_both_still_count(strict):
    strict.hand_in({f"itoana_11_51_{NOTEBOOK}": 9})
    strict.hand_in({f"itoana_LATE_11_52_{NOTEBOOK}": 15})
    front, past = Path("submitted/itoana-11", A), Path("submitted/itoana-11/.history", A)
    swap(front, past / "attempt-1")
    assert strict.scores() == {"itoana-11": "13"}


@pytest.mark.parametrize("what", ["file", "folder"])
def test_a_sound_copy_is_moved_into_a_groups_folder(strict, what):
    rows = moodle_rows([(11, "Ana Ito", "aito"), (12, "Wei Chen", "wchen")])
    for row, group in zip(rows, ("Group", "Red Team", "Red Team")):
        row.insert(4, group)
    strict.collect({f"Red Team_77_assignsubmission_file/{NOTEBOOK}": b"0"}, *strict.sheet(rows))
    (group,) = strict.submitted()
    strict.hand_in({f"aito/{NOTEBOOK}": 18})
    (ana,) = strict.submitted().keys() - {group}
    if what == "file":
        Path("submitted", ana, A, NOTEBOOK).replace(Path("submitted", group, A, NOTEBOOK))
        shutil.rmtree(Path("submitted", ana, A))
    else:
        shutil.rmtree(Path("submitted", group, A))
        Path("submitted", ana, A).rename(Path("submitted", group, A))
    strict.grade_by_number()
    assert [*strict.totals().values()] == ["100", "100"]


def test_two_folders_that_were_added_by_hand_are_swapped(strict):
    for folder, points in (("ana", "15"), ("ben", "9")):
        Path("submitted", folder, A).mkdir(parents=True)
        Path("submitted", folder, A, NOTEBOOK).write_text(points)
    strict.grade_by_number()
    swap(f"submitted/ana/{A}", f"submitted/ben/{A}")
    strict.grade_by_number()
    assert strict.scores() == {"ana": "9", "ben": "15"}


@pytest.mark.parametrize("case", ["typed time", "LATE"])
def test_a_student_mixed_up_two_assignments_and_the_notebooks_are_swapped(strict, case):
    strict.add_assignment(B)
    if case == "LATE":
        strict.hand_in({f"ana_LATE_11_51_{NOTEBOOK}": 3})
        strict.hand_in({f"ana_11_52_{NOTEBOOK}": 18}, B)
    else:
        strict.hand_in({sent("ana", "08-09-00"): 3})
        strict.hand_in({sent("ana", "09-09-00"): 18}, B)
        strict.run("term", "time", A, "ana", "2026-10-05 09:00")
    (ana,) = strict.submitted()
    swap(f"submitted/{ana}/{A}/{NOTEBOOK}", f"submitted/{ana}/{B}/{NOTEBOOK}")
    strict.grade_by_number()
    assert strict.exported(A)[ana]["score"] == ("16" if case == "LATE" else "18")


@pytest.mark.parametrize("case", ["typed time", "LATE"])
def test_the_right_file_is_moved_in_from_a_stray_folder(strict, case):
    if case == "LATE":
        strict.hand_in({f"ana_LATE_11_51_{NOTEBOOK}": 0})
    else:
        strict.hand_in({sent("ana", "08-09-00"): 0})
        strict.run("term", "time", A, "ana", "2026-10-05 09:00")
    (ana,) = strict.submitted()
    strict.hand_in({f"fixed/{NOTEBOOK}": 18})
    Path("submitted/fixed", A, NOTEBOOK).replace(Path("submitted", ana, A, NOTEBOOK))
    shutil.rmtree("submitted/fixed")
    strict.grade_by_number()
    assert strict.exported(A)[ana]["score"] == ("16" if case == "LATE" else "18")


def test_a_swap_keeps_both_marks_on_equal_answers(strict):
    strict.hand_in({sent("ana", "05-09-00"): 3, sent("ben", "05-10-00"): 4})
    mark_all(strict, 12)
    swap("submitted/ana", "submitted/ben")
    strict.grade_by_number()
    assert strict.scores() == {"ana": "12", "ben": "12"}
