import os
import shutil
import stat
import unicodedata
import zipfile
from pathlib import Path

import pytest

from autograder.intake import archive
from tests.lms.synthetic import NOTEBOOK, A, zipped

BLACKBOARD = "Week_3 work_{}_attempt_2026-10-05-{}-00-00"


def test_canvas_names(teacher):
    output = teacher.collect(
        {
            f"chenwei_11_501_{NOTEBOOK}": b"first Wei",
            f"chenwei_LATE_12_502_{A}-2.ipynb": b"second Wei",
            f"garcíainés_13_503_{NOTEBOOK}": b"work",
            "garcíainés_13_504_helper_1_2.py": b"helper",
            f"van_dam--jo-late_14_505_{NOTEBOOK}": b"old style",
            f"LATE_anon_a1B2c_506_{NOTEBOOK}": b"anonymous",
            "王伟_15_text.html": b"typed",
            NOTEBOOK: b"whose?",
        }
    )
    assert teacher.submitted() == {
        "chenwei-11": {NOTEBOOK: b"first Wei"},
        "chenwei-12": {NOTEBOOK: b"second Wei"},
        "garcíainés-13": {NOTEBOOK: b"work", "helper_1_2.py": b"helper"},
        "van_dam-jo-14": {NOTEBOOK: b"old style"},
        "anon_a1B2c": {NOTEBOOK: b"anonymous"},
        "王伟-15": {"text.html": b"typed"},
    }
    assert "6 students from a Canvas download" in output
    assert "Marked late (3)\n  anon_a1B2c\n  chenwei-12\n  van_dam-jo-14\n" in output
    assert "will need review (1)\n  王伟-15" in output
    assert f"Not placed (1)\n  {NOTEBOOK}" in output


@pytest.mark.parametrize("join", ["_/", "/", "_"])
@pytest.mark.parametrize("wrapper", ["", "GD101-Assignment 3-77/"])
def test_moodle_names(teacher, join, wrapper):
    apart = unicodedata.normalize("NFD", "Inés García")
    teacher.collect(
        {
            f"{wrapper}{apart}_71_assignsubmission_file{join}{NOTEBOOK}": b"1",
            f"{wrapper}Inés García_71_assignsubmission_onlinetext{join}onlinetext.html": b"note",
            f"{wrapper}Inés García_72_assignsubmission_file{join}{NOTEBOOK}": b"2",
            f"{wrapper}Participant_73_assignsubmission_file{join}{NOTEBOOK}": b"3",
        }
    )
    assert teacher.submitted() == {
        "Inés-García-71": {NOTEBOOK: b"1", "onlinetext.html": b"note"},
        "Inés-García-72": {NOTEBOOK: b"2"},
        "Participant-73": {NOTEBOOK: b"3"},
    }


def test_blackboard_attempts_receipts_and_times(teacher, in_new_york):
    teacher.collect(
        {
            f"{BLACKBOARD.format('s_1', '15')}_{NOTEBOOK}": b"second",
            f"{BLACKBOARD.format('s_1', '09')}_{NOTEBOOK}": b"first",
            f"{BLACKBOARD.format('s_2', '10')}_{NOTEBOOK}": b"other",
            f"{BLACKBOARD.format('s_2', '10')}.txt": b"Name: Ren Sato (s_2)\r\nAssignment: x",
        }
    )
    found = teacher.submitted()
    assert sorted(found) == ["s_1", "s_2"]
    assert found["s_1"] == {NOTEBOOK: b"second", "timestamp.txt": b"2026-10-05 19:00:00.000000 UTC"}
    assert Path(f"submitted/s_1/.history/{A}/attempt-1/{NOTEBOOK}").read_bytes() == b"first"


PLAIN = {
    f"ana/{NOTEBOOK}": b"a",
    f"ana/.ipynb_checkpoints/{A}-checkpoint.ipynb": b"litter",
    "ana/timestamp.txt": b"1999-01-01",
    "Ana.ipynb": b"another Ana",
    f"ben_2024_{NOTEBOOK}": b"b",
    "Zoë Li.zip": zipped({"work/inner.zip": zipped({NOTEBOOK: b"z"}), "__MACOSX/._x": b""}),
    "__MACOSX/ana/._x": b"litter",
    ".DS_Store": b"litter",
    f"Copy of {A} (1).ipynb": b"whose?",
    "Untitled3.ipynb": b"whose?",
    "notes.txt": b"whose?",
}


@pytest.mark.parametrize("form", ["zip", "wrapped", "folder"])
def test_plain_entries(teacher, tmp_path, form):
    files = {f"week 3/{name}" if form == "wrapped" else name: data for name, data in PLAIN.items()}
    if form == "folder":
        teacher.root.joinpath("d.zip").write_bytes(zipped(files))
        shutil.unpack_archive("d.zip", tmp_path / "in")
        output = teacher.run("collect", A, tmp_path / "in")
    else:
        output = teacher.collect(files)
    found = teacher.submitted()
    assert sorted(files[NOTEBOOK] for files in found.values()) == [b"a", b"another Ana", b"b", b"z"]
    assert {name.lower() for name in found} == {"ana", "ana-2", "ben_2024", "zoë-li"}
    assert all(list(files) == [NOTEBOOK] for files in found.values())
    assert "Not placed (3)" in output


@pytest.mark.parametrize(
    "path",
    [
        f"ana/{NOTEBOOK}",
        f"ana/{A}/{NOTEBOOK}",
        f"submitted/ana/{NOTEBOOK}",
        "Week 3/ana.ipynb",
        "ana.ipynb",
    ],
)
def test_a_class_of_one(teacher, path):
    teacher.collect({path: b"a"})
    assert teacher.submitted() == {"ana": {NOTEBOOK: b"a"}}


def test_a_number_that_two_names_share_is_no_canvas_id(teacher):
    teacher.collect({"ana_2026_10_work.ipynb": b"a", "ben_2026_10_work.ipynb": b"b"})
    assert len(teacher.submitted()) == 2


def test_utf8_names_without_the_flag(teacher):
    teacher.collect(zipped({"ZoXX.ipynb": b"z"}).replace(b"XX", "ë".encode()))
    assert list(teacher.submitted()) == ["Zoë"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"ana_1_50_{NOTEBOOK}", f"anamarried_1_51_{A}-1.ipynb"),
        (f"Ana_1_assignsubmission_file/{NOTEBOOK}",) * 2,
        [f"{BLACKBOARD.format('ana', hour)}_{NOTEBOOK}" for hour in ("09", "10")],
        ("ana.ipynb",) * 2,
    ],
)
def test_collecting_again(teacher, first, second):
    teacher.collect({first: b"first"})
    (path,) = Path().glob(f"submitted/*/{A}/{NOTEBOOK}")
    path.write_bytes(b"mended by the instructor")
    assert "1 unchanged" in teacher.collect({first: b"first"})
    assert path.read_bytes() == b"mended by the instructor"

    assert "1 resubmitted" in teacher.collect({second: b"second"})
    assert "1 older" in teacher.collect({first: b"first"})
    assert len(teacher.submitted()) == 1 and path.read_bytes() == b"second"
    (earlier,) = Path().glob(f"submitted/*/.history/{A}/*/{NOTEBOOK}")
    assert earlier.read_bytes() == b"mended by the instructor"


def test_two_canvas_uploads_of_one_name_are_two_attempts(teacher):
    files = {f"ana_1_51_{A}-1.ipynb": b"second", f"ana_1_50_{NOTEBOOK}": b"first"}
    teacher.collect(files)
    assert "1 unchanged" in teacher.collect(files)
    assert teacher.submitted() == {"ana-1": {NOTEBOOK: b"second"}}


def test_numbered_side_files_are_not_attempts(teacher):
    names = ["work-3.ipynb", "figure-1.png", "figure-2.png"]
    teacher.collect({f"अनिल_1_5{i}_{name}": b"x" for i, name in enumerate(names)})
    assert teacher.submitted() == {"अनिल-1": dict.fromkeys(names, b"x")}


def test_files_of_one_name_are_all_kept(teacher):
    inner = zipped({NOTEBOOK: b"zipped", "data/x": b"x"})
    teacher.collect({f"ana/{NOTEBOOK}": b"loose", "ana/data": b"file", "ana/w.zip": inner})
    assert sorted(teacher.submitted()["ana"].values()) == [b"file", b"loose", b"x", b"zipped"]


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


BAD_ENTRIES = [
    ("../out.ipynb", "leaves its folder"),
    ("ana\\..\\..\\out.ipynb", "leaves its folder"),
    ("/out/x.ipynb", "leaves its folder"),
    ("C:\\out.ipynb", "leaves its folder"),
    ("x" * 600, "500 characters"),
    (link("ana/x.ipynb"), "holds a link"),
    ("d/" * 30 + "x.ipynb", "deep"),
]


@pytest.mark.parametrize(("entry", "cause"), BAD_ENTRIES)
def test_a_bad_download_is_refused_whole(teacher, entry, cause):
    assert cause in teacher.collect({"ben.ipynb": b"b", entry: b"x"}, fails=True)
    assert not Path("submitted").exists()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        *((zipped({entry: b"x"}), cause) for entry, cause in BAD_ENTRIES),
        (b"not a zip", "not a zip"),
        (zipped({"a.zip": zipped({"b.zip": zipped({NOTEBOOK: b"x"})})}), "inside 2 others"),
        (zipped({f"{i}.txt": b"" for i in range(1001)}), "more than 1,000 files"),
        (zipped({"x" * 300 + ".ipynb": b""}), "not a name"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_students_bad_zip_holds_no_one_else_up(teacher, data, cause):
    assert cause in teacher.collect({"ana.zip": data, "ben.ipynb": b"b"})
    assert teacher.submitted() == {"ana": {}, "ben": {NOTEBOOK: b"b"}}


def test_sizes_past_the_limits(teacher, monkeypatch):
    monkeypatch.setattr(archive, "NOTEBOOK_BYTES", 100)
    assert "is larger than" in teacher.collect({"ana.ipynb": b"x" * 101})
    monkeypatch.setattr(archive, "CLASS", archive.Limit(files=10, size=100))
    assert "unpacks to more than" in teacher.collect({"ben.ipynb": b"x" * 101}, fails=True)
    assert teacher.submitted() == {"ana": {}}


def test_links_in_a_folder_are_not_followed(teacher, tmp_path):
    folder = tmp_path / "in" / "ana"
    folder.mkdir(parents=True)
    (folder / NOTEBOOK).symlink_to(teacher.root / "source" / A / NOTEBOOK)
    (folder / "more").symlink_to(teacher.root / "source")
    os.mkfifo(folder / "pipe")
    assert "Left out (3)" in teacher.run("collect", A, folder.parent)
    assert teacher.submitted() == {"ana": {}}


def test_refusals(teacher):
    assert "no zip or folder" in teacher.run("collect", A, "nowhere.zip", fails=True)
    assert "cut short" in teacher.collect(zipped(PLAIN)[:200], fails=True)
    assert "named after a student" in teacher.collect({NOTEBOOK: b"x"}, fails=True)
    assert "holds submitted/" in teacher.run("collect", A, ".", fails=True)
    assert "no assignment" in teacher.run("collect", "99_x", "download.zip", fails=True)
    teacher.configure(f"c.Exchange.root = {str(teacher.root / 'none')!r}")
    assert "no hub exchange" in teacher.run("collect", A, fails=True)


def test_a_notebook_is_collected_whatever_it_is_called(teacher):
    work = b'{"cells": [], "nbformat": 4}'
    output = teacher.collect({f"ana_1_501_{A}-checkpoint.ipynb": work, "ben_2_502_homework": work})
    assert teacher.submitted() == {
        "ana-1": {f"{A}-checkpoint.ipynb": work},
        "ben-2": {"homework": work},
    }
    assert "need review" not in output


@pytest.mark.parametrize("command", ["grade", "export", "release"])
@pytest.mark.parametrize("line", ["c.x = (", "c.LateSubmissionPlugin.penalty_method = zero"])
def test_a_faulty_configuration_is_refused_and_not_ignored(teacher, command, line):
    teacher.configure(line)
    [sentence] = teacher.run(command, fails=True).splitlines()
    assert sentence.startswith("nbgrader_config.py has an error: ")


def test_one_notebook_in_a_wrapper_goes_to_a_known_student(teacher):
    teacher.collect({"class/ana.ipynb": b"first", "class/bob.ipynb": b"Bob's"})
    teacher.collect({"late/ana.ipynb": b"second"})
    assert teacher.submitted() == {"ana": {NOTEBOOK: b"second"}, "bob": {NOTEBOOK: b"Bob's"}}


def test_one_students_subfolders_are_not_students(teacher):
    teacher.collect({f"ana/{NOTEBOOK}": b"work", "ana/data/x.csv": b"1", "ana/plots/y.png": b"2"})
    assert list(teacher.submitted()) == ["ana"]


def test_a_sound_download_mends_a_damaged_one(teacher):
    name = f"{BLACKBOARD.format('ana', '09')}_{NOTEBOOK}"
    files = {name: b"all of the work", f"{BLACKBOARD.format('ana', '09')}.txt": b"Name: A (ana)"}
    damaged = bytearray(zipped(files))
    damaged[30 + len(name) + 5] ^= 255
    teacher.collect(bytes(damaged))
    assert NOTEBOOK not in teacher.submitted()["ana"]
    teacher.collect(files)
    assert teacher.submitted()["ana"][NOTEBOOK] == b"all of the work"


@pytest.mark.parametrize(
    "downloads",
    [
        ("work", "plot", "plot"),
        ("plot", "work", "plot"),
        ("plot", "work"),
        ("plot work",),
        ("plot", "plot work"),
    ],
)
def test_a_picture_sent_to_brightspace_afterwards_joins_the_notebook(teacher, downloads):
    names = {"work": f"900 AM/{NOTEBOOK}", "plot": "1000 AM/plot.png"}
    for each in downloads:
        teacher.collect({f"71-9 - Ana Ito - Oct 5, 2026 {names[n]}": b"x" for n in each.split()})
    assert {NOTEBOOK, "plot.png"} <= teacher.submitted()["Ana-Ito-71"].keys()


def test_work_by_email_stays_when_an_older_download_is_collected_again(teacher):
    first, second = (
        {f"{BLACKBOARD.format('ana', h)}_{NOTEBOOK}": h.encode()} for h in ("09", "10")
    )
    teacher.collect(second)
    teacher.collect({"ana.ipynb": b"by email"})
    teacher.collect(first | second)
    assert teacher.submitted()["ana"][NOTEBOOK] == b"by email"


def test_work_that_is_named_after_its_folder_leaves_one_student_one_folder(teacher):
    download = {"Ana Ito.ipynb": b"first", "Bo Li.ipynb": b"Bo's"}
    teacher.collect(download)
    teacher.collect({"Ana-Ito.ipynb": b"by email"})
    teacher.collect(download)
    assert teacher.submitted() == {"Ana-Ito": {NOTEBOOK: b"by email"}, "Bo-Li": {NOTEBOOK: b"Bo's"}}


def test_notebooks_that_come_to_brightspace_one_at_a_time_are_one_attempt(teacher):
    shutil.copy(f"source/{A}/{NOTEBOOK}", f"source/{A}/second.ipynb")
    at = "71-9 - Ana Ito - Oct 5, 2026 {} AM/{}".format
    for time, name in ((902, "second.ipynb"), (900, NOTEBOOK)):
        teacher.collect({at(time, name): b"%d" % time})
    files = teacher.submitted()["Ana-Ito-71"]
    assert (files[NOTEBOOK], files["second.ipynb"]) == (b"900", b"902")
