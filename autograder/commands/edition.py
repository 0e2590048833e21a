"""`descent edition copy`, `descent edition new` and `descent edition update`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.edition import chapter_of, choose, instructors_edition, read_edition
from autograder.errors import Refusal

if TYPE_CHECKING:
    from autograder.course_folder import Course

edition = typer.Typer(
    help="Write your own exercises, or change the course's in copies.", no_args_is_help=True
)


@edition.command()
def copy(
    chapters: Annotated[str, typer.Argument(help="A number or a name, or several: 3 or 1-3.")],
    lesson: Annotated[
        bool, typer.Option("--lesson", help="Copy the lesson, not the assignment.")
    ] = False,
) -> None:
    """Copy an assignment for you to edit. Your class gets the copy, and `git pull` leaves it."""
    from autograder.course_folder import Course
    from autograder.releasing.own_copy import OwnCopy

    course = Course.here()
    taken = read_edition(course.root)
    names = list(taken.lessons if lesson else map(chapter_of, taken.assignments))
    for name in choose(chapters, names, "The command"):
        if not lesson:
            _refuse_once_set(course, name)
        own = OwnCopy(Path("course" if lesson else f"source/{name}", f"{name}.ipynb"))
        own.make()
        typer.echo(f"Edit {own.path.as_posix()}. Your class gets it in place of {name}.")


@edition.command()
def new(
    assignment: Annotated[
        str, typer.Argument(help="A new one, such as 20_housing, or one of your own to add to.")
    ],
    exercise: Annotated[
        str | None, typer.Argument(help="The function that students write.", show_default=False)
    ] = None,
) -> None:
    """Write a working exercise to start from: its cells, its check and one slip."""
    from autograder.releasing.starter import add_exercise

    taken = instructors_edition(Path.cwd())
    made = sorted({chapter_of(path.parent.name) for path in Path().glob("source/*/*.ipynb")})
    if assignment.isdecimal():
        [assignment] = choose(assignment, made, "The command")
    assignment = taken.in_place_of(Path(assignment).name)
    if Path(f"utils/chapters/ch{assignment}").exists():
        raise Refusal(f"{assignment} is the course's: `descent edition copy {assignment}` first.")
    name = exercise or "spread_" + chapter_of(assignment).replace("-", "_")
    notebook, module = add_exercise(Path(), assignment, name)
    typer.echo(f"Wrote {name}. Edit its cells in {notebook.as_posix()}")
    typer.echo(f"and its check in {module}, then run `descent release`.")


@edition.command()
def update() -> None:
    """After `git pull`, bring the course's changes into the cells that you have not changed."""
    from autograder.releasing.own_copy import own_copies

    behind = [own for own in own_copies(Path()) if own.is_behind()]
    for own in behind:
        taken, kept = own.update()
        typer.echo(f"{own.path.as_posix()}: took {', '.join(taken) or 'nothing'}.")
        if kept:
            typer.echo(f"  Kept your {', '.join(kept)}: compare with {own.original.as_posix()}.")
    if not behind:
        typer.echo("The course has changed nothing that you have copied.")


def _refuse_once_set(course: "Course", name: str) -> None:
    from autograder.classroom import open_record
    from autograder.hub import week

    has_work = bool(course.students(name))
    if not has_work and week.senders(course, name):
        with open_record(course) as record:
            has_work = week.waiting(record, name) > 0
    if has_work:
        raise Refusal(
            f"Work has been handed in for {name}, and a copy would be another assignment: "
            f"edit source/{name} itself."
        )
    if week.on_hub(course) and name in week.released(course):
        raise Refusal(f"Students can still hand in {name} on the hub: withdraw it first.")
