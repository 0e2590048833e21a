"""What a fact means when it says nothing, and the forms in which names are compared."""

from dataclasses import MISSING, fields, is_dataclass
from types import NoneType
from typing import get_args

import pytest

from autograder.rules import facts, grades, lateness, marks, results, syllabus
from autograder.rules.facts import STUDENT, Student
from autograder.rules.names import id_key, words_in, words_of
from tests.rules.facts import exercise, result


def test_nothing_is_allowed_charged_or_scored_by_default():
    modules = facts, grades, lateness, marks, results, syllabus
    kinds = {kind for module in modules for kind in vars(module).values() if is_dataclass(kind)}
    found = {}
    for kind in kinds:
        needed = [f for f in fields(kind) if f.default is f.default_factory is MISSING]
        blank = kind(*[None] * len(needed))
        for each in (each for each in fields(kind) if each not in needed):
            assert (getattr(blank, each.name) is None) == (NoneType in get_args(each.type)), each
        found |= {name: value for name, value in vars(blank).items() if value}
    assert found == {
        "role": STUDENT,
        "saved": facts.datetime.max,
        "attempted": True,
        "most_percent": 100,
        "version": results.VERSION,
        "zone": lateness.UTC,
        "deadline": lateness.Deadline(),
        "policy": lateness.LatePolicy(),
    }


def test_the_words_that_are_stored_or_exported_stay_as_they_are():
    def words(module):
        return [v for name, v in vars(module).items() if name.isupper() and isinstance(v, str)]

    assert words(facts) == [
        *("student", "left", "staff", "group", "login", "folder", "Moodle group", "Moodle"),
        *("Gradescope", "on time", "late", "forgiven", "the instructor", "another sitting"),
        "Canvas, which has not assigned it",
        "a Moodle worksheet shows a later hand-in than any that was collected; collect a new zip "
        "with its worksheet, or say when this one came with `descent term time`",
    ]
    assert words(marks)[:3] == ["everyone", "as handed out", "as corrected"]
    assert words(grades)[-5:] == [
        *("graded", "waits for a manual grade", "needs review", "not graded yet", "not handed in")
    ]
    assert (results.VERSION, results.BLANK) == (3, "")


@pytest.mark.parametrize("typed", ["1234", "001234", "1234.0", "1234,00", "1,234", "1'234"])
def test_a_number_is_the_same_id_however_a_spreadsheet_wrote_it(typed):
    assert id_key(typed) == "1234"


def test_other_ids_lose_only_their_letter_case_and_composition():
    assert [id_key(each) for each in ("A007", "12.5", "Zoe\u0308")] == ["a007", "12.5", "zoë"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ito, Ana-2b", ["ito", "ana", "2", "b"]),
        ("GARCÍA, Inés2", ["garcia", "ines", "2"]),
        ("सीता राम", ["सीता", "राम"]),
    ],
)
def test_the_words_of_a_name(text, words):
    assert (words_in(text), words_of(text)) == (words, frozenset(words))


def test_a_name_that_is_missing_or_cannot_be_printed_gives_way_to_the_folder():
    labels = [Student("1", "ana", name).label for name in ("", "Ana\x1b", "Ana")]
    assert labels == ["ana", "ana", "Ana (ana)"]


def test_a_result_gathers_what_its_notebooks_say():
    found = result(*(exercise(1, notebook=name, message="Good.") for name in "abc"))
    assert found.review is None
    for notebook, cause in zip(found.notebooks, ("One.", "Two.", "One.")):
        notebook.review, notebook.missing_libraries = cause, [cause]
    assert (found.review, found.missing_libraries) == ("One. Two.", ["One.", "Two."])
    assert found.exercises[0].as_row("hw") == {
        "assignment": "hw",
        "exercise": "code",
        "points": 1,
        "max_points": 20,
        "mistake": None,
        "line": None,
        "message": "Good.",
    }
