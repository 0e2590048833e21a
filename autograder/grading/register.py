"""Loading an assignment into the gradebook, as `nbgrader generate_assignment` does.

Unlike that command, this lets cells be added and removed after work has been graded, so long as no
person's score or comment would be lost.
"""

import json
from collections.abc import Sequence
from typing import Any

from nbgrader import api

from autograder.errors import Refusal
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.master import Role, Slot
from autograder.record.gradebook import nbgraders_gradebook
from autograder.record.grades import owners_of
from autograder.record.record import Record, Uncopied
from autograder.rules.marks import Question

NOT_IN_SOURCE = (
    "The cell {} of {} has manual scores or comments but is not in source/; put it back, with 0 "
    "points if it should not count."
)


def register(record: Record, assignments: Sequence[Assignment]) -> dict[str, list[str]]:
    """Bring the gradebook's entries up to date, and say of each whose marks were rescaled."""
    with nbgraders_gradebook(record.course) as gradebook:
        notes = {each.name: _register(record, gradebook, each) for each in assignments}
    with record.writing():
        for name in notes:
            record.uncopied.put(Uncopied(name, ""))
    return notes


def require_marked_cells(record: Record, assignment: Assignment) -> None:
    """A new name for a notebook or a cell would leave its marks, or a decision on it, behind."""
    cells = {(m.name, slot.released.grade_id) for m in assignment.masters for slot in m.graded}
    for each in record.rulings.under(assignment.name):
        if (each.notebook, each.cell) not in cells:
            command = f"descent term {'give' if each.is_gift else 'accept'} {each.assignment}"
            raise Refusal(
                f"You decided on the cell {each.cell} of {each.notebook}, which is not in source/. "
                f"Put it back, or run `{command} {each.notebook}/{each.cell} --undo`."
            )
    for owner in owners_of(record, assignment.name):
        for mark in record.marks.under((assignment.name, owner)):
            if (mark.notebook, mark.cell) not in cells and not mark.is_empty:
                raise Refusal(NOT_IN_SOURCE.format(mark.cell, mark.notebook))


def _register(record: Record, gradebook: api.Gradebook, assignment: Assignment) -> list[str]:
    db, notes = gradebook.db, list[str]()
    entry = db.query(api.Assignment).filter_by(name=assignment.name).one_or_none()
    entry = entry or api.Assignment(assignment.name, course_id=gradebook.course_id)
    db.add(entry)
    stored = {notebook.name: notebook for notebook in entry.notebooks}
    for master in assignment.masters:
        notebook = stored.pop(master.name, None) or api.Notebook(name=master.name)
        db.add(notebook)
        notebook.assignment = entry
        notebook.kernelspec = json.dumps(master.metadata.get("kernelspec", {}))
        was = {cell.name: cell.max_score for cell in notebook.grade_cells + notebook.task_cells}
        _set_cells(db, notebook, master.slots)
        for name, new in ((slot.released.grade_id or "", slot.points) for slot in master.graded):
            marks = record.marks.under(Question(assignment.name, master.name, name))
            count = len({m.student for m in marks if (m.given, m.adjustment) != (None, None)})
            if count and was.get(name, new) != new:
                scores = f"{count} manual {'score was' if count == 1 else 'scores were'}"
                notes.append(
                    f"{name} is now worth {new:g}, not {was[name]:g}, so {scores} rescaled."
                )
    for notebook in stored.values():
        _set_cells(db, notebook, [])
        for row in (*notebook.submissions, notebook):
            db.delete(row)
    db.commit()
    return notes


def _set_cells(db: Any, notebook: api.Notebook, slots: list[Slot]) -> None:
    cells = notebook.grade_cells + notebook.solution_cells + notebook.task_cells
    stored = {(type(cell), cell.name): cell for cell in cells + notebook.source_cells}
    for slot in slots:
        for model, values in _rows_for(slot).items():
            row = stored.pop((model, slot.released.grade_id), None)
            row = row or model(name=slot.released.grade_id, notebook=notebook)
            db.add(row)
            for name, value in values.items():
                setattr(row, name, value)
    for (_, name), cell in stored.items():
        grades = db.query(api.Grade).filter_by(cell_id=cell.id).all()
        comments = db.query(api.Comment).filter_by(cell_id=cell.id).all()
        if any(g.manual_score is not None or g.extra_credit for g in grades) or any(
            comment.manual_comment for comment in comments
        ):
            raise Refusal(NOT_IN_SOURCE.format(name, notebook.name))
        for row in (*grades, *comments, cell):
            db.delete(row)


def _rows_for(slot: Slot) -> dict[Any, dict[str, Any]]:
    if slot.role is Role.FREE:
        return {}
    kind = {"cell_type": slot.released.kind}
    text = {"source": slot.source, "checksum": slot.metadata.get("checksum")}
    rows: dict[Any, dict[str, Any]] = {
        api.SourceCell: kind | text | {"locked": slot.role is not Role.ANSWER}
    }
    if slot.role is Role.ANSWER:
        rows[api.SolutionCell] = {}
    if slot.points is not None:
        model = api.TaskCell if slot.metadata.get("task") else api.GradeCell
        rows[model] = kind | {"max_score": slot.points}
    return rows
