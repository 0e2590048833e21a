"""Whose work, and from when, is read from the names in a download."""

from datetime import datetime

import pytest

from autograder.dates import read_date
from autograder.errors import Refusal
from autograder.intake.archive import File
from autograder.intake.downloads import recognise
from autograder.intake.replies import reply, zip_of
from tests.lms.synthetic import A


def read(*paths):
    files = [File(tuple(path.split("/")), 0, lambda: b"") for path in paths]
    return recognise(files, A)


def summary(download):
    return [(a.user, a.time, sorted(f.path for f in a.files)) for a in download.uploads]


@pytest.mark.parametrize("wrapper", ["", "Counting Download Sep 8, 2026 900 AM/"])
@pytest.mark.parametrize("join", ["/", " - "])
@pytest.mark.parametrize(
    ("written", "hour"),
    [
        ("Sep 7, 2026 1005 AM", 10),
        ("Sep 7, 2026 1205 AM", 0),
        ("Sep 7, 2026 105 PM", 13),
        ("Sep 7, 2026 1005\u202fPM", 22),
        ("September 7, 2026 10_05 p.m.", 22),
        ("07 September, 2026 2205", 22),
        ("7 sept. 2026 22h05", 22),
        ("2026-09-07 0905", 9),
    ],
)
def test_brightspace(wrapper, join, written, hour):
    download = read(
        f"{wrapper}12345-67890 - Ana Ito-Ng - {written}{join}my - work 2026 1000.ipynb",
        f"{wrapper}12345-67890 - Ana Ito-Ng - Sep 6, 2026 1000 AM{join}x.ipynb",
        f"{wrapper}index.html",
    )
    assert (download.lms, download.unplaced) == ("Brightspace", [])
    assert summary(download) == [
        ("12345", datetime(2026, 9, 6, 10), ["x.ipynb"]),
        ("12345", datetime(2026, 9, 7, hour, 5), ["my - work 2026 1000.ipynb"]),
    ]
    assert download.uploads[1].name == "Ana Ito-Ng"
    assert download.uploads[1].reply_to == f"12345-67890 - Ana Ito-Ng - {written}{join}"


@pytest.mark.parametrize(
    ("entries", "known", "users"),
    [
        ("hw1-ana hw1-de-la hw1-de-so", "", "ana de-la de-so"),
        ("loops_ana loops_ben loops_cy", "", "ana ben cy"),
        ("hw-1-20260017 hw-1-20260018", "", "20260017 20260018"),
        ("hw1-ana hw1-ben cy", "", "ana ben cy"),
        ("hw1-Ana", "ana", "Ana"),
        ("loops-Ana", "ana loops-", "Ana"),
        ("hw1-mary-ann", "ann mary-ann", "mary-ann"),
        ("mary-ann", "ann", "mary-ann"),
        ("chen_wei chen_li", "", "chen_wei chen_li"),
        ("s_1 s_2 s_3", "", "s_1 s_2 s_3"),
        ("w_chen", "w_chen chen", "w_chen"),
        ("hw1-ana hw1-ben", "hw1-ana hw1-ben", "hw1-ana hw1-ben"),
    ],
)
def test_a_prefix_that_folders_share_is_no_part_of_a_login(entries, known, users):
    files = [File((entry, "x.ipynb"), 0, lambda: b"") for entry in entries.split()]
    assert [upload.user for upload in recognise(files, A, known.split()).uploads] == users.split()


@pytest.mark.parametrize(
    ("uploaded", "replied_to"),
    [
        (["51_plot.png", "52_work.IPYNB", "53_more.zip", "54_data.csv"], "52_work.IPYNB"),
        (["51_all.zip", "52_plot.png"], "51_all.zip"),
        (["51_work.ipynb", "52_work-1.ipynb"], "52_work-1.ipynb"),
        (["51_photo.png"], None),
        (["text.html"], None),
    ],
)
def test_canvas_is_given_a_reply_only_under_a_name_that_opens_it(uploaded, replied_to):
    upload = read(*(f"ana_7_{name}" for name in uploaded)).uploads[-1]
    entry = reply(upload.lms, upload.reply_to, "paper.ipynb", b"{}")
    content = zip_of([("paper.ipynb", b"{}")]) if "zip" in str(replied_to) else b"{}"
    assert entry == (replied_to and (f"ana_7_{replied_to}", content))


@pytest.mark.parametrize(
    "word", ["attempt", "尝试", "intento", "Versuch", "tentative", "ความพยายาม"]
)
def test_blackboard_in_any_language(word):
    names = [("aito", "07"), ("aito", "08"), ("b_ng", "07")]
    download = read(*(f"Counting_{u}_{word}_2026-09-{day}-10-00-00_x.ipynb" for u, day in names))
    assert download.lms == "Blackboard"
    assert [a.user for a in download.uploads] == ["aito", "b_ng", "aito"]


def test_moodle_groups():
    download = read(
        "Team A_701_assignsubmission_file/x.ipynb", "Default group_assignsubmission_file/x.ipynb"
    )
    assert [(a.name, a.reply_to) for a in download.uploads] == [
        ("Team A", "Team A_701_assignsubmission_file_/"),
        ("Default group", "Default group_assignsubmission_file_/"),
    ]


@pytest.mark.parametrize("wrapper", ["", "export_77/"])
@pytest.mark.parametrize(
    ("paths", "named"),
    [
        (["submission_111/x.ipynb", "submission_metadata.yml"], "Gradescope.*damaged"),
        (["submission_111/x.ipynb", "submission_112/x.ipynb"], "names an attempt"),
        (["Ito, Ana - s486002/Revision 2 - Late/x.ipynb"], "names an attempt"),
        (["Submitted files/Ana Ito/Week 3/Version 1/x.ipynb"], "names an attempt"),
        (["ana 2026-09-07 10.00/x.ipynb", "ana 2026-09-08 10.00/x.ipynb"], "names an attempt"),
        (["ana_attempt1.ipynb", "ana_attempt2.ipynb"], "names an attempt"),
        (["1-9 - Ana Ito - 07-09-2026 1000/x.ipynb"], "Brightspace.*could be the month"),
        (["1-9 - Ana Ito - yesterday/x.ipynb"], "Brightspace.*no date"),
        ([f"1-9 - {n} - Sep {len(n)}, 2026 1000 AM/x.ipynb" for n in ("Al", "Bea")], "both Al and"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused_by_name(wrapper, paths, named):
    with pytest.raises(Refusal, match=named):
        read(*(wrapper + path for path in paths))


def test_one_lms_entry_among_plain_ones_makes_no_student():
    download = read("ana.ipynb", "ben.ipynb", "1-9 - Cy Lund - Sep 7, 2026 1000 AM/x.ipynb")
    assert [a.user for a in download.uploads] == ["ana", "ben"]
    assert len(download.unplaced) == 1


def test_long_student_numbers_are_not_taken_for_times():
    numbers = ["202109071000", "2021090710001", "s2021100512"]
    assert [a.user for a in read(*(f"{n}.ipynb" for n in numbers)).uploads] == numbers


@pytest.mark.parametrize(
    "text",
    [
        "2026-10-13 17:00",
        "Tuesday, 13 October 2026, 5:00 PM",
        "Oct 13, 2026 5pm",
        "13/10/2026 17:00",
        "10/13/26 5:00 PM",
        "13.10.2026 17:00",
        "mardi 13 octobre 2026, 17:00",
        "2026年10月13日 星期二 17:00",
    ],
)
def test_dates(text):
    assert read_date(text) == datetime(2026, 10, 13, 17)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("05/10/2026 17:00", "either number"),
        ("13 October 17:00", "year"),
        ("2026-10-13", "time of day"),
        ("tomorrow", "year"),
        ("2026-02-30 10:00", "not a date"),
    ],
)
def test_dates_that_would_need_a_guess(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_date(text)


@pytest.mark.parametrize(
    ("names", "attempts"),
    [
        ("part-1 part-2", ["part-1 part-2"]),
        (f"{A}-2 {A}", [f"{A} {A}-2"]),
        (f"{A}-1 {A}-2", [A, A]),
        ("work work-1 work-2", ["work"] * 3),
    ],
)
def test_canvas_numbers_only_a_name_that_came_before(names, attempts):
    download = read(*(f"ana_1_5{n}_{name}.ipynb" for n, name in enumerate(names.split())))
    found = [sorted(file.path.removesuffix(".ipynb") for file in u.files) for u in download.uploads]
    assert found == [each.split() for each in attempts]


@pytest.mark.parametrize(
    ("known", "users"),
    [("", "p q"), ("ana", "ana"), ("p.ipynb q.ipynb", "ana"), ("ana p", "p q"), ("p", "p q")],
)
def test_a_lone_folder_of_several_notebooks_is_a_students_or_the_classs(known, users):
    files = [File(("ana", f"{name}.ipynb"), 0, lambda: b"") for name in "pq"]
    assert [upload.user for upload in recognise(files, A, known.split()).uploads] == users.split()


@pytest.mark.parametrize(
    ("assignment", "entry", "owner"),
    [
        ("hw_1", "jsmith1", "jsmith1"),
        ("hw_1", "jsmith1-HW1", "jsmith1"),
        ("hw", "mhwang_hw", "mhwang"),
        ("lab_a", "ana", "ana"),
        ("exam_final", "ana exam final", "ana"),
        (A, "anaCountingUpdates", "ana"),
    ],
)
def test_only_an_assignments_whole_name_is_cut_from_an_entry(assignment, entry, owner):
    (upload,) = recognise([File((f"{entry}.ipynb",), 0, lambda: b"")], assignment).uploads
    assert upload.user == owner
