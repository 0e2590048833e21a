"""Gradebook files as they come from an LMS, and as a spreadsheet saves them again."""

import csv
import io
import re
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.dates import read_date
from autograder.errors import Refusal
from autograder.export.filling import ColumnFiller
from autograder.intake.columns import column_for
from autograder.intake.identity import of_rows, of_senders
from autograder.intake.matching import Matcher
from autograder.intake.sheet import read_sheet
from autograder.intake.uploads import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, PLAIN, Upload
from autograder.table import number, readings
from tests.lms.synthetic import (
    A,
    as_csv,
    blackboard_rows,
    brightspace_rows,
    canvas_rows,
    moodle_rows,
)

PEOPLE = [(11, "Inés García", "igarcia"), (12, "Wei Chen", "wchen"), (13, "Wei Chen", "007")]
FORMS = {CANVAS: (canvas_rows, 6), MOODLE: (moodle_rows, 4), BLACKBOARD: (blackboard_rows, 6)}
FORMS[BRIGHTSPACE] = (brightspace_rows, 6)


def rows_of(sheet, *senders):
    """The row of each (LMS, id, name) that sent work, or None."""
    uploads = [Upload(lms, str(user), name, "") for lms, user, name in senders]
    sent, rows = of_senders(uploads, A), of_rows(sheet.people, A)
    matcher = Matcher([], sent + rows)
    found = {matcher.whole(row): person for row, person in zip(rows, sheet.people)}
    return [found.get(matcher.whole(sender)) for sender in sent]


@pytest.fixture
def read(tmp_path):
    def read(data):
        data = as_csv(data) if isinstance(data, list) else data
        (tmp_path / "g.csv").write_bytes(data.encode() if isinstance(data, str) else data)
        return read_sheet(tmp_path / "g.csv")

    return read


def filled(sheet, points=7.25, notes=None, out_of=None):
    """The file after Inés is given `points` out of 18."""
    (person,) = rows_of(
        sheet, (sheet.lms, "igarcia" if sheet.lms == BLACKBOARD else 11, "Inés García")
    )
    done = ColumnFiller(sheet, column_for(sheet, A, {"Week_3 work"}), out_of)
    done.put(person, "Inés", points, 18)
    if notes is not None:
        notes += done.notes
    return sheet.table.to_bytes()


def commas(rows):
    return [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", str(cell)) for cell in row] for row in rows]


SAVED = {
    "as downloaded": lambda rows: as_csv(rows, lineterminator="\n").encode(),
    "byte-order mark": lambda rows: as_csv(rows).encode("utf-8-sig"),
    "all quoted": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "utf-16 with tabs": lambda rows: as_csv(rows, delimiter="\t").encode("utf-16"),
    "windows encoding": lambda rows: as_csv(rows).encode("cp1252"),
    "old mac": lambda rows: as_csv(rows, lineterminator="\r").rstrip().encode(),
    "semicolons": lambda rows: as_csv(rows, delimiter=";").encode(),
    "decimal commas": lambda rows: as_csv(commas(rows), delimiter=";").encode(),
    "quoted decimal commas": lambda rows: as_csv(commas(rows)).encode(),
    "empty rows": lambda rows: as_csv(r for row in rows for r in ([], row, [""] * 8)).encode(),
    "title": lambda rows: ("sep=,\r\nGrades, week 3\r\n\r\n" + as_csv(rows)).encode(),
    "no-break spaces": lambda rows: as_csv(rows).replace("s G", "s\xa0G").encode(),
    "capitals": lambda rows: as_csv([[c.upper() for c in rows[0]], *rows[1:]]).encode(),
    "sorted": lambda rows: as_csv([rows[0], *rows[:0:-1]]).encode(),
}


@pytest.mark.parametrize("lms", FORMS)
@pytest.mark.parametrize("how", SAVED)
def test_only_the_grade_changes_however_the_file_was_saved(read, lms, how):
    layout, column = FORMS[lms]
    rows = layout(PEOPLE)
    sheet = read(SAVED[how](rows))
    assert (sheet.lms, len(sheet.people)) == (lms, 3)
    rows[-3][column] = "14.5"
    assert filled(sheet) == SAVED[how](rows)


def test_a_moodle_worksheet_in_german(read):
    rows = commas(moodle_rows(PEOPLE))
    rows[0][:6] = "ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Bewertung", "Bestwertung"
    for row in rows[1:]:
        row[0], row[4] = row[0].replace("Participant ", "Teilnehmer/in"), "20,00"
    sheet = read(rows)
    rows[1][4] = "14,5"
    assert filled(sheet) == as_csv(rows).encode()


GERMAN = [
    ["ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Gruppe", "Bewertung", "Bestwertung"]
    + ["Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)", "Texteingabe online"]
    + ["Zuletzt geändert (Bewertung)", "Feedback als Kommentar"],
    ["Teilnehmer/in11", "Inés García", "ig@example.edu"]
    + ["Abgegeben - Erweiterung der Abgabe möglich bis: Freitag, 9. Oktober 2026, 17:00"]
    + ["Team A", "", "36,00", "Ja", "Montag, 5. Oktober 2026, 09:30", ""]
    + ["Dienstag, 6. Oktober 2026, 10:37", ""],
    ["Teilnehmer/in12", "Wei Chen", "wc@example.edu", "Entwurf (nicht abgegeben) -  - "]
    + ["Team B", "", "36,00", "Nein", "-", "", "-", ""],
]


def test_a_translated_worksheet_gives_all_that_an_english_one_does(read):
    ines, wei = read(GERMAN).people
    assert (ines.group, ines.draft, ines.locked) == ("Team A", False, False)
    assert (wei.group, wei.draft, wei.locked, wei.handed_in) == ("Team B", True, True, "")
    assert read_date(ines.handed_in) == datetime(2026, 10, 5, 9, 30)
    assert list(map(read_date, ines.extensions)) == [datetime(2026, 10, 9, 17)]


def test_the_time_graded_is_put_in_a_form_that_moodles_importer_can_read(read):
    assert b'"14,5","36,00",Ja,"Montag, 5. Oktober 2026, 09:30",,"2026-10-06 10:37",' in filled(
        read(GERMAN)
    )


@pytest.mark.parametrize(
    ("status", "until"),
    [
        ("Submitted for grading - Extension granted until: Friday, 9 October 2026, 5:00 PM", 9),
        (
            "Submitted - 2 hours late - Extension granted until: 8 Oct 2026, 17:00 -  - ",
            8,
        ),
        ("Enviado para calificar - Plazo ampliado hasta: viernes, 9 de octubre de 2026, 17:00", 9),
        ("已提交 - 寬延繳交日期到：2026年 10月 9日(週五) 17:00", 9),
        ("No submission - Assignment is overdue by: 2 days 3 hours", None),
        ("Submitted for grading - 2 days 3 hours late - Graded", None),
    ],
)
def test_moodles_extensions(read, status, until):
    rows = moodle_rows(PEOPLE)
    rows[1][3] = status
    found = list(map(read_date, read(rows).people[0].extensions))
    assert found == ([datetime(2026, 10, until, 17)] if until else [])


@pytest.mark.parametrize(
    ("lms", "column", "cell", "note", "is_filled"),
    [
        (MOODLE, 6, "No", "locked", False),
        (MOODLE, 3, "Draft (not submitted) - Graded", "draft", True),
        (CANVAS, 6, "N/A", "not assigned", False),
    ],
)
def test_rows_that_need_a_second_look_are_noted(read, lms, column, cell, note, is_filled):
    rows, notes = FORMS[lms][0](PEOPLE), []
    rows[-3][column] = cell
    assert (b"14.5" in filled(read(rows), notes=notes)) == is_filled
    assert len(notes) == 1 and note in notes[0]


@pytest.mark.parametrize(
    ("shown", "grade"),
    [("Puntuación", b"18"), ("分数", b"18"), ("Porcentaje", b"50"), ("Pourcentage", b"50")]
    + [(scale, None) for scale in ("Escala Chilena", "Letter", "Complete/Incomplete")],
)
def test_a_blackboard_column_takes_what_it_shows(read, shown, grade):
    rows = blackboard_rows(PEOPLE)
    rows[0][:3] = "Apellidos", "Nombre", "Nombre de usuario"
    rows[0][6] = f"Week_3 work [Puntos totales: 36 {shown}] |702"
    if grade is None:
        with pytest.raises(Refusal, match=shown):
            filled(read(rows))
    assert b",7.50,%s\r" % (grade or b"5") in filled(read(rows), 9, out_of=None if grade else 10)


def test_brightspace_rows_are_found_by_name_or_login(read):
    sheet = read(brightspace_rows(PEOPLE))
    names = ["García, Inés", "wchen Wei Chen", "Wei Chen", "Wei Chen"]
    senders = [(BRIGHTSPACE, i, name) for i, name in enumerate(names, start=1)]
    assert rows_of(sheet, *senders[:2]) == sheet.people[:2]
    assert rows_of(sheet, senders[2]) == [None]
    assert rows_of(sheet, *senders[2:]) == [None, None]


@pytest.mark.parametrize(("points", "half"), [("1,000", b"500"), ("10,000", b"5000")])
def test_blackboard_writes_a_thousand_points_with_a_comma(read, points, half):
    rows = blackboard_rows(PEOPLE)
    rows[0][6] = rows[0][6].replace("36", points)
    assert b",7.50,%s\r" % half in filled(read(rows), points=9)


def test_a_brightspace_pass_or_fail_column_is_refused(read):
    rows = brightspace_rows(PEOPLE)
    rows[0][6] = rows[0][6].replace("Numeric", "PassFail")
    with pytest.raises(Refusal, match="PassFail"):
        filled(read(rows))


def test_what_an_lms_would_refuse_or_the_instructor_decided_is_respected(read):
    assert b"for grading,36,36.00" in filled(read(moodle_rows(PEOPLE)), points=20)
    rows = canvas_rows(PEOPLE)
    assert b",7.50,40," in filled(read(rows), points=20)
    rows[3][6] = "EX"
    assert filled(read(rows)) == as_csv(rows).encode()
    rows = blackboard_rows(PEOPLE)
    rows[0][6] = rows[0][6].replace("Score", "Percentage")
    assert b",7.50,50\r" in filled(read(rows), points=9)


@pytest.mark.parametrize("points", ["0", "", "1,000", "(read only)"])
def test_points_that_cannot_be_scaled_to_are_refused(read, points):
    rows = canvas_rows(PEOPLE)
    rows[2][6] = points
    with pytest.raises(Refusal, match="is marked out of"):
        filled(read(rows))


@pytest.mark.parametrize(
    ("text", "value"),
    [("20", 20), ("20,5", 20.5), ("20.000", 20), ("1,000.50", 1000.5), ("1 000,5", 1000.5)]
    + [("3,60E+01", 36), ("３６．５", 36.5)]
    + [(text, None) for text in ("1.000", "nan", "-", "1e3")],
)
def test_numbers(text, value):
    assert number(text) == value


@pytest.mark.parametrize(
    ("titles", "chosen"),
    [
        (["Quiz 3", "HW3 - counting updates"], 1),
        (["Assignment 13", "assignment 03"], 1),
        (["03_counting_updates", "Quiz: counting updates"], 0),
        (["Quiz 3", "Midterm"], None),
        (["Assignment 3", "Counting updates"], None),
        (["Assignment 3: Essay", "Homework 3"], None),
    ],
)
def test_a_column_is_chosen_only_by_a_clear_name(read, titles, chosen):
    rows = canvas_rows(PEOPLE)
    rows[0][5:7] = (f"{title} (3)" for title in titles)
    sheet = read(rows)
    assert column_for(sheet, A, set()) == (None if chosen is None else sheet.columns[chosen])


@pytest.mark.parametrize(
    ("title", "fits"),
    [("Midterm 2", True), ("Midterm 1", False), ("Midterm", False), ("Assignment 2", False)],
)
def test_an_exam_takes_no_other_exams_column(read, title, fits):
    rows = canvas_rows(PEOPLE)
    rows[0][6] = f"{title} (9)"
    assert bool(column_for(read(rows), "midterm2", set())) == fits


@pytest.mark.parametrize("lms", FORMS)
def test_hub_and_plain_students_are_found_by_login_or_a_unique_name(read, lms):
    sheet = read(FORMS[lms][0](PEOPLE))
    entries = [(PLAIN, name, "") for name in ("garcia_ines", "WChen", "7", "Wei Chen", "nobody")]
    assert rows_of(sheet, *entries) == [*sheet.people, None, None]


def test_a_moodle_group_does_not_take_the_grade_of_the_participant_with_its_number(read):
    sheet = read(moodle_rows(PEOPLE))
    assert rows_of(sheet, (MOODLE, 11, "Team A")) == [None]
    assert rows_of(sheet, (MOODLE, 12, "Participant")) == [sheet.people[1]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"name,grade\nana,3\n", "no header"),
        (b"Name,SID,Email,HW,HW - Lateness (H:M:S)\nAna,1,a@b,3,0\n", "Gradescope"),
        (b"First name,Last name,Last downloaded from this course\nA,B,1\n", "grading worksheet"),
        (
            b"ID,Nom,Devoir Note,Indicateur de fin de ligne\n#1,Ito,3,#\n",
            "Brightspace's in English",
        ),
        (b"PK\x03\x04", "workbook"),
        (as_csv(canvas_rows(PEOPLE)).encode("utf-16")[:-1], "cut short"),
        (as_csv(canvas_rows(PEOPLE)).replace("Inés", '"Inés'), "quotation mark on line 4"),
        (
            as_csv(canvas_rows(PEOPLE)).replace("Inés García", "García, Inés"),
            "Line 4 .* more cells",
        ),
    ],
)
def test_unusable_files_name_their_cause(read, data, cause):
    with pytest.raises(Refusal, match=cause):
        read(data)


CELLS = st.text(',"\r\n aé', max_size=4)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(CELLS, min_size=2, max_size=3), min_size=1, max_size=3), st.integers(0, 4))
def test_putting_a_cell_leaves_every_other_as_it_was(tmp_path_factory, rows, column):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_bytes(as_csv(rows).encode())
    table = next(readings(path))
    table.put(table.rows[0], column, "1,5")
    rows[0] += [""] * (column + 1 - len(rows[0]))
    rows[0][column] = "1,5"
    assert list(csv.reader(io.StringIO(table.to_bytes().decode(), newline=""))) == rows


@pytest.mark.parametrize(
    ("status", "group"), [("Status", []), ("Status", ["Gruppe"]), ("Lage", [])]
)
def test_a_moodle_override_is_read_in_any_language(read, status, group):
    header = ["ID", "Vollständiger Name", status, "Abgabebeginn", "Fälligkeitsdatum", "Letzte"]
    header += [*group, "Bewertung", "Bestwertung", "Änderbar", "Zuletzt geändert (Abgabe)", "Notiz"]
    opens, due = "1. Oktober 2026, 10:00", "9. Oktober 2026, 17:00"
    row = [
        "Teilnehmer/in11",
        "Ana Ito",
        "Abgegeben",
        opens,
        due,
        "",
        *group,
        "",
        "18",
        "Ja",
        "-",
        "",
    ]
    (person,) = read([header, row]).people
    assert (person.extensions, person.group) == ((due,), "".join(group))


@pytest.mark.parametrize("dates", [0, 3])
@pytest.mark.parametrize(
    ("columns", "workflow", "group"),
    [
        ({"Bewerter/in": "Eva Roth"}, ["Freigegeben"], ""),
        ({"Gruppe": "Rot", "Bewerter/in": "Eva Roth"}, ["Freigegeben"], "Rot"),
        ({"Gruppe": "Rot"}, ["Freigegeben"], "Rot"),
        ({"Kikundi": "Rot"}, [], "Rot"),
        ({"Gruppe": "Kein Mitglied einer Gruppe. Die Abgabe ist nicht möglich."}, [], ""),
        ({}, [], ""),
    ],
)
def test_only_a_moodle_group_is_taken_for_one(read, dates, columns, workflow, group):
    header = ["ID", "Name", "Status", *["Datum"] * dates, *columns, "Bewertung", "Bestwertung"]
    header += [*workflow, "Änderbar", "Zuletzt geändert (Abgabe)", "Zuletzt geändert (Bewertung)"]
    row = ["Teilnehmer/in11", "Ana Ito", "Abgegeben", *["1. Oktober 2026, 10:00", "", ""][:dates]]
    row += [*columns.values(), "", "18", *workflow, "Ja", "-", "-"]
    assert read([header, row]).people[0].group == group
