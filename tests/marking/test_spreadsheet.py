"""An assistant marks a share in a spreadsheet."""

import csv
import io
import json
from pathlib import Path

import pytest

from tests.lms.synthetic import A, as_csv
from tests.marking.synthetic_class import ID, edit_source, given, text_of

pytestmark = pytest.mark.slow

SHARE = Path("bo.csv")


def share(teacher, *options):
    teacher.run("mark", A, "--share", SHARE, "--marker", "Bo", *options)
    return list(csv.reader(io.StringIO(SHARE.read_text("utf-8-sig"))))


def filled(rows, **marks):
    """The rows, with the three items, points and comment of those whose answers have a word."""
    rows = [list(row) for row in rows]
    for word, cells in marks.items():
        next(row for row in rows if word in row[1])[2:7] = cells
    return rows


def read_back(teacher, content, fails=False):
    SHARE.write_bytes(content if isinstance(content, bytes) else as_csv(content).encode())
    return teacher.run("mark", "--read", SHARE, fails=fails)


def test_a_share_goes_out_and_comes_back(teacher, tab):
    rows = share(teacher)
    assert len(rows) == 1 + 8 and "Test," not in SHARE.read_text() + text_of("bo.html")
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    assert "Model answer" in text_of("bo.html") and "data:image" in Path("bo.html").read_text()
    ana = tab()
    assert "Needs review" in ana.show()
    ana.give(points=0)
    assert ana.show() is None and ana.view["heldBy"] == ["Bo (spreadsheet)"]

    rows = filled(
        rows,
        Fewer=["", "x", "", "", "Count them,\r\n¿sí?"],
        simply=["1", "Yes", "0", "2.5", ""],
        underbrace=["", "", "", "1", ""],
        onerror=["0", "", "", "", ""],
    )
    assert "5 students" in read_back(teacher, rows)
    assert given() == {"ben": 1, "cy": 1, "ada": 2.5, "ida": 1, "jo": 0, "kit": 0}
    assert "Stored already: 4 rows" in read_back(teacher, rows)
    assert ana.show()
    ana.find("Fewer updates.")
    assert ana.mark["marking"]["comment"] == "Count them,\n¿sí?"
    teacher.run("feedback")
    assert "Count them, ¿sí?" in text_of(teacher.page(ID["cy"]))
    assert "exists already" in teacher.run("mark", A, "--share", SHARE, fails=True)


def test_a_share_is_read_after_its_question_is_reworded(teacher):
    rows = filled(share(teacher), Fewer=["x", "", "", "", ""], simply=["x", "x", "", "", ""])
    edit_source("colleague", "co-worker")
    teacher.run("grade")
    read_back(teacher, rows)
    assert given() == {"ada": 2, "ben": 1, "cy": 1}


def test_a_row_of_checkboxes_that_nobody_ticked_is_no_zero(teacher):
    header, *rows = share(teacher)
    rows = [header, *([*row[:2], *["FALSE"] * 3, *row[5:]] for row in rows)]
    read_back(teacher, filled(rows, simply=["TRUE", "FALSE", "TRUE", "", ""]))
    assert given() == {"ada": 2}


def test_a_share_of_deductions_says_how_to_give_full_marks_and_none(teacher):
    edit_source("- 1 point:", "- -1 point:")
    rows = share(teacher)
    assert "or 0 under any if it loses nothing. For no marks, put 0 under P" in text_of("bo.html")
    read_back(teacher, filled(rows, simply=["0", "", "", "", ""], onerror=["", "", "", "0", ""]))
    assert given() == {"ada": 3, "jo": 0}


def test_ticks_are_not_read_by_a_rubric_that_has_turned_since_it_was_shared(teacher):
    edit_source("- 1 point:", "- -1 point:")
    rows = filled(share(teacher), simply=["0", "", "", "", ""])
    edit_source("- -1 point:", "- 1 point:")
    assert "from full marks, and the rubric's edit since bo.csv" in read_back(teacher, rows, True)
    read_back(teacher, filled(rows, simply=["", "", "", "3", ""]))
    assert given() == {"ada": 3}

    SHARE.unlink(), SHARE.with_suffix(".html").unlink()
    rows = filled(share(teacher), Fewer=["x", "x", "", "", ""])
    edit_source("- 1 point: 16,000", "- -1 point: lacks 16,000")
    assert "would change its sign" in read_back(teacher, rows, fails=True)
    assert given() == {"ada": 3}


def test_two_shares_hold_different_answers(teacher):
    first = {row[0] for row in share(teacher, "--count", "3")[1:]}
    teacher.run("mark", "--share", "cy.csv")
    second = Path("cy.csv").read_text()
    assert len(first) == 3 and not any(row in second for row in first) and second.count("\nx") == 5


def test_a_share_corrects_its_own_marks_and_nobody_elses(teacher, tab):
    rows = share(teacher)
    read_back(teacher, filled(rows, Fewer=["x", "", "", "", ""], simply=["x", "", "", "", ""]))
    ana = tab()
    ana.find("Ada")
    ana.give(1, 2, 3)
    said = read_back(teacher, filled(rows, Fewer=["x", "x", "", "", ""], simply=[*"0", *[""] * 4]))
    assert "Ana has given it 3" in said and given() == {"ada": 3, "ben": 2, "cy": 2}


def test_an_empty_row_leaves_the_mark_from_another_share_of_the_same_person(teacher):
    first = share(teacher)
    read_back(teacher, first)
    SHARE.unlink(), SHARE.with_suffix(".html").unlink()
    read_back(teacher, filled(share(teacher), simply=["x", "", "", "", ""]))
    read_back(teacher, first)
    assert given() == {"ada": 1}


def test_a_share_as_spreadsheets_save_it(teacher):
    rows = share(teacher)
    for points, save in {
        "0,5": lambda rows: as_csv(rows, delimiter=";").encode("utf-8-sig"),
        "1.5": lambda rows: as_csv(rows, delimiter="\t").encode("utf-16"),
        " 2 ": lambda rows: [["Week 3"], [], [c.upper() for c in rows[0]], *rows[:0:-1], [""] * 8],
        ".25": lambda rows: [["note", *reversed(row)] for row in rows],
    }.items():
        read_back(teacher, save(filled(rows, simply=["X", "", "", points, ""])))
        assert given() == {"ada": float(points.replace(",", "."))}


def test_a_bad_share_is_refused_by_line_and_stores_nothing(teacher):
    rows = filled(share(teacher), simply=["x", "", "", "", ""])
    for content, words in (
        (filled(rows, Fewer=["", "", "", "4", ""]), "“4” is not a score from 0 to 3"),
        (filled(rows, Fewer=["", "", "", "01-Feb", ""]), "not a score"),
        (filled(rows, Fewer=["0.5", "", "", "", ""]), "put the whole score under Points"),
        (rows + filled(rows, simply=["0", "", "", "", ""])[1:], "again, and differently"),
        ([row[1:] for row in rows], "no column “Answer id”"),
        ([row[:3] + row[4:] for row in rows], "add one headed “[item 2]”"),
        (as_csv(filled(rows, Fewer=[*"xxx", "", "¿sí?"])).encode("cp1252", "replace"), "UTF-8"),
        ([rows[0], *(["x0" + row[0], *row[1:]] for row in rows[1:])], "into a new share"),
        (b"PK\x03\x04", "workbook"),
    ):
        assert words in read_back(teacher, content, fails=True)
    assert given() == {}


def read_row(teacher, **cells):
    """Read the share again, with these cells in its first row."""
    with open("share.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with open("share.csv", "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerow(rows[0] | cells)
    return teacher.run("mark", A, "--read", "share.csv")


def test_a_share_means_what_it_says_even_after_the_question_is_reweighted(teacher):
    teacher.run("mark", A, "--share", "share.csv", "--count", 1)
    source = Path("source", A, f"{A}.ipynb")
    book = json.loads(source.read_bytes())
    (cell,) = [
        c for c in book["cells"] if c["metadata"]["nbgrader"]["grade_id"] == "fair_comparison"
    ]
    cell["metadata"]["nbgrader"]["points"] = 6
    source.write_text(json.dumps(book))
    teacher.run("grade")
    assert "waits for a manual grade →" in read_row(teacher, Points="3")
    assert set(given().values()) == {6}
    assert "free to be marked" in read_row(teacher, Points="")
    assert not given()
    said = read_row(teacher, Comment="Later.")
    assert "marks of 0 students" in said and "A comment but no score" in said


@pytest.mark.parametrize("words", ["", " 16,000"], ids=["every item", "one item"])
def test_a_slip_in_a_rubric_that_is_put_right_moves_no_score(teacher, tab, words):
    read_back(teacher, filled(share(teacher), simply=["x", "x", "x", "", ""]))
    ana = tab()
    ana.find("ada")
    ana.edit(1, points=0.5)
    slip = f"- 1 point:{words}", f"- 1 piont:{words}"
    for old, new in (slip, slip[::-1]):
        edit_source(old, new)
        teacher.run("export")
        assert given() == {"ada": 2.5}
