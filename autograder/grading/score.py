"""Turning a run into points, and into words for the student."""

import ast
import re
from dataclasses import replace

from autograder.grading.run import NotebookRun
from autograder.notebooks.align import AlignedCell, AlignedNotebook
from autograder.notebooks.master import Master, Role, Slot
from autograder.notebooks.names import names_in, statements, without_magics
from autograder.plain_text import plain
from autograder.rules.results import ExerciseResult, NotebookResult, answer_digest
from autograder.sandbox.replies import CellOutcome, Error
from utils.checks.display import paragraphs


def score(notebook: AlignedNotebook, run: NotebookRun) -> NotebookResult:
    """The result of a notebook that has been run."""
    result = NotebookResult(notebook.master.name, repairs=list(notebook.repairs))
    answers = dict(notebook.answers)
    late = []
    for test, after in run.passed_after.items():
        assert test.slot
        late.append(name_of(test.slot))
        if (slot := test.slot.answer) and names_in(after.code).bound & slot.tested:
            answers[slot] = after.source
    if late:
        result.repairs.append(
            f"Tests were run again after a cell below them that they need: {', '.join(late)}."
        )

    for item in notebook.cells:
        outcome = run.outcomes.get(item, CellOutcome())
        is_test = item.slot and item.slot.role is Role.TEST
        error = None if is_test else outcome.error
        if error and (outcome.went_on or error.is_stop or error.name == "SystemExit"):
            cause = str(error) if error.is_stop or not run.has_secrets else "raised an error"
            cause = "called exit()" if error.name == "SystemExit" else " ".join(cause.split())
            start = plain(item.source.strip().partition("\n")[0][:40])
            result.repairs.append(f'The cell that begins "{start}" {cause}; grading went on.')
        if item.slot and item.slot.points is not None:
            exercise = _exercise(notebook.master, item.slot, answers)
            if is_test:
                _score_test(exercise, outcome, _cause(item, run))
                if run.has_secrets and _quotes_the_run(exercise, outcome):
                    exercise.message = _unseen(exercise, item.slot, outcome.error)
                    exercise.line = None
            elif exercise.attempted:
                exercise.message = f"{exercise.name} is graded by hand."
            else:
                exercise.points, exercise.message = 0.0, _not_attempted(exercise)
            result.exercises.append(exercise)
    result.answers = _digests(notebook.master, answers, notebook.cells)
    result.missing_libraries = sorted({n for o in run.outcomes.values() for n in o.libraries})
    return result


def unscored(master: Master, points: float | None, message: str) -> NotebookResult:
    """The result of a notebook that was not run."""
    exercises = [
        replace(_exercise(master, slot, {}), points=points, message=message, attempted=False)
        for slot in master.graded
    ]
    return NotebookResult(master.name, exercises=exercises, answers=_digests(master, {}, []))


def name_of(slot: Slot) -> str:
    """The exercise's name: that of its answer, where the test is called after it."""
    grade_id = slot.released.grade_id or ""
    stem = grade_id.removesuffix("_check")
    return stem if slot.answer and slot.answer.released.grade_id == stem else grade_id


def _exercise(master: Master, slot: Slot, answers: dict[Slot, str]) -> ExerciseResult:
    return ExerciseResult(
        name=name_of(slot),
        notebook=master.name,
        cell=slot.released.grade_id or "",
        max_points=slot.points or 0.0,
        manual=slot.role is not Role.TEST,
        attempted=slot.answer is None or slot.answer in answers,
        answer_cell=(slot.answer or slot).released.grade_id,
        answer=answers.get(slot.answer, "") if slot.answer else "",
    )


def _score_test(exercise: ExerciseResult, outcome: CellOutcome, cause: Error | None) -> None:
    exercise.points = outcome.score(exercise.max_points)
    error, verdict, name = outcome.error, outcome.failure, exercise.name
    evidence = outcome.evidence or repr(
        (error and error.name, error and error.lines[:1], outcome.value)
    )
    if not (error or verdict or outcome.complained):
        partly = exercise.points < exercise.max_points
        exercise.attempted = True
        exercise.message = f"{name} earned part of its points." if partly else f"✓ {name}: passed."
        if not partly:
            exercise.message = outcome.success.message if outcome.success else exercise.message
            return
    elif exercise.attempted and _reached_stub(exercise.answer, outcome):
        exercise.message = paragraphs(
            f"✗ {name} stops at `raise NotImplementedError()`.",
            "That line only marks where your code goes. Delete it.",
        )
    elif verdict:
        # Without its library a check cannot tell, and the cell's text decides.
        exercise.attempted = exercise.attempted if verdict.missing else verdict.attempted
        exercise.message = plain(verdict.message)
        exercise.mistake, exercise.advice = verdict.mistake, verdict.advice
        exercise.section, exercise.line = verdict.section, verdict.line and plain(verdict.line)
        exercise.mistakes, exercise.right_for = list(verdict.mistakes), list(outcome.right_for)
    elif not exercise.attempted or (error and error.name == "NotImplementedError"):
        exercise.attempted, exercise.message = False, _not_attempted(exercise)
    elif cause:
        evidence = str(cause)
        line = [f"The line was: {cause.lines[-1]}"] if cause.lines else []
        exercise.message = paragraphs(f"✗ {name} was never defined: its cell {cause}.", *line)
    else:
        exercise.message = paragraphs(*_why_test_failed(name, error))
    if exercise.attempted:
        exercise.fingerprint = answer_digest(evidence)


def _reached_stub(answer: str, outcome: CellOutcome) -> bool:
    if outcome.failure:
        return not outcome.failure.attempted and "raise NotImplementedError" in answer
    lines = outcome.error.lines if outcome.error else ()
    reached = bool(lines) and lines[-1].startswith("raise NotImplementedError")
    return reached and lines[-1] in answer


def _why_test_failed(name: str, error: Error | None) -> list[str]:
    if error is None:
        return [f"✗ {name}: the test wrote to standard error."]
    if error.lines:
        return [f"✗ {name}: the test {error}.", f"The line was: {error.lines[0]}"]
    if error.name == "NameError":
        return [f"✗ {name} is not defined.", "Keep the name that the assignment gave it."]
    return [f"✗ {name} {error}."]


def _quotes_the_run(exercise: ExerciseResult, outcome: CellOutcome) -> bool:
    """Whether the message may hold text that the student's code chose."""
    if outcome.failure:
        return outcome.failure.attempted and not (outcome.failed_unseen or outcome.failure.missing)
    return bool(exercise.attempted and outcome.error and not outcome.error.is_stop)


def _unseen(exercise: ExerciseResult, test: Slot, error: Error | None) -> str:
    line = error.place if error and error.name == "AssertionError" else 0
    written = _assert_message(test, line) if line else exercise.advice
    failure = f"✗ {exercise.name} fails a test that you have not seen."
    return paragraphs(failure, written) if written else failure


def _assert_message(test: Slot, line: int) -> str:
    """What the instructor wrote for this failure, unless it quotes a long number of the test's.

    It is taken from the test's text, so no value from the run is in it.
    """
    for node in ast.walk(ast.Module(statements(without_magics(test.source)), [])):
        if isinstance(node, ast.Assert) and node.lineno <= line <= (node.end_lineno or 0):
            parts = node.msg.values if isinstance(node.msg, ast.JoinedStr) else [node.msg]
            text = "".join(str(p.value) if isinstance(p, ast.Constant) else "…" for p in parts)
            inputs = re.findall(r"[\d.]{3,}\b", ast.unparse(node.test))
            return text if text.strip("…") and not any(n in text for n in inputs) else ""
    return ""


def _cause(test: AlignedCell, run: NotebookRun) -> Error | None:
    """The error in the answer's own cell, if that is why the test found nothing to test."""
    error = run.outcomes[test].error
    undefined = error and error.name == "NameError" and len(error.lines) <= 1
    return run.error_in_answer(test) if undefined else None


def _digests(master: Master, answers: dict[Slot, str], cells: list[AlignedCell]) -> dict[str, str]:
    """A task is answered anywhere in the notebook, so all the student's cells count for it."""
    texts = {slot: answers.get(slot, "") for slot in master.answers}
    pictures = {item: repr(c.attachments) for item in cells if (c := item.cell) and c.attachments}
    for item in pictures:
        if item.slot and item.slot in texts:
            texts[item.slot] += pictures[item]
    everything = "\n".join(item.source + pictures.get(item, "") for item in cells if item.cell)
    texts |= {slot: everything for slot in master.graded if slot.answer is None}
    return {slot.released.grade_id or "": answer_digest(text) for slot, text in texts.items()}


def _not_attempted(exercise: ExerciseResult) -> str:
    return f"○ {exercise.name}: not attempted yet."
