"""A question and an answer as HTML, for the marking page and for a share's page."""

import re
from functools import lru_cache, partial
from pathlib import PurePosixPath
from typing import Any

from autograder.marking.answers import Answer
from autograder.marking.desk import Desk
from autograder.marking.handed_in import Excerpt
from autograder.marking.likeness import NEAR_COPY, shared_wording
from autograder.marking.rescoring import items_of
from autograder.notebooks.rubric import read_rubric
from autograder.rendering.render import render
from autograder.reports.graded_cells import pasted_pictures
from autograder.reports.outline import Prompt
from autograder.reports.verdicts import findings

ROOM = 20_000
"""Characters that are shown of one answer, cell or file."""

template = partial(render, "autograder.marking", room=ROOM)


@lru_cache(64)
def question_html(question: Prompt) -> str:
    rubric = read_rubric(question.answer_source, not question.written)
    return template("question.html", question=question, rubric=rubric)


def answer_html(
    desk: Desk,
    shown: list[Answer],
    names: bool = False,
    held_by: str | None = None,
    live: bool = True,
) -> str:
    """The first of these identical answers. Only a `live` page has buttons and downloads."""
    answer, exercise, prompt = shown[0], shown[0].exercise, shown[0].question
    question, review = desk.questions[answer.key], exercise.review or ""
    # A task is answered anywhere in the notebook, and unreadable work has no answer to show.
    is_whole = not exercise.answer and bool(review or (exercise.manual and exercise.attempted))
    text = exercise.answer * exercise.manual  # Right answers in code are bound to be alike.
    model = read_rubric(prompt.answer_source, not prompt.written).model_answer
    like_model = shared_wording(text, model, prompt.text)
    return template(
        "answer.html",
        **_about_files(answer, names, live),
        pieces=answer.work.everything() if is_whole else _beside(answer),
        is_whole=is_whole,
        shown=shown,
        pile=question.piles[answer.pile],
        held_by=held_by,
        pictures=pasted_pictures(desk.record.graded_copy(answer.work.attempt), exercise),
        items=items_of(desk.record, answer.key),
        review=review if names or not review else _unnamed(review, answer),
        findings=[] if exercise.manual or review else findings(exercise),
        like_model=like_model if like_model >= NEAR_COPY else 0,
        is_long=shared_wording(text, text, prompt.text) > 0,
        near_copies=question.near_copies(answer),
    )


def work_html(answer: Answer, names: bool) -> str:
    """All that the author of an answer handed in."""
    pieces = answer.work.everything()
    return template("pieces.html", **_about_files(answer, names, True), pieces=pieces)


def _about_files(answer: Answer, names: bool, live: bool) -> dict[str, Any]:
    labels = {name: name if names else _file_label(name) for name in answer.work.files}
    return {"answer": answer, "names": names, "live": live, "files": labels}


def _beside(answer: Answer) -> list[Excerpt]:
    """What else a marker needs: outputs, notes, files, and for a blank, comments in the code."""
    if not answer.exercise.manual:
        return []
    extras = answer.work.outputs(answer.exercise) + answer.work.extras()
    have = {piece.text.strip() for piece in extras}
    others = (found for found in answer.elsewhere if found.text.strip() not in have)
    return extras + [Excerpt("plain", found.text, place=f"In {found.place}") for found in others]


def _unnamed(note: str, answer: Answer) -> str:
    """A grader's note without students' ids, or the names of files, in which they put their own."""
    record, labels = answer.work.record, {}
    for seat in record.seats.under(answer.key.assignment):
        labels[seat.paper] = "another student"
    labels |= dict.fromkeys((answer.student.folder, answer.work.result.student), "this student")
    labels |= {name: _file_label(name) for name in answer.work.files}
    for name in sorted(filter(note.__contains__, labels), key=len, reverse=True):
        note = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", lambda found: labels[found[0]], note)
    return note


def _file_label(name: str) -> str:
    return f"Their {PurePosixPath(name).suffix[:8]} file"
